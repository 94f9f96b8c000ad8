# Stops at a compiler or toolkit that cannot build Kobalt. docs/building.md has the same table.
# Under nvcc_wrapper, CMake reports the host compiler.
if(Kokkos_ENABLE_CUDA AND NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  set(KOBALT_NVCC ON)
endif()

function(kobalt_require what found oldest)
  if(found VERSION_LESS oldest)
    message(FATAL_ERROR "Kobalt needs ${what} ${oldest} or later, but found ${found}.")
  endif()
endfunction()

if(MSVC)
  message(FATAL_ERROR "Kobalt needs the vector extensions of GCC or Clang, which MSVC lacks.")
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  kobalt_require(GCC ${CMAKE_CXX_COMPILER_VERSION} 11)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  kobalt_require(Clang ${CMAKE_CXX_COMPILER_VERSION} 14)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Intel")
  message(FATAL_ERROR "Kobalt does not support Intel's classic compiler: use icpx.")
elseif(NOT CMAKE_CXX_COMPILER_ID STREQUAL "IntelLLVM")
  message(WARNING "Kobalt has never been compiled with ${CMAKE_CXX_COMPILER_ID}.")
endif()

# Kokkos' package has found the toolkit.
if(Kokkos_ENABLE_CUDA AND CUDAToolkit_VERSION)
  kobalt_require(CUDA ${CUDAToolkit_VERSION} 12.0)
endif()
if(Kokkos_ENABLE_HIP AND hip_VERSION)
  kobalt_require(HIP ${hip_VERSION} 6.0)
endif()
