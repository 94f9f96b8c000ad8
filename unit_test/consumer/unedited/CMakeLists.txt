# A project that knows only Kokkos Kernels.
cmake_minimum_required(VERSION 3.22)
project(unedited LANGUAGES CXX)

find_package(KokkosKernels 4.2 REQUIRED)
add_executable(unedited unedited.cpp)
target_link_libraries(unedited PRIVATE Kokkos::kokkoskernels)
