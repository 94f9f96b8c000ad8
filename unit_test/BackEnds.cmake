# What a host can show of the other back ends, and of other CPUs.
if(NOT Kokkos_DEVICES MATCHES "^((SERIAL|OPENMP|THREADS);?)+$" )
  return()
endif()

# The GPU's launchers, with gpu_model/ in the place of its runtime.
foreach(lanes 32 64)
  add_executable(test_gpu_model_${lanes} gpu_model/launchers_test.cpp)
  target_include_directories(test_gpu_model_${lanes} PRIVATE gpu_model ${PROJECT_SOURCE_DIR}/batched)
  target_compile_definitions(test_gpu_model_${lanes} PRIVATE KOBALT_MODEL_WARP_SIZE=${lanes})
  target_compile_features(test_gpu_model_${lanes} PRIVATE cxx_std_20)
  target_link_libraries(test_gpu_model_${lanes} PRIVATE Kokkos::kokkos GTest::gtest)
  kobalt_own_target(test_gpu_model_${lanes})
  target_compile_options(test_gpu_model_${lanes} PRIVATE -O0 -Wno-unknown-pragmas)
  kobalt_add_test(gpu_model.${lanes} test_gpu_model_${lanes} --gtest_brief=1)
endforeach()

add_executable(kernel_tables kernel_tables.cpp)
target_link_libraries(kernel_tables PRIVATE kobalt::kobalt kobalt_support)
kobalt_own_target(kernel_tables)
target_compile_options(kernel_tables PRIVATE -O0)
kobalt_add_test(kernel_tables ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:kernel_tables>
  -DPAGE=${PROJECT_SOURCE_DIR}/docs/kernels.md -P ${CMAKE_CURRENT_SOURCE_DIR}/kernel_tables.cmake)

add_executable(test_rotation_queue rotation_queue_test.cpp)
target_link_libraries(test_rotation_queue PRIVATE GTest::gtest_main)
kobalt_host_kernels(test_rotation_queue)
kobalt_add_test(rotation_queue test_rotation_queue --gtest_brief=1)

# The batch level that SYCL and HPX get, forced on this host's spaces. The test programs are linked
# again with this before the library, whose own kernels are then left unused.
function(kobalt_generic_sources target)
  kobalt_library_sources(${target})
  target_compile_definitions(${target} PRIVATE KOBALT_FORCE_GENERIC KOBALT_UNFORCED)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  # Unoptimised, a family takes less time than Kokkos' headers do.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()
set(source ${PROJECT_SOURCE_DIR}/batched/src)
add_library(kobalt_generic STATIC ${source}/gemm_generic.cpp ${source}/lists.cpp ${source}/numerics_device.cpp)
kobalt_generic_sources(kobalt_generic)
set_target_properties(kobalt_generic PROPERTIES UNITY_BUILD OFF)
kobalt_add_routines(kobalt_generic GENERIC kobalt_generic_sources)

add_library(generic_test OBJECT generic_test.cpp)
kobalt_test_sources(generic_test)

foreach(name svd qr gemm solvers banded functions ragged numerics batch_forms overlap)
  get_target_property(parts test_${name} SOURCES)
  list(FILTER parts INCLUDE REGEX TARGET_OBJECTS)
  add_executable(test_generic_${name} $<TARGET_OBJECTS:test_${name}> ${parts})
  target_link_libraries(test_generic_${name} PRIVATE generic_test kobalt_generic kobalt_harness)
  kobalt_add_test(generic.${name} test_generic_${name} --gtest_brief=1
    --gtest_filter=-*serial*:*team*:*lanes*:*packs*:*shuffled*:*OnACpu*)
endforeach()

# An example on emulated CPUs, which must be told what they lack.
find_program(KOBALT_QEMU qemu-x86_64)
if(KOBALT_QEMU AND TARGET batch_svd AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND KOBALT_CPU_ARCH)
  kobalt_add_test(older_cpus ${CMAKE_COMMAND} -DQEMU=${KOBALT_QEMU} -DPROGRAM=$<TARGET_FILE:batch_svd>
    -DCOMPILER=${CMAKE_CXX_COMPILER} -DARCH=${KOBALT_CPU_ARCH} -P ${CMAKE_CURRENT_SOURCE_DIR}/older_cpus.cmake)
endif()
