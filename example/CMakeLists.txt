add_executable(kobalt_demo demo.cpp)
target_link_libraries(kobalt_demo PRIVATE kobalt::kobalt kobalt_support)
kobalt_own_target(kobalt_demo)

# Each example checks its own answer, and exits with 0 only if that is right.
foreach(example batch_svd team_svd fused mixed_sizes)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE kobalt::kobalt)
  kobalt_own_target(${example})
  if(KOBALT_BUILD_TESTS)
    kobalt_add_test(example.${example} ${example})
  endif()
endforeach()
