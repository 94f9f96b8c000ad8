# Options for Kobalt's own targets. All are private: none reaches a user's code.

# nvcc_wrapper forwards no option that undoes --use_fast_math, so it goes from this folder's flags.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
foreach(flags CMAKE_CXX_FLAGS CMAKE_CXX_FLAGS_${build_type})
  string(REGEX REPLACE "--?use_fast_math" "" ${flags} "${${flags}}")
endforeach()
get_directory_property(inherited_options COMPILE_OPTIONS)
list(TRANSFORM inherited_options REPLACE "--?use_fast_math" "")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${inherited_options}")

function(kobalt_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra)
  if(KOBALT_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror $<$<BOOL:${KOBALT_NVCC}>:--Werror=all-warnings>)
  endif()
endfunction()

# Pins a precise floating-point model, whatever the compiler's default and the user's flags.
function(kobalt_precise target)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "IntelLLVM")
    target_compile_options(${target} PRIVATE -fp-model=precise -no-ftz -Wno-overriding-option)
  else()
    target_compile_options(${target} PRIVATE -fno-fast-math -fno-math-errno)
  endif()
  if(Kokkos_ENABLE_HIP)
    target_compile_options(${target} PRIVATE -fno-gpu-flush-denormals-to-zero)
  endif()
endfunction()

function(kobalt_own_target target)
  kobalt_warnings(${target})
  kobalt_precise(${target})
  # By default GCC collects its garbage from 128 MB on, and so several times in each of these files.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT KOBALT_NVCC)
    target_compile_options(${target} PRIVATE --param=ggc-min-heapsize=1048576)
  endif()
endfunction()

# KOBALT_SCALAR_MASK has a bit for each of these that is built.
set(scalar_names float double complex_float complex_double)
set(KOBALT_SCALAR_MASK 0)
foreach(name IN LISTS KOBALT_SCALARS)
  list(FIND scalar_names ${name} bit)
  if(bit EQUAL -1)
    message(FATAL_ERROR "KOBALT_SCALARS has '${name}', but takes only: ${scalar_names}")
  endif()
  math(EXPR KOBALT_SCALAR_MASK "${KOBALT_SCALAR_MASK} | 1 << ${bit}")
endforeach()

# Adds `sources` to `target` once for each scalar type, as the macro KOBALT_SCALAR. `configure` is
# a function that sets up each of the object libraries that this makes, and lists in
# `per_scalar_targets`.
function(kobalt_add_per_scalar target name configure)
  set(tags s d c z)
  set(scalars float double Kokkos::complex<float> Kokkos::complex<double>)
  foreach(tag scalar scalar_name IN ZIP_LISTS tags scalars scalar_names)
    if(NOT scalar_name IN_LIST KOBALT_SCALARS)
      continue()
    endif()
    set(objects ${target}_${name}_${tag})
    add_library(${objects} OBJECT ${ARGN})
    # A header carries the type, since compiler wrappers mangle angle brackets in a definition.
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/scalar_${tag})
    file(CONFIGURE OUTPUT ${folder}/kobalt_scalar.hpp CONTENT "#define KOBALT_SCALAR @scalar@\n" @ONLY)
    target_include_directories(${objects} PRIVATE ${folder})
    cmake_language(CALL ${configure} ${objects})
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
    list(APPEND made ${objects})
  endforeach()
  set(per_scalar_targets ${made} PARENT_SCOPE)
endfunction()
