# Runs PROGRAM under QEMU, on each CPU that lacks an instruction set of the library's ARCH.
execute_process(COMMAND ${COMPILER} -march=${ARCH} -dM -E -x c++ /dev/null OUTPUT_VARIABLE macros
  COMMAND_ERROR_IS_FATAL ANY)
set(cpus Westmere SandyBridge Haswell)
set(lacking avx avx2 avx512f)
foreach(cpu feature IN ZIP_LISTS cpus lacking)
  string(TOUPPER __${feature}__ macro)
  if(macros MATCHES ${macro})
    execute_process(COMMAND ${QEMU} -cpu ${cpu} ${PROGRAM} OUTPUT_QUIET ERROR_VARIABLE said)
    if(NOT said MATCHES "built with KOBALT_CPU_ARCH=${ARCH}, and this CPU lacks:.* ${feature}[ .]")
      message(SEND_ERROR "On a ${cpu}, the program did not name ${feature}: ${said}")
    endif()
  endif()
endforeach()
