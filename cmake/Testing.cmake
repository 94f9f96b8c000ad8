enable_testing()

# A ctest entry with the label `quick`, and the time limit that turns a hang into a failure.
function(kobalt_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS quick TIMEOUT 300 ENVIRONMENT_MODIFICATION
    "OMP_NUM_THREADS=set:2;OMP_PROC_BIND=set:false;OPENBLAS_NUM_THREADS=set:1;KOBALT_CHECK_NUMERICS=unset:")
endfunction()
