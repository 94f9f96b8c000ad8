find_package(benchmark REQUIRED)
if(NOT KOBALT_HAS_FUNCTORS)
  message(FATAL_ERROR "perf_test times Kokkos Kernels as a peer: set KokkosKernels_ROOT.")
endif()

add_library(kobalt_perf STATIC sweep.cpp)
target_link_libraries(kobalt_perf PUBLIC kobalt_support kobalt_lapacke kobalt::kokkos_kernels
  PRIVATE benchmark::benchmark)
kobalt_own_target(kobalt_perf)
if(Kokkos_ENABLE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(kobalt_perf PUBLIC CUDA::cusolver CUDA::cublas)
endif()

find_library(KOBALT_XSMM_LIBRARY xsmm)
if(KOBALT_XSMM_LIBRARY AND NOT Kokkos_ENABLE_CUDA AND NOT Kokkos_ENABLE_HIP)
  find_package(Threads REQUIRED)
  target_compile_definitions(kobalt_perf PUBLIC KOBALT_HAS_XSMM)
  target_link_libraries(kobalt_perf PUBLIC ${KOBALT_XSMM_LIBRARY} LAPACK::LAPACK Threads::Threads)
endif()

# In-kernel code, ours and the peers', is built for the same instruction set as the library.
function(kobalt_perf_sources target)
  target_link_libraries(${target} PRIVATE kobalt_perf)
  kobalt_own_target(${target})
  kobalt_cpu_arch(${target})
endfunction()

foreach(routine svd qr gemm)
  add_executable(perf_${routine})
  target_link_libraries(perf_${routine} PRIVATE kobalt_perf)
  kobalt_add_per_scalar(perf_${routine} trials kobalt_perf_sources ${routine}.cpp)
  if(KOBALT_BUILD_TESTS)
    # It fails if one of Kobalt's rows is inaccurate; no time is judged.
    add_test(NAME perf_test.${routine} COMMAND perf_${routine} --sizes=3,9x4 --counts=20 --types=all --jobs=all)
  endif()
endforeach()
