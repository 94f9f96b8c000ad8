// The optional instructions that a compiler may use by itself. KOBALT_CPU_FEATURES(X) expands
// X(the compiler's macro, a name for it, whether this CPU has it) for each.
#pragma once

#if defined(__x86_64__)
#define KOBALT_X86_FEATURE(X, macro, name) X(macro, name, __builtin_cpu_supports(name) != 0)
// Older compilers do not know this one by name.
#if defined(__clang__) ? __clang_major__ >= 18 : __GNUC__ >= 12
#define KOBALT_FP16_FEATURE(X) KOBALT_X86_FEATURE(X, __AVX512FP16__, "avx512fp16")
#else
#define KOBALT_FP16_FEATURE(X)
#endif
#define KOBALT_CPU_FEATURES(X)                                  \
  KOBALT_X86_FEATURE(X, __SSE4_2__, "sse4.2")                   \
  KOBALT_X86_FEATURE(X, __SSE4A__, "sse4a")                     \
  KOBALT_X86_FEATURE(X, __POPCNT__, "popcnt")                   \
  KOBALT_X86_FEATURE(X, __AVX__, "avx")                         \
  KOBALT_X86_FEATURE(X, __AVX2__, "avx2")                       \
  KOBALT_X86_FEATURE(X, __FMA__, "fma")                         \
  KOBALT_X86_FEATURE(X, __BMI__, "bmi")                         \
  KOBALT_X86_FEATURE(X, __BMI2__, "bmi2")                       \
  KOBALT_X86_FEATURE(X, __GFNI__, "gfni")                       \
  KOBALT_X86_FEATURE(X, __AVX512F__, "avx512f")                 \
  KOBALT_X86_FEATURE(X, __AVX512VL__, "avx512vl")               \
  KOBALT_X86_FEATURE(X, __AVX512BW__, "avx512bw")               \
  KOBALT_X86_FEATURE(X, __AVX512DQ__, "avx512dq")               \
  KOBALT_X86_FEATURE(X, __AVX512CD__, "avx512cd")               \
  KOBALT_X86_FEATURE(X, __AVX512VBMI__, "avx512vbmi")           \
  KOBALT_X86_FEATURE(X, __AVX512VBMI2__, "avx512vbmi2")         \
  KOBALT_X86_FEATURE(X, __AVX512VNNI__, "avx512vnni")           \
  KOBALT_X86_FEATURE(X, __AVX512BITALG__, "avx512bitalg")       \
  KOBALT_X86_FEATURE(X, __AVX512VPOPCNTDQ__, "avx512vpopcntdq") \
  KOBALT_X86_FEATURE(X, __AVX512BF16__, "avx512bf16")           \
  KOBALT_FP16_FEATURE(X)
#elif defined(__aarch64__) && defined(__linux__)
#include <asm/hwcap.h>
#include <sys/auxv.h>
#define KOBALT_CPU_FEATURES(X)                                                    \
  X(__ARM_FEATURE_ATOMICS, "lse", (getauxval(AT_HWCAP) & HWCAP_ATOMICS) != 0)     \
  X(__ARM_FEATURE_DOTPROD, "dotprod", (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0) \
  X(__ARM_FEATURE_COMPLEX, "fcma", (getauxval(AT_HWCAP) & HWCAP_FCMA) != 0)       \
  X(__ARM_FEATURE_SVE, "sve", (getauxval(AT_HWCAP) & HWCAP_SVE) != 0)             \
  X(__ARM_FEATURE_SVE2, "sve2", (getauxval(AT_HWCAP2) & HWCAP2_SVE2) != 0)
#elif defined(__powerpc64__) && defined(__BUILTIN_CPU_SUPPORTS__)
#define KOBALT_CPU_FEATURES(X)                                      \
  X(_ARCH_PWR9, "power9", __builtin_cpu_supports("arch_3_00") != 0) \
  X(_ARCH_PWR10, "power10", __builtin_cpu_supports("arch_3_1") != 0)
#else
#define KOBALT_CPU_FEATURES(X)
#endif

namespace kobalt::impl {

/// A bit for each that the CPU kernels were compiled with, from the lowest up.
extern const unsigned needed_cpu_features;
/// The value that KOBALT_CPU_ARCH had.
extern const char* const cpu_arch;

}  // namespace kobalt::impl
