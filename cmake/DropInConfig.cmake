# kobalt::drop_in as the package KokkosKernels, for a project whose CMake files must stay as they are.
# No search finds this folder unless KokkosKernels_ROOT or KokkosKernels_DIR names it.
include(CMakeFindDependencyMacro)

include("${CMAKE_CURRENT_LIST_DIR}/../kobaltKokkos.cmake")
if(kobalt_mismatch OR NOT TARGET Kokkos::kokkos)
  set(KokkosKernels_FOUND FALSE)
  string(APPEND KokkosKernels_NOT_FOUND_MESSAGE "${kobalt_mismatch}")
  return()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/../kobaltTargets.cmake")
if(NOT TARGET Kokkos::kokkoskernels)
  add_library(Kokkos::kokkoskernels INTERFACE IMPORTED)
  target_link_libraries(Kokkos::kokkoskernels INTERFACE kobalt::drop_in)
endif()
