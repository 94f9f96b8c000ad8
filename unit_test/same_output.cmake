# BEFORE and AFTER must both succeed, and print the same.
execute_process(COMMAND ${BEFORE} OUTPUT_VARIABLE before COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${AFTER} OUTPUT_VARIABLE after COMMAND_ERROR_IS_FATAL ANY)
if(NOT before OR NOT before STREQUAL after)
  message(FATAL_ERROR "Before:\n${before}\nAfter:\n${after}")
endif()
