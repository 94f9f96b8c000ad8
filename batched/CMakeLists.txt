set(routines svd qr)

function(kobalt_library_sources target)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_compile_definitions(${target} PRIVATE KOBALT_ABI=compiled)
  target_compile_options(${target} PRIVATE $<$<CONFIG:>:-O3>)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(${target} PUBLIC Kokkos::kokkos)
  kobalt_own_target(${target})
endfunction()

function(kobalt_host_kernels target)
  kobalt_library_sources(${target})
  kobalt_cpu_arch(${target})
  # Only the source says what is fused, so no copy of a loop rounds differently from another.
  target_compile_options(${target} PRIVATE -ffp-contract=off)
endfunction()

add_library(kobalt src/call.cpp src/numerics_check.cpp src/print.cpp src/ragged_index.cpp
  src/summary.cpp)
add_library(kobalt::kobalt ALIAS kobalt)
kobalt_library_sources(kobalt)
target_include_directories(kobalt PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(kobalt PUBLIC cxx_std_20)

list(TRANSFORM routines REPLACE "(.+)" "src/\\1_host.cpp" OUTPUT_VARIABLE host_sources)
kobalt_add_per_scalar(kobalt host kobalt_host_kernels ${host_sources})
add_library(kobalt_host_any OBJECT src/gemm_host.cpp src/numerics_host.cpp)
kobalt_host_kernels(kobalt_host_any)
target_sources(kobalt PRIVATE $<TARGET_OBJECTS:kobalt_host_any>)
if(Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP)
  list(TRANSFORM routines REPLACE "(.+)" "src/\\1_gpu.cpp" OUTPUT_VARIABLE gpu_sources)
  kobalt_add_per_scalar(kobalt gpu kobalt_library_sources ${gpu_sources})
  target_sources(kobalt PRIVATE src/gemm_gpu.cpp src/numerics_gpu.cpp)
endif()

if(KOBALT_HAS_FUNCTORS)
  add_library(kobalt_kokkos_kernels INTERFACE)
  add_library(kobalt::kokkos_kernels ALIAS kobalt_kokkos_kernels)
  set_target_properties(kobalt_kokkos_kernels PROPERTIES EXPORT_NAME kokkos_kernels)
  target_link_libraries(kobalt_kokkos_kernels INTERFACE kobalt Kokkos::kokkoskernels)
endif()
