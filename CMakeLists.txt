cmake_minimum_required(VERSION 3.22)
project(kobalt VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Batched dense linear algebra on Kokkos")

option(KOBALT_BUILD_EXAMPLES "Build the demo and the examples" ${PROJECT_IS_TOP_LEVEL})
option(KOBALT_BUILD_TESTS "Build the tests (needs GoogleTest and LAPACKE)" OFF)
option(KOBALT_BUILD_BENCHMARKS "Build perf_test (needs Google Benchmark and LAPACKE)" OFF)
option(KOBALT_WARNINGS_AS_ERRORS "Treat warnings in Kobalt's own sources as errors" OFF)
option(KOBALT_GET_KOKKOS "If no Kokkos is found, unpack Debian's into the build folder" OFF)
set(KOBALT_SCALARS "float;double;complex_float;complex_double" CACHE STRING
  "The scalar types for which the batch level of the factorisations is compiled")
set(KOBALT_BENCHMARK_SCALARS "" CACHE STRING "If not empty, the only types of perf_test's rows")
set(KOBALT_BUNDLED_PREFIXES "" CACHE STRING "Prefixes of dependencies that are installed with Kobalt")
set(KOBALT_CPU_ARCH native CACHE STRING
  "The -march of the library's CPU kernels, such as x86-64-v3; empty for the compiler's default")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/CompileOptions.cmake)

add_subdirectory(batched)
include(cmake/DropIn.cmake)
include(cmake/Install.cmake)

if(KOBALT_BUILD_TESTS)
  include(cmake/Testing.cmake)
endif()
if(KOBALT_BUILD_EXAMPLES OR KOBALT_BUILD_TESTS OR KOBALT_BUILD_BENCHMARKS)
  add_subdirectory(support)
endif()
if(KOBALT_BUILD_EXAMPLES)
  add_subdirectory(example)
endif()
if(KOBALT_BUILD_TESTS)
  add_subdirectory(unit_test)
endif()
if(KOBALT_BUILD_BENCHMARKS)
  add_subdirectory(perf_test)
endif()
