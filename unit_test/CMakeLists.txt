find_package(GTest 1.12 REQUIRED)
find_package(Threads REQUIRED)
if(NOT "double" IN_LIST KOBALT_SCALARS)
  message(FATAL_ERROR "The tests need double among KOBALT_SCALARS.")
endif()
if(KOBALT_FAMILIES)
  message(FATAL_ERROR "The tests need every routine, so KOBALT_FAMILIES must be empty.")
endif()
set(all_scalars OFF)
if(KOBALT_SCALAR_MASK EQUAL 15)
  set(all_scalars ON)
endif()

add_library(kobalt_harness STATIC harness/cases.cpp harness/each_kernel.cpp harness/emulated_lanes.cpp
  harness/main.cpp harness/replay.cpp harness/verdict.cpp)
target_include_directories(kobalt_harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(kobalt_harness PUBLIC KOBALT_HAS_FUNCTORS=$<BOOL:${KOBALT_HAS_FUNCTORS}>)
target_link_libraries(kobalt_harness PUBLIC kobalt::kobalt kobalt_support kobalt_lapacke GTest::gtest Threads::Threads
  $<TARGET_NAME_IF_EXISTS:kobalt::kokkos_kernels>)
kobalt_own_target(kobalt_harness)

# Compiling takes far longer than running. Compilers' faults have shown under their optimisation and
# inlining, so these calls get both: all in double, and the dense solvers' in complex double. On a
# GPU all code is optimised, and those `as_users_compile` also do without KOBALT_OUTLINE.
set(as_users_compile "_calls_d$|_double_(serial|packs)_0_3$")
if(Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP)
  string(APPEND as_users_compile "|_double_lanes_8_20$")
endif()
function(kobalt_test_sources target)
  target_link_libraries(${target} PRIVATE kobalt_harness)
  kobalt_own_target(${target})
  if(target MATCHES "_(run|calls)_" AND NOT target MATCHES "${as_users_compile}")
    target_compile_definitions(${target} PRIVATE KOBALT_OUTLINE)
  endif()
  # nvcc's level of optimisation concerns only its pass for the host.
  if(KOBALT_NVCC OR NOT target MATCHES "_run_[dz]$|${as_users_compile}")
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
    if(NOT Kokkos_ENABLE_CUDA AND NOT Kokkos_ENABLE_HIP)
      target_compile_definitions(${target} PRIVATE KOBALT_UNFORCED)
    endif()
  endif()
endfunction()

# Every routine on lanes of each width, on packs, and with a few static sizes. A variant is the scalar type, the
# level, the width and the static size, either of which may be 0.
set(variants double,lanes,1,0 double,lanes,2,0 double,lanes,4,0 double,lanes,8,0 double,lanes,16,0
  double,lanes,32,0 float,lanes,16,0 complex_float,lanes,8,0
  double,serial,0,3 double,serial,0,7 double,lanes,8,20 complex_double,lanes,4,5 float,team,0,12
  double,packs,0,0 float,packs,0,0 complex_float,packs,0,0 double,packs,0,3)
if(NOT Kokkos_ENABLE_CUDA AND (NOT Kokkos_ENABLE_HIP OR Kokkos_ARCH MATCHES "GFX9"))
  list(APPEND variants double,lanes,64,0)
endif()
if(CMAKE_CROSSCOMPILING_EMULATOR)
  set(variants "")
endif()
set(variant_objects "")
foreach(variant IN LISTS variants)
  string(REPLACE , _ name ${variant})
  string(REPLACE , ";" fields ${variant})
  list(POP_FRONT fields scalar level width side)
  # An unoptimised build has time for the narrowest and the widest only.
  if(NOT scalar IN_LIST KOBALT_SCALARS OR (CMAKE_BUILD_TYPE STREQUAL "Sanitize" AND NOT width MATCHES "^(0|4|64)$"))
    continue()
  endif()
  string(REGEX REPLACE "complex_(.+)" "Kokkos::complex<\\1>" scalar ${scalar})
  file(CONFIGURE OUTPUT ${name}/kobalt_variant.hpp @ONLY CONTENT
    "#define KOBALT_SCALAR @scalar@\n#define KOBALT_BUILD Build<Level::@level@, @width@, @side@>\n")
  add_library(variant_run_${name} OBJECT harness/variant.cpp)
  target_include_directories(variant_run_${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name})
  kobalt_test_sources(variant_run_${name})
  # Packs in double get the library's instruction set, and the others the compiler's default.
  if(name MATCHES "^double_packs")
    kobalt_cpu_arch(variant_run_${name})
    target_compile_definitions(variant_run_${name} PRIVATE KOBALT_ABI=for_this_cpu)
  endif()
  list(APPEND variant_objects $<TARGET_OBJECTS:variant_run_${name}>)
endforeach()

# A test program. Starting a GPU takes a second, so ctest has an entry for each of the SUITES and
# one for the rest, not one for each case.
function(kobalt_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCEPT" "SOURCES;IF_ALL_SCALARS;PER_SCALAR;SUITES")
  if(all_scalars)
    list(APPEND arg_SOURCES ${arg_IF_ALL_SCALARS})
  endif()
  add_executable(test_${name} ${arg_SOURCES})
  kobalt_test_sources(test_${name})
  # Most of a small source's time goes to its headers. A GPU's sources are too long to join.
  if(NOT Kokkos_ENABLE_CUDA AND NOT Kokkos_ENABLE_HIP)
    set_target_properties(test_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
  if(arg_PER_SCALAR)
    kobalt_add_per_scalar(test_${name} run kobalt_test_sources ${arg_PER_SCALAR})
    target_sources(test_${name} PRIVATE ${variant_objects})
  endif()
  set(others "${arg_EXCEPT}:")
  foreach(suite IN LISTS arg_SUITES)
    kobalt_add_test(${name}.${suite} test_${name} --gtest_brief=1 --gtest_filter=*${suite}.*)
    string(APPEND others "*${suite}.*:")
  endforeach()
  kobalt_add_test(${name} test_${name} --gtest_brief=1 --gtest_filter=-${others})
endfunction()

if(CMAKE_CROSSCOMPILING_EMULATOR)
  include(Emulated.cmake)
  return()
endif()

kobalt_test_program(npy SOURCES npy_test.cpp)
kobalt_test_program(svd
  SOURCES svd/accuracy_test.cpp svd/bisection_test.cpp svd/graded_test.cpp svd/judge.cpp svd/promises_test.cpp
  IF_ALL_SCALARS svd/interface_test.cpp
  PER_SCALAR svd/run.cpp
  SUITES SvdReported SvdShapes SvdSpectra SvdLarge SvdOptions SvdGraded)
kobalt_test_program(qr
  SOURCES qr/judge.cpp qr/qr_test.cpp
  IF_ALL_SCALARS qr/interface_test.cpp $<$<BOOL:${KOBALT_HAS_FUNCTORS}>:qr/upstream_test.cpp>
  PER_SCALAR qr/run.cpp
  SUITES QrShapes QrHard QrQ QrFormQ)
kobalt_test_program(gemm
  SOURCES gemm/gemm_test.cpp gemm/interface_test.cpp
  IF_ALL_SCALARS gemm/run_narrow.cpp
  PER_SCALAR gemm/run.cpp
  SUITES GemmSizes)

kobalt_test_program(solvers
  SOURCES solvers/blocked_test.cpp solvers/closed_form_test.cpp solvers/interface_test.cpp solvers/judge.cpp solvers/lanes_test.cpp solvers/measures_test.cpp
    solvers/rank_test.cpp solvers/scale_test.cpp solvers/short_batch_test.cpp solvers/singular_test.cpp solvers/solvers_test.cpp
    solvers/unforced_test.cpp
  IF_ALL_SCALARS $<$<BOOL:${KOBALT_HAS_FUNCTORS}>:solvers/functor_test.cpp>
  PER_SCALAR solvers/run.cpp
  SUITES SolverBlocked SolverShapes SolverLarge SolverHard Solvers SolverRank SolverShortBatch SolverSingular SolverUnforced)
kobalt_test_program(banded SOURCES banded/banded_test.cpp banded/interface_test.cpp SUITES BandShapes)
kobalt_add_per_scalar(test_banded calls kobalt_test_sources banded/run.cpp)
kobalt_test_program(functions SOURCES functions/eig_test.cpp functions/expm_test.cpp functions/harness.cpp
  functions/hermitian_test.cpp functions/interface_test.cpp functions/reported.cpp)
kobalt_add_per_scalar(test_functions calls kobalt_test_sources functions/run.cpp)
# Every routine beside LAPACK, through the calls of the programs above.
kobalt_test_program(lapack SOURCES lapack/drivers.cpp lapack/parity_test.cpp lapack/reported_test.cpp
  lapack/short_batch_test.cpp lapack/subjects.cpp lapack/wide.cpp functions/harness.cpp qr/judge.cpp solvers/judge.cpp svd/judge.cpp
  EXCEPT *Parity*)
foreach(shard RANGE 7)
  kobalt_add_test(lapack.Parity${shard} test_lapack --gtest_brief=1 --gtest_filter=*Parity*)
  set_tests_properties(lapack.Parity${shard} PROPERTIES ENVIRONMENT "GTEST_TOTAL_SHARDS=8;GTEST_SHARD_INDEX=${shard}")
endforeach()
set_source_files_properties(lapack/wide.cpp PROPERTIES COMPILE_OPTIONS -O2)
foreach(program svd qr solvers banded functions)
  get_target_property(parts test_${program} SOURCES)
  list(FILTER parts INCLUDE REGEX TARGET_OBJECTS)
  list(APPEND calls ${parts})
endforeach()
list(REMOVE_DUPLICATES calls)
target_sources(test_lapack PRIVATE ${calls})
# One source of calls, against kobalt::drop_in in each type and against the real library in double.
function(kobalt_drop_in_sources target)
  kobalt_test_sources(${target})
  target_link_libraries(${target} PRIVATE kobalt::drop_in)
endfunction()
kobalt_test_program(functors SOURCES functors/calls_test.cpp SUITES FunctorReferences FunctorFailures FunctorUpstream)
target_link_libraries(test_functors PRIVATE kobalt_functor_cases)
kobalt_add_per_scalar(test_functors calls kobalt_drop_in_sources functors/run.cpp)
if(KOBALT_HAS_FUNCTORS)
  add_library(test_functors_upstream OBJECT functors/run.cpp)
  kobalt_test_sources(test_functors_upstream)
  target_include_directories(test_functors_upstream PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/scalar_d)
  target_link_libraries(test_functors PRIVATE test_functors_upstream)
endif()
if(NOT Kokkos_ENABLE_CUDA AND NOT Kokkos_ENABLE_HIP AND NOT Kokkos_ENABLE_SYCL)
  add_library(test_functors_barriers OBJECT functors/barriers_test.cpp)
  kobalt_drop_in_sources(test_functors_barriers)
  target_compile_options(test_functors_barriers PRIVATE -O0)
  target_link_libraries(test_functors PRIVATE test_functors_barriers)
endif()
kobalt_test_program(drop_in SOURCES functors/drop_in_test.cpp functors/simd_test.cpp)
kobalt_drop_in_sources(test_drop_in)

kobalt_test_program(packs SOURCES packs/arithmetic_test.cpp packs/range_test.cpp packs/routines_test.cpp)
kobalt_test_program(overlap SOURCES colliding_test.cpp overlap_test.cpp)
kobalt_test_program(ragged SOURCES ragged/interface_test.cpp ragged/routines_test.cpp)
kobalt_test_program(numerics SOURCES numerics/check_test.cpp numerics/modes_test.cpp numerics/stencil_test.cpp)
kobalt_test_program(lanes SOURCES forcing_test.cpp lanes_test.cpp)
kobalt_test_program(numbers SOURCES number_test.cpp)
kobalt_test_program(operands SOURCES operands_test.cpp partly_static_test.cpp)
kobalt_test_program(rotations SOURCES rotations_test.cpp)
kobalt_test_program(batch_forms SOURCES batch_forms_test.cpp)
set(outlined test_packs test_drop_in test_lanes test_numbers test_operands test_rotations)
if(TARGET Sacado::all_libs)
  kobalt_test_program(sacado SOURCES sacado_test.cpp)
  target_link_libraries(test_sacado PRIVATE Sacado::all_libs)
  list(APPEND outlined test_sacado)
endif()
foreach(program IN LISTS outlined)
  target_compile_definitions(${program} PRIVATE KOBALT_OUTLINE)
endforeach()
kobalt_test_program(spaces SOURCES spaces_test.cpp)

if(NOT all_scalars)
  return()
endif()

add_executable(test_lengths lengths_test.cpp)
kobalt_test_sources(test_lengths)
kobalt_add_test(lengths test_lengths --gtest_brief=1 --gtest_filter=Quick/*)
kobalt_add_test(lengths.stress test_lengths --gtest_filter=Stress/*)
set_tests_properties(lengths.stress PROPERTIES LABELS stress TIMEOUT 1800 RUN_SERIAL ON)

add_executable(test_replay replay_test.cpp)
kobalt_test_sources(test_replay)
kobalt_add_test(replay ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:test_replay> -P ${CMAKE_CURRENT_SOURCE_DIR}/replay.cmake)

add_executable(test_fast_math fast_math_test.cpp)
target_link_libraries(test_fast_math PRIVATE kobalt::kobalt)
target_compile_options(test_fast_math PRIVATE -ffast-math $<$<BOOL:${KOBALT_NVCC}>:--use_fast_math>)
target_link_options(test_fast_math PRIVATE -ffast-math)
kobalt_warnings(test_fast_math)
kobalt_add_test(fast_math test_fast_math)

add_library(kobalt_misuse OBJECT EXCLUDE_FROM_ALL misuse.cpp)
target_link_libraries(kobalt_misuse PRIVATE kobalt::kobalt)
kobalt_add_test(misuse ${CMAKE_COMMAND} -DBUILD=${CMAKE_BINARY_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cmake)
set_tests_properties(misuse PROPERTIES RESOURCE_LOCK build)

kobalt_add_test(quotes ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/quotes.cmake)
include(BackEnds.cmake)
include(Packaging.cmake)

if(KOBALT_BUILD_EXAMPLES)
  kobalt_add_test(demo kobalt_demo)
endif()
if(TARGET moving_after)
  kobalt_add_test(example.moving_over ${CMAKE_COMMAND} -DBEFORE=$<TARGET_FILE:moving_before>
    -DAFTER=$<TARGET_FILE:moving_after> -P ${CMAKE_CURRENT_SOURCE_DIR}/same_output.cmake)
endif()
if(TARGET mpi_svd)
  add_executable(test_mpi mpi/reduce_test.cpp)
  target_link_libraries(test_mpi PRIVATE kobalt::mpi kobalt_support)
  kobalt_own_target(test_mpi)
  kobalt_add_test(mpi.reduce ${MPIEXEC_EXECUTABLE} -n 3 $<TARGET_FILE:test_mpi>)
  kobalt_add_test(mpi.example ${CMAKE_COMMAND} -DMPIEXEC=${MPIEXEC_EXECUTABLE} -DEXAMPLE=$<TARGET_FILE:mpi_svd>
    -DDEMO=$<TARGET_FILE:kobalt_demo> -DWRITER=$<TARGET_FILE:test_mpi>
    -DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/mpi_files -P ${CMAKE_CURRENT_SOURCE_DIR}/mpi/example.cmake)
  # Open MPI 4 and 5 otherwise refuse a container's root user, and more ranks than cores.
  set_tests_properties(mpi.reduce mpi.example PROPERTIES ENVIRONMENT
    "OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_rmaps_base_oversubscribe=1;PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe")
endif()
