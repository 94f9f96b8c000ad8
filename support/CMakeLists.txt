# What the demo, the tests and the benchmarks share. It is not installed.
add_library(kobalt_support STATIC accuracy.cpp band.cpp dense.cpp families.cpp npy.cpp reported_matrices.cpp samples.cpp
  spectral.cpp)
target_include_directories(kobalt_support PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_features(kobalt_support PUBLIC cxx_std_20)
target_compile_definitions(kobalt_support PUBLIC KOBALT_SCALAR_MASK=${KOBALT_SCALAR_MASK})
# These judge every result.
set_source_files_properties(accuracy.cpp dense.cpp spectral.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Sanitize>:-O2>)
kobalt_own_target(kobalt_support)

if(TARGET kobalt_lapacke)
  add_library(kobalt_functor_cases STATIC functor_cases.cpp)
  target_link_libraries(kobalt_functor_cases PUBLIC kobalt_support kobalt_lapacke)
  target_compile_options(kobalt_functor_cases PRIVATE $<$<CONFIG:Release>:-O1>)
  kobalt_own_target(kobalt_functor_cases)
endif()
