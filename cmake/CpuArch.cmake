# The instruction set of the library's CPU kernels.
include(CheckCXXCompilerFlag)

# A Kokkos that was built for an architecture knows better than this machine where programs will run.
set(default native)
get_target_property(kokkos_parts Kokkos::kokkos INTERFACE_LINK_LIBRARIES)
foreach(target Kokkos::kokkos ${kokkos_parts})
  if(TARGET ${target})
    get_target_property(options ${target} INTERFACE_COMPILE_OPTIONS)
    if(options MATCHES "-m(arch|cpu)=")
      set(default "")
    endif()
  endif()
endforeach()
if(CMAKE_CROSSCOMPILING)
  set(default "")
endif()
set(KOBALT_CPU_ARCH "${default}" CACHE STRING
  "The -march or -mcpu of the library's CPU kernels, such as x86-64-v3; empty for that of Kokkos or the compiler")

# Of two such flags the last counts, and a target's own options come before those of Kokkos. So ours
# is in a library that is linked after it.
add_library(kobalt_cpu_flags INTERFACE)
if(KOBALT_CPU_ARCH)
  # POWER has only -mcpu, and on Arm that is the flag for a CPU's name.
  foreach(flag -march=${KOBALT_CPU_ARCH} -mcpu=${KOBALT_CPU_ARCH})
    string(MAKE_C_IDENTIFIER "KOBALT_TAKES${flag}" taken)
    check_cxx_compiler_flag(${flag} ${taken})
    if(${taken})
      target_compile_options(kobalt_cpu_flags INTERFACE ${flag})
      break()
    endif()
  endforeach()
  if(NOT ${taken})
    message(FATAL_ERROR "KOBALT_CPU_ARCH is '${KOBALT_CPU_ARCH}', but the compiler takes that neither "
      "as -march nor as -mcpu.")
  endif()
endif()

# After the target has been linked to Kokkos.
function(kobalt_cpu_arch target)
  target_link_libraries(${target} PRIVATE kobalt_cpu_flags)
endfunction()
