// One SIMD register, in the compiler's vector extensions, and the few operations that they lack.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "kobalt/core/bits.hpp"

// The width of x86's vectors, or 0 where this pass of the compiler has none.
#if !defined(__SSE2__) || defined(KOBALT_DEVICE_PASS)
#define KOBALT_X86_BYTES 0
#elif defined(__AVX512F__)
#define KOBALT_X86_BYTES 64
#elif defined(__AVX__)
#define KOBALT_X86_BYTES 32
#else
#define KOBALT_X86_BYTES 16
#endif

#if KOBALT_X86_BYTES > 16
// nvcc 12 does not know the builtins of GCC 13's header for AMX, which nothing here uses.
#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ == 12 && !defined(_AMXTILEINTRIN_H_INCLUDED)
#define _AMXTILEINTRIN_H_INCLUDED
#endif
#include <immintrin.h>
#elif KOBALT_X86_BYTES > 0
#include <emmintrin.h>
#endif

#define KOBALT_HOST_INLINE KOBALT_FORCED inline
#define KOBALT_HOST_KERNEL __attribute__((flatten, noinline))

namespace kobalt::impl::inline KOBALT_ABI::native {

inline constexpr int bytes = larger(KOBALT_X86_BYTES, 16);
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
KOBALT_INLINE Register<E> broadcast(E x) {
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

#if KOBALT_X86_BYTES == 64 && defined(__AVX512VL__)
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
#if KOBALT_X86_BYTES == 64 && defined(__AVX512VL__)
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
#if KOBALT_X86_BYTES == 64 && defined(__AVX512VL__)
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
KOBALT_INLINE V held(V v) {
#if KOBALT_X86_BYTES > 16
  if constexpr (sizeof(V) >= 16) asm("" : "+v"(v));
#endif
  return v;
}

/// a b + c on a vector of E, in one rounding where the machine has that for this length.
template <class E, class V>
KOBALT_INLINE V fused(V a, V b, V c) {
#if KOBALT_X86_BYTES > 16 && defined(__FMA__)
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

/// For complex numbers whose parts lie side by side.
template <class E, class V>
KOBALT_HOST_INLINE V times_i(V x) {
  constexpr int count = sizeof(V) / sizeof(E);
  V signs{};
  KOBALT_UNROLL
  for (int lane = 0; lane < count; ++lane) signs[lane] = lane % 2 == 0 ? -1 : 1;
  return signs * crossed<1>(x, std::make_integer_sequence<int, count>{});
}

/// Exchanges x's odd blocks of lanes with y's even ones.
template <int Block, class V, int... L>
KOBALT_HOST_INLINE void exchange_blocks(V& x, V& y, std::integer_sequence<int, L...> /*lanes*/) {
  constexpr int n = sizeof...(L);
  const V evens = shuffled<((L & Block) == 0 ? L : n + L - Block)...>(x, y);
  y = shuffled<((L & Block) == 0 ? L + Block : n + L)...>(x, y);
  x = evens;
}

/// Where lane l of register r comes from, among all numbers of `Count` registers of n lanes.
template <bool Out, int Count>
constexpr int dealt_from(int n, int r, int l) {
  return Out ? l * Count + r : (r * n + l) % Count * n + (r * n + l) / Count;
}

/// Register `To` of `deal`, from those up to `Last`.
template <bool Out, int To, int Last, class V, int Count, int... L>
KOBALT_HOST_INLINE V dealt(const V (&all)[Count], std::integer_sequence<int, L...> lanes) {
  constexpr int n = sizeof...(L);
  constexpr int from[] = {dealt_from<Out, Count>(n, To, L)...};
  if constexpr (Last == 1) {
    return shuffled<(from[L] < 2 * n ? from[L] : 0)...>(all[0], all[1]);
  } else {
    return shuffled<(from[L] / n == Last ? n + from[L] % n : L)...>(
        dealt<Out, To, Last - 1>(all, lanes), all[Last]);
  }
}

template <bool Out, class V, int Count, int... To>
KOBALT_HOST_INLINE void deal_to(V (&all)[Count], std::integer_sequence<int, To...> /*registers*/) {
  constexpr std::make_integer_sequence<int, sizeof(V) / sizeof(all[0][0])> each{};
  const V result[] = {dealt<Out, To, Count - 1>(all, each)...};
  ((all[To] = result[To]), ...);
}

/// Deals consecutive numbers `Out` among the registers in turn, or else collects them again.
template <bool Out, class V, int Count>
KOBALT_HOST_INLINE void deal([[maybe_unused]] V (&all)[Count]) {
  if constexpr (Count > 1) deal_to<Out>(all, std::make_integer_sequence<int, Count>{});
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
