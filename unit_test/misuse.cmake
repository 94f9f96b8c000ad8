# Builds misuse.cpp, and expects exactly one error for each of its calls, with these words.
string(REPEAT "the static extents of this call's operands do not fit;" 9 misfits)
set(sentences
  "for a batch, A must be a rank-3 View"
  "S must be a writable rank-2 View of A's real type"
  "in a kernel, A must be a rank-2 View or C array"
  "would give wrong derivatives"
  "qr: for a batch, A and tau must be"
  "lu: for a batch, A must be a writable"
  "solve: for a batch, A must be"
  "lstsq: for a batch, A must be"
  "cholesky: for a batch, A must be a writable"
  "eigh: w must be a writable rank-2 View"
  "pinv: for a batch, A and the writable X"
  "polar: for a batch, A and the writable R and P"
  ${misfits}
  "a call without work needs static extents"
  "inverse: for a batch, A and the writable X"
  "the mask must be a View of bool"
  "svd_proper, eigh_proper: A must be real")

execute_process(COMMAND ${CMAKE_COMMAND} --build ${BUILD} --target kobalt_misuse
  OUTPUT_VARIABLE output ERROR_VARIABLE output)
foreach(sentence IN LISTS sentences)
  if(NOT output MATCHES "error[^\n]*${sentence}")
    message(FATAL_ERROR "No error says \"${sentence}\":\n${output}")
  endif()
endforeach()
string(REGEX MATCHALL "error: " errors "${output}")
list(LENGTH errors found)
list(LENGTH sentences expected)
if(NOT found EQUAL expected)
  message(FATAL_ERROR "Expected ${expected} errors, but there are ${found}:\n${output}")
endif()
