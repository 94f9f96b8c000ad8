# Runs PROGRAM, which fails on purpose, and then the command that it prints for a replay.
function(expect output)
  foreach(pattern IN LISTS ARGN)
    if(NOT output MATCHES "${pattern}")
      message(FATAL_ERROR "Nothing matches \"${pattern}\" in:\n${output}")
    endif()
  endforeach()
endfunction()

execute_process(COMMAND ${PROGRAM} OUTPUT_VARIABLE output)
expect("${output}" "Last call: copy, float64_team, layout right, 1 of 8 x 7, seed 108"
  "entry \\(3, 3\\) is \\(7,0\\), not \\(12345,0\\)")
string(REGEX MATCH "Replay: ([^\n]*)" line "${output}")
set(replay "${CMAKE_MATCH_1}")

execute_process(COMMAND sh -c "KOBALT_TEST_VERBOSE=1 ${replay}" OUTPUT_VARIABLE corners)
expect("${corners}" "1 FAILED TEST" "A\\(0\\): 8 x 7\n +0.30000000000000004 " " \\.\\.\\. ")
execute_process(COMMAND sh -c "KOBALT_TEST_VERBOSE=2 ${replay}" OUTPUT_VARIABLE whole)
expect("${whole}" " 12345 ")
if(corners MATCHES " 12345 |[679] x 7")
  message(FATAL_ERROR "The replay shows more than the corners of its own case:\n${corners}")
endif()

execute_process(COMMAND sh -c "KOBALT_TEST_VERBOSE=yes ${replay}" ERROR_VARIABLE refusal)
expect("${refusal}" "KOBALT_TEST_VERBOSE is 'yes', but must be from 0 to 2")
