# The manual's page must be what the routines choose today.
execute_process(COMMAND ${PROGRAM} OUTPUT_VARIABLE printed COMMAND_ERROR_IS_FATAL ANY)
file(READ ${PAGE} written)
if(NOT printed STREQUAL written)
  message(FATAL_ERROR "The page is out of date. Run: ${PROGRAM} > ${PAGE}")
endif()
