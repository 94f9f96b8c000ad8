# What the demo, the tests and the benchmarks share. It is not installed.
add_library(kobalt_support STATIC accuracy.cpp band.cpp dense.cpp families.cpp kernel_names.cpp npy.cpp
  reported_matrices.cpp samples.cpp spectral.cpp)
target_include_directories(kobalt_support PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_features(kobalt_support PUBLIC cxx_std_20)
target_compile_definitions(kobalt_support PUBLIC KOBALT_SCALAR_MASK=${KOBALT_SCALAR_MASK})
# Each enumerator of `Kernel`, with its comment.
set(kernels ${PROJECT_SOURCE_DIR}/batched/kobalt/call/kernel.hpp)
set_directory_properties(PROPERTIES CMAKE_CONFIGURE_DEPENDS ${kernels})
file(STRINGS ${kernels} lines REGEX "///<")
list(TRANSFORM lines REPLACE "^ *([a-z_]+), +///< (.*)" "KernelName{Kernel::\\1, \"\\1\", \"\\2\"},")
list(JOIN lines "\n" lines)
file(CONFIGURE OUTPUT kernel_names.inc CONTENT "${lines}\n")
target_include_directories(kobalt_support PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/batched)
target_link_libraries(kobalt_support PRIVATE Kokkos::kokkos)
# These judge every result.
set_source_files_properties(accuracy.cpp dense.cpp spectral.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Sanitize>:-O2>)
kobalt_own_target(kobalt_support)
if(KOBALT_NVCC)  # Its warning of std::complex<long double> has no place in a source, so no pragma reaches it.
  target_compile_options(kobalt_support PUBLIC "SHELL:-Xcudafe --diag_suppress=20208")
endif()

if(TARGET kobalt_lapacke)
  add_library(kobalt_functor_cases STATIC functor_cases.cpp)
  target_link_libraries(kobalt_functor_cases PUBLIC kobalt_support kobalt_lapacke)
  target_compile_options(kobalt_functor_cases PRIVATE $<$<CONFIG:Release>:-O1>)
  kobalt_own_target(kobalt_functor_cases)
endif()
