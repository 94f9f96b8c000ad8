// One SIMD register, in the compiler's vector extensions, and the few operations that they lack.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "kobalt/core/bits.hpp"

#ifdef __SSE2__
// nvcc 12 does not know the builtins of GCC 13's header for AMX, which nothing here uses.
#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ == 12 && !defined(_AMXTILEINTRIN_H_INCLUDED)
#define _AMXTILEINTRIN_H_INCLUDED
#endif
#include <immintrin.h>
#endif

#define KOBALT_HOST_INLINE KOBALT_FORCED inline
#define KOBALT_HOST_KERNEL __attribute__((flatten, noinline))

namespace kobalt::impl::inline KOBALT_ABI::native {

#if defined(__AVX512F__)
inline constexpr int bytes = 64;
#define KOBALT_X86(name) _mm512_##name
#elif defined(__AVX__)
inline constexpr int bytes = 32;
#define KOBALT_X86(name) _mm256_##name
#elif defined(__SSE2__)
inline constexpr int bytes = 16;
#define KOBALT_X86(name) _mm_##name
#else
inline constexpr int bytes = 16;
#endif

inline constexpr int registers = bytes == 64 ? 32 : 16;

template <class E, int Bytes>
struct VectorOf {
  typedef E Type __attribute__((vector_size(Bytes)));  // NOLINT(modernize-use-using): GCC needs it
};

template <class E>
using Register = typename VectorOf<E, bytes>::Type;
/// Part of a register, down to one plain number.
template <class E, int Lanes>
using Short = std::conditional_t<Lanes == 1, E,
                                 typename VectorOf<E, sizeof(E) * (Lanes == 1 ? 2 : Lanes)>::Type>;
/// Signed integers as wide as R. A comparison sets all of a lane's bits, or none.
template <class R>
using Integer = std::make_signed_t<typename Format<R>::Bits>;
template <class R>
using Integers = Register<Integer<R>>;
template <class E>
inline constexpr int lanes = bytes / static_cast<int>(sizeof(E));

template <class E>
KOBALT_HOST_INLINE Register<E> broadcast(E x) {
  return x - Register<E>{};
}

template <class V, class E>
KOBALT_HOST_INLINE V load(const E* from) {
  V v;
  memcpy(&v, from, sizeof v);
  return v;
}

template <class V, class E>
KOBALT_HOST_INLINE void store(E* to, V v) {
  memcpy(to, &v, sizeof v);
}

#ifdef __AVX512VL__
inline constexpr bool has_masks = true;
#else
inline constexpr bool has_masks = false;
#endif

/// The shortest vector for so many numbers. To leave part of it unused takes `has_masks`, and
/// at least 32 bytes.
template <class E, int Count>
using Holder = Short<E, std::bit_ceil(unsigned{Count})>;

/// Touches no memory past those numbers. Further lanes are zero.
template <int Count, class E>
KOBALT_HOST_INLINE Holder<E, Count> load_first(const E* from) {
  using V = Holder<E, Count>;
#ifdef __AVX512VL__
  if constexpr (Count * sizeof(E) < sizeof(V)) {
    constexpr unsigned words = (1U << Count * sizeof(E) / 4) - 1;
    if constexpr (sizeof(V) == 64) {
      return (V)_mm512_maskz_loadu_ps(words, from);
    } else {
      return (V)_mm256_maskz_loadu_ps(words, from);
    }
  } else
#endif
    return load<V>(from);
}

template <int Count, class E>
KOBALT_HOST_INLINE void store_first(E* to, Holder<E, Count> v) {
#ifdef __AVX512VL__
  if constexpr (Count * sizeof(E) < sizeof v) {
    constexpr unsigned words = (1U << Count * sizeof(E) / 4) - 1;
    if constexpr (sizeof v == 64) {
      _mm512_mask_storeu_ps(to, words, (__m512)v);
    } else {
      _mm256_mask_storeu_ps(to, words, (__m256)v);
    }
  } else
#endif
    store(to, v);
}

/// Keeps a loaded vector in its register. Tuning for AMD, GCC would load it again for each use.
template <class V>
KOBALT_HOST_INLINE V held(V v) {
#ifdef __AVX__
  if constexpr (sizeof(V) >= 16) asm("" : "+v"(v));
#endif
  return v;
}

template <class R>
KOBALT_HOST_INLINE Register<R> sqrt(Register<R> x) {
#if defined(__AVX512F__)  // GCC 12 warns of an uninitialised value inside the unmasked forms.
  if constexpr (sizeof(R) == 8) {
    return _mm512_maskz_sqrt_pd(0xff, x);
  } else {
    return _mm512_maskz_sqrt_ps(0xffff, x);
  }
#elif defined(KOBALT_X86)
  if constexpr (sizeof(R) == 8) {
    return KOBALT_X86(sqrt_pd)(x);
  } else {
    return KOBALT_X86(sqrt_ps)(x);
  }
#else
  for (int i = 0; i < lanes<R>; ++i) x[i] = std::sqrt(x[i]);
  return x;
#endif
}

/// a b + c on a vector of E, in one rounding where the machine has that for this length.
template <class E, class V>
KOBALT_HOST_INLINE V fused(V a, V b, V c) {
#ifdef __FMA__
  if constexpr (std::floating_point<E> && sizeof(V) == 64) {
    if constexpr (sizeof(E) == 8) {
      return _mm512_fmadd_pd(a, b, c);
    } else {
      return _mm512_fmadd_ps(a, b, c);
    }
  } else if constexpr (std::floating_point<E> && sizeof(V) == 32) {
    if constexpr (sizeof(E) == 8) {
      return _mm256_fmadd_pd(a, b, c);
    } else {
      return _mm256_fmadd_ps(a, b, c);
    }
  } else if constexpr (std::same_as<E, float> && sizeof(V) == 16) {
    return _mm_fmadd_ps(a, b, c);
  } else
#elif defined(__ARM_FEATURE_FMA)
  if constexpr (sizeof(V) > sizeof(E)) {
    for (unsigned i = 0; i < sizeof(V) / sizeof(E); ++i) c[i] = impl::mul_add<E>(a[i], b[i], c[i]);
    return c;
  } else
#endif
  {
    return a * b + c;
  }
}

#ifdef __AVX512F__
/// 1 / sqrt(x) to an ulp, for a positive, normal x: an estimate y of 14 bits, times the series of
/// (1 - e)^(-1/2) in e = 1 - x y^2. Roots and divisions would queue for one slow unit.
template <class R>
KOBALT_HOST_INLINE Register<R> inverse_sqrt(Register<R> x) {
  Register<R> y;
  if constexpr (sizeof(R) == 8) {
    y = _mm512_maskz_rsqrt14_pd(0xff, x);
  } else {
    y = _mm512_maskz_rsqrt14_ps(0xffff, x);
  }
  const Register<R> e = fused<R>(-x * y, y, broadcast<R>(1));
  const auto line = [&](R at_0, R slope) { return fused<R>(broadcast(slope), e, broadcast(at_0)); };
  Register<R> series = line(0.5, 0.375);
  if constexpr (sizeof(R) == 8) series = fused<R>(line(0.3125, 0.2734375), e * e, series);
  return fused<R>(series, y * e, y);
}
#endif

template <class R>
KOBALT_HOST_INLINE Register<R> select(Integers<R> mask, Register<R> yes, Register<R> no) {
#if defined(__AVX__) && !defined(__AVX512F__)
  if constexpr (sizeof(R) == 8) {
    return _mm256_blendv_pd(no, yes, (Register<R>)mask);
  } else {
    return _mm256_blendv_ps(no, yes, (Register<R>)mask);
  }
#else
  return (Register<R>)((mask & (Integers<R>)yes) | (~mask & (Integers<R>)no));
#endif
}

template <class R>
KOBALT_HOST_INLINE bool any(Integers<R> mask) {
#if defined(__AVX512F__)
  return _mm512_test_epi32_mask((__m512i)mask, (__m512i)mask) != 0;
#elif defined(KOBALT_X86)
  return KOBALT_X86(movemask_ps)((Register<float>)mask) != 0;
#else
  bool found = false;
  for (int i = 0; i < lanes<R>; ++i) found |= mask[i] != 0;
  return found;
#endif
}

/// The given lanes of x, and after its last of y. nvcc mistranslates Clang's form of this.
template <int... Lane, class V>
KOBALT_HOST_INLINE V shuffled(V x, V y) {
#ifdef __clang__
  return __builtin_shufflevector(x, y, Lane...);
#else
  using Order = decltype(x < y);
  return __builtin_shuffle(x, y, Order{Lane...});
#endif
}

/// Lane L becomes lane L XOR `Bit`.
template <int Bit, class V, int... L>
KOBALT_HOST_INLINE V crossed(V x, std::integer_sequence<int, L...> /*lanes*/) {
  return shuffled<(L ^ Bit)...>(x, x);
}

/// Exchanges x's odd blocks of lanes with y's even ones.
template <int Block, class V, int... L>
KOBALT_HOST_INLINE void exchange_blocks(V& x, V& y, std::integer_sequence<int, L...> /*lanes*/) {
  constexpr int n = sizeof...(L);
  const V evens = shuffled<((L & Block) == 0 ? L : n + L - Block)...>(x, y);
  y = shuffled<((L & Block) == 0 ? L + Block : n + L)...>(x, y);
  x = evens;
}

template <class E, int Block = lanes<E> / 2>
KOBALT_HOST_INLINE void transpose(Register<E> (&rows)[lanes<E>]) {
  if constexpr (Block > 0) {
    KOBALT_UNROLL
    for (int r = 0; r < lanes<E>; ++r) {
      if ((r & Block) == 0)
        exchange_blocks<Block>(rows[r], rows[r | Block],
                               std::make_integer_sequence<int, lanes<E>>{});
    }
    transpose<E, Block / 2>(rows);
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI::native
