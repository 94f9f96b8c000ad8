# Each block of C++ in the manual must stand in a compiled source, but for its white space. A line
# of `...` leaves something out.
file(GLOB sources ${SOURCE}/example/*.cpp ${SOURCE}/unit_test/number_test.cpp
  ${SOURCE}/batched/kobalt/cholesky.hpp ${SOURCE}/batched/kobalt/routine/cholesky.hpp ${SOURCE}/batched/kobalt/core/types.hpp)
foreach(source IN LISTS sources)
  file(READ ${source} text)
  string(APPEND code "${text}")
endforeach()
string(REGEX REPLACE "[ \n]" "" code "${code}")

file(GLOB pages ${SOURCE}/README.md ${SOURCE}/docs/*.md)
foreach(page IN LISTS pages)
  file(READ ${page} rest)
  string(REGEX REPLACE "\n *[.][.][.]\n" "``````cpp" rest "${rest}")
  string(REGEX REPLACE "[ \n]" "" rest "${rest}")
  while(rest MATCHES "```cpp([^`]*(`[^`]+)*)```(.*)")
    set(block "${CMAKE_MATCH_1}")
    set(rest "${CMAKE_MATCH_3}")
    string(FIND "${code}" "${block}" place)
    if(place EQUAL -1)
      message(SEND_ERROR "${page} has code that no example has: ${block}")
    endif()
  endwhile()
endforeach()
