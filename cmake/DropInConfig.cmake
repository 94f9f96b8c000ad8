# kobalt::drop_in as the package KokkosKernels, for a project whose CMake files must stay as they are.
# No search finds this folder unless KokkosKernels_ROOT or KokkosKernels_DIR names it.
include(CMakeFindDependencyMacro)

if(NOT TARGET Kokkos::kokkos)
  find_dependency(Kokkos HINTS "${CMAKE_CURRENT_LIST_DIR}/../../Kokkos")
endif()
include("${CMAKE_CURRENT_LIST_DIR}/../kobaltTargets.cmake")
if(NOT TARGET Kokkos::kokkoskernels)
  add_library(Kokkos::kokkoskernels INTERFACE IMPORTED)
  target_link_libraries(Kokkos::kokkoskernels INTERFACE kobalt::drop_in)
endif()
