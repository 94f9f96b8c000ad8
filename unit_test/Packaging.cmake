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
list(APPEND headers kobalt/drop_in/all.hpp kobalt/drop_in/arith_traits.hpp kobalt/drop_in/tags.hpp)
add_library(kobalt_headers_alone OBJECT)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT alone/${header}.cpp CONTENT "#include <@header@>\n" @ONLY)
  target_sources(kobalt_headers_alone PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/alone/${header}.cpp)
endforeach()
target_link_libraries(kobalt_headers_alone PRIVATE kobalt::kobalt
  $<TARGET_NAME_IF_EXISTS:kobalt::kokkos_kernels> $<TARGET_NAME_IF_EXISTS:kobalt::mpi>
  $<TARGET_NAME_IF_EXISTS:Sacado::all_libs>)
kobalt_warnings(kobalt_headers_alone)

# The real library's headers before and after those of kobalt::drop_in.
if(KOBALT_HAS_FUNCTORS)
  set(before KokkosKernels_helpers.hpp KokkosBlas_util.hpp)
  set(after KokkosBlas_util.hpp KokkosKernels_helpers.hpp)
  foreach(order before after)
    list(TRANSFORM ${order} REPLACE ".+" "#include <\\0>\n")
    string(JOIN "" text ${${order}})
    file(CONFIGURE OUTPUT alone/meeting_${order}.cpp CONTENT "${text}")
    add_library(kobalt_meeting_${order} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/alone/meeting_${order}.cpp)
    target_link_libraries(kobalt_meeting_${order} PRIVATE kobalt::drop_in Kokkos::kokkoskernels)
    kobalt_add_test(drop_in.real_${order} ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --target kobalt_meeting_${order})
    set_tests_properties(drop_in.real_${order} PROPERTIES RESOURCE_LOCK build
      PASS_REGULAR_EXPRESSION "error[^\n]*meet in this file: link kobalt::kokkos_kernels instead")
  endforeach()
endif()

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
set(routes installed shared add_subdirectory fetch_content)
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
