# Kobalt as an outside project meets it: each header alone, and consumer/ by every route.
file(GLOB headers RELATIVE ${PROJECT_SOURCE_DIR}/batched CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/batched/kobalt/*.hpp)
if(NOT KOBALT_HAS_FUNCTORS)
  list(REMOVE_ITEM headers kobalt/kokkos_kernels.hpp)
endif()
if(NOT KOBALT_HAS_MPI)
  list(REMOVE_ITEM headers kobalt/mpi.hpp)
endif()
if(NOT TARGET Sacado::all_libs)
  list(REMOVE_ITEM headers kobalt/sacado.hpp)
endif()
add_library(kobalt_headers_alone OBJECT)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT alone/${header}.cpp CONTENT "#include <@header@>\n" @ONLY)
  target_sources(kobalt_headers_alone PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/alone/${header}.cpp)
endforeach()
target_link_libraries(kobalt_headers_alone PRIVATE kobalt::kobalt
  $<TARGET_NAME_IF_EXISTS:kobalt::kokkos_kernels> $<TARGET_NAME_IF_EXISTS:kobalt::mpi>
  $<TARGET_NAME_IF_EXISTS:Sacado::all_libs>)
kobalt_warnings(kobalt_headers_alone)

function(kobalt_cache_script name)
  set(text "")
  foreach(variable IN LISTS ARGN)
    string(APPEND text "set(${variable} [[${${variable}}]] CACHE STRING \"\")\n")
  endforeach()
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/${name} "${text}")
endfunction()
set(WITH_kokkos_kernels ${KOBALT_HAS_FUNCTORS})
set(WITH_mpi ${KOBALT_HAS_MPI})
kobalt_cache_script(settings.cmake CMAKE_CXX_COMPILER CMAKE_CXX_FLAGS WITH_kokkos_kernels WITH_mpi)
kobalt_cache_script(found.cmake Kokkos_DIR KokkosKernels_DIR)

set(bundled OFF)
if(KOBALT_BUNDLED_PREFIXES MATCHES "/(openmp|serial)(;|$)")
  set(bundled ON)
endif()
set(routes installed add_subdirectory fetch_content)
if(bundled AND Kokkos_ENABLE_OPENMP)
  list(APPEND routes get_kokkos tarball)
endif()
foreach(route IN LISTS routes)
  kobalt_add_test(consumer.${route} ${CMAKE_COMMAND} -E env CMAKE_GENERATOR=${CMAKE_GENERATOR}
    ${CMAKE_COMMAND} -DROUTE=${route} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR}
    -DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/consumer_${route} -DVERSION=${PROJECT_VERSION}
    -DSETTINGS=${CMAKE_CURRENT_BINARY_DIR}/settings.cmake -DFOUND=${CMAKE_CURRENT_BINARY_DIR}/found.cmake
    -DBUNDLED=${bundled}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/consumer.cmake)
  if(NOT route STREQUAL "installed")
    set_tests_properties(consumer.${route} PROPERTIES LABELS package TIMEOUT 1800)
  endif()
endforeach()
