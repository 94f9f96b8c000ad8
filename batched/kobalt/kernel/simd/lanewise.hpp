// What a pack needs of each of its registers, beyond the compiler's own operators. A register V is
// a vector of 16 bytes or more, or one plain number. Its masks are integers as wide as its lanes,
// with all bits set or none.
#pragma once

#include "kobalt/kernel/simd/native.hpp"

namespace kobalt::impl::inline KOBALT_ABI::native {

/// The result of a comparison as a mask. That of two vectors is one already.
template <std::floating_point R, class Truth>
KOBALT_INLINE auto as_mask(Truth truth) {
  if constexpr (std::same_as<Truth, bool>) {
    return static_cast<Integer<R>>(truth ? -1 : 0);
  } else {
    return (Short<Integer<R>, sizeof(Truth) / sizeof(R)>)truth;
  }
}

template <class To, class V>
KOBALT_INLINE To same_bits(V v) {
  if constexpr (std::is_arithmetic_v<V>) {
    return bits_as<To>(v);
  } else {
    return (To)v;
  }
}

/// Keeps -ffast-math from regrouping a sum across this value.
template <class V>
KOBALT_INLINE V opaque(V v) {
#if KOBALT_X86_BYTES > 0
  asm("" : "+v"(v));
#elif defined(__aarch64__) && !defined(KOBALT_DEVICE_PASS)
  asm("" : "+w"(v));
#elif !defined(KOBALT_DEVICE_PASS)
  asm("" : "+m"(v));
#endif
  return v;
}

// These return x86's instruction for a vector V of R, if V has their length, and else go on.
#define KOBALT_IF_X86(size, prefix, name, ...)  \
  if constexpr (sizeof(V) == (size)) {          \
    if constexpr (sizeof(R) == 8) {             \
      return prefix##_##name##_pd(__VA_ARGS__); \
    } else {                                    \
      return prefix##_##name##_ps(__VA_ARGS__); \
    }                                           \
  } else
#if KOBALT_X86_BYTES >= 64
#define KOBALT_IF_AVX512(...) KOBALT_IF_X86(64, _mm512, __VA_ARGS__)
#else
#define KOBALT_IF_AVX512(...)
#endif
#if KOBALT_X86_BYTES >= 32
#define KOBALT_IF_AVX(...) KOBALT_IF_X86(32, _mm256, __VA_ARGS__)
#else
#define KOBALT_IF_AVX(...)
#endif
#if KOBALT_X86_BYTES >= 16
#define KOBALT_IF_SSE(...) KOBALT_IF_X86(16, _mm, __VA_ARGS__)
#else
#define KOBALT_IF_SSE(...)
#endif

// GCC 12 warns of an uninitialised value inside the unmasked forms of AVX-512.
template <std::floating_point R, class V>
KOBALT_INLINE V sqrt(V x) {
  KOBALT_IF_AVX512(maskz_sqrt, -1, x)
  KOBALT_IF_AVX(sqrt, x)
  KOBALT_IF_SSE(sqrt, x)
  if constexpr (std::same_as<V, R>) {
    return std::sqrt(x);
  } else {
    for (unsigned i = 0; i < sizeof(V) / sizeof(R); ++i) x[i] = std::sqrt(x[i]);
    return x;
  }
}

/// a b + c, in one rounding wherever that of plain numbers is.
template <std::floating_point R, class V>
KOBALT_INLINE V mul_add(V a, V b, V c) {
#ifdef __FMA__
  KOBALT_IF_SSE(fmadd, a, b, c)
#endif
  if constexpr (std::same_as<V, R>) {
    return impl::mul_add(a, b, c);
  } else {
    return fused<R>(a, b, c);
  }
}

// x86 has just these comparisons as instructions, and GCC 12 does not find them by itself.
#define KOBALT_EXTREME(name, comparison)                         \
  template <std::floating_point R, class V>                      \
  KOBALT_INLINE V name(V a, V b) {                               \
    KOBALT_IF_AVX512(maskz_##name, -1, a, b)                     \
    KOBALT_IF_AVX(name, a, b)                                    \
    KOBALT_IF_SSE(name, a, b) { return a comparison b ? a : b; } \
  }
KOBALT_EXTREME(max, >)
KOBALT_EXTREME(min, <)
#undef KOBALT_EXTREME

template <std::floating_point R, class M, class V>
KOBALT_INLINE V select(M mask, V yes, V no) {
#if KOBALT_X86_BYTES == 32
  KOBALT_IF_AVX(blendv, no, yes, (V)mask)
#endif
  if constexpr (std::same_as<V, R>) {
    return mask != 0 ? yes : no;
  } else {
    return (V)((mask & (M)yes) | (~mask & (M)no));
  }
}

template <class M>
KOBALT_INLINE bool any(M mask) {
#if KOBALT_X86_BYTES >= 64
  if constexpr (sizeof(M) == 64) return _mm512_test_epi32_mask((__m512i)mask, (__m512i)mask) != 0;
#endif
#if KOBALT_X86_BYTES >= 32
  if constexpr (sizeof(M) == 32) return _mm256_movemask_ps((__m256)mask) != 0;
#endif
#if KOBALT_X86_BYTES >= 16
  if constexpr (sizeof(M) == 16) return _mm_movemask_ps((__m128)mask) != 0;
#endif
  if constexpr (std::integral<M>) {
    return mask != 0;
  } else {
    bool found = false;
    for (unsigned i = 0; i < sizeof(M) / sizeof(mask[0]); ++i) found |= mask[i] != 0;
    return found;
  }
}

#if KOBALT_X86_BYTES == 64 && defined(__AVX512VL__)
/// 1 / sqrt(x) to an ulp, for a positive, normal x: an estimate y of 14 bits, times the series of
/// (1 - e)^(-1/2) in e = 1 - x y^2. Roots and divisions would queue for one slow unit.
template <std::floating_point R, class V>
KOBALT_INLINE V inverse_sqrt(V x) {
  const V y = [&]() KOBALT_BODY -> V {
    KOBALT_IF_AVX512(maskz_rsqrt14, -1, x)
    KOBALT_IF_AVX(rsqrt14, x)
    KOBALT_IF_SSE(rsqrt14, x) { static_assert(sizeof(V) == 0); }
  }();
  const V e = mul_add<R>(-x * y, y, R(1) - V{});
  const auto line = [&](R at_0, R slope)
                        KOBALT_BODY { return mul_add<R>(slope - V{}, e, at_0 - V{}); };
  V series = line(0.5, 0.375);
  if constexpr (sizeof(R) == 8) series = mul_add<R>(line(0.3125, 0.2734375), e * e, series);
  return mul_add<R>(series, y * e, y);
}
#endif
#undef KOBALT_IF_X86
#undef KOBALT_IF_AVX512
#undef KOBALT_IF_AVX
#undef KOBALT_IF_SSE

}  // namespace kobalt::impl::inline KOBALT_ABI::native
