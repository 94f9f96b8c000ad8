# The survey has a main program of its own, so the linker takes only the options from kobalt_perf.
add_executable(perf_survey cell.cpp judge.cpp main.cpp)
kobalt_perf_sources(perf_survey)
kobalt_add_per_scalar(perf_survey contenders kobalt_perf_sources contenders.cpp)
set(contenders ${per_scalar_targets})
if(NOT Kokkos_ENABLE_CUDA AND NOT Kokkos_ENABLE_HIP)
  target_sources(perf_survey PRIVATE lapack_peers.cpp)
  # The tests' build spares itself Eigen's compile time.
  if(Eigen3_FOUND AND NOT KOBALT_BENCHMARK_SCALARS)
    kobalt_add_per_scalar(perf_survey eigen kobalt_perf_sources eigen_peers.cpp)
    foreach(objects IN LISTS contenders per_scalar_targets)
      target_compile_definitions(${objects} PRIVATE KOBALT_HAS_EIGEN EIGEN_DONT_PARALLELIZE)
      target_link_libraries(${objects} PRIVATE Eigen3::Eigen)
    endforeach()
    set_source_files_properties(eigen_peers.cpp PROPERTIES COMPILE_OPTIONS -w)
  endif()
endif()
# Only what is timed needs the time that optimisation takes.
set_source_files_properties(cell.cpp contenders.cpp judge.cpp main.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)

if(KOBALT_BUILD_TESTS AND NOT Kokkos_ENABLE_HIP)
  # It fails if one of Kobalt's answers is inaccurate; no time is judged.
  kobalt_add_test(perf_test.survey perf_survey --cells=all --sizes=70x9 --counts=2 --sides=3 --layouts=right --units=mixed)
endif()
