// Kokkos Kernels' `Vector<SIMD<T>, N>` as a number type, for the methods that never branch on a
// value: products, substitution, and LU without pivoting.
#pragma once

#include "kobalt/algorithm/lu.hpp"
#include "kobalt/algorithm/triangular.hpp"
#include "kobalt/functor/tags.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class T, int N>
struct LanesOf {
  static constexpr bool native = false;
  using Type = T[N];
};

// GCC does not vectorise the loops below by itself. No GPU compiler takes vector types.
#if !defined(__CUDACC__) && !defined(__HIPCC__)
template <std::floating_point T, int N>
  requires(N > 1 && (N & (N - 1)) == 0)
struct LanesOf<T, N> {
  static constexpr bool native = true;
  // NOLINTNEXTLINE(modernize-use-using): GCC needs it
  typedef T Type __attribute__((vector_size(N * sizeof(T)), aligned(alignof(T))));
};
#endif

/// It lies in memory as V does.
template <class V>
struct __attribute__((aligned(alignof(V)), may_alias)) Wide {
  using T = typename V::value_type;
  static constexpr int lanes = V::vector_length;
  static constexpr bool native = LanesOf<T, lanes>::native;
  typename LanesOf<T, lanes>::Type at;

  Wide() = default;
  template <class X>
  KOBALT_INLINE explicit Wide(const X& x) : at{} {
    KOBALT_UNROLL
    for (int l = 0; l < lanes; ++l) {
      if constexpr (tags::is_vector<X>::value) {
        at[l] = static_cast<T>(x[l]);
      } else {
        at[l] = static_cast<T>(x);
      }
    }
  }

  /// f(the same lane of each x...), in each lane.
  template <class F, class... X>
  KOBALT_INLINE static Wide of(const F& f, const X&... x) {
    Wide result{};
    KOBALT_UNROLL
    for (int l = 0; l < lanes; ++l) result.at[l] = f(T(x.at[l])...);
    return result;
  }

  /// The same, or `whole` on all lanes at once where the compiler can.
#define KOBALT_LANE_BY_LANE(whole, one, ...) \
  if constexpr (native) {                    \
    Wide result;                             \
    result.at = whole;                       \
    return result;                           \
  } else {                                   \
    return of(one, __VA_ARGS__);             \
  }

  KOBALT_INLINE friend Wide operator-(const Wide& a){KOBALT_LANE_BY_LANE(
      -a.at, [](const T& x) KOBALT_BODY { return -x; }, a)} KOBALT_INLINE
      friend Wide operator+(const Wide& a, const Wide& b){KOBALT_LANE_BY_LANE(
          a.at + b.at, [](const T& x, const T& y) KOBALT_BODY { return x + y; }, a,
          b)} KOBALT_INLINE
      friend Wide operator*(const Wide& a, const Wide& b){KOBALT_LANE_BY_LANE(
          a.at * b.at, [](const T& x, const T& y) KOBALT_BODY { return product(x, y); }, a,
          b)} KOBALT_INLINE
      friend Wide operator/(const Wide& a, const Wide& b){KOBALT_LANE_BY_LANE(
          a.at / b.at, [](const T& x, const T& y) KOBALT_BODY { return Divisor<T>(y)(x); }, a, b)}
  /// In every lane.
  KOBALT_INLINE friend bool operator==(const Wide& a, const Wide& b) {
    bool same = true;
    KOBALT_UNROLL
    for (int l = 0; l < lanes; ++l) same = same && a.at[l] == b.at[l];
    return same;
  }
  /// In any lane.
  KOBALT_INLINE friend bool is_zero(const Wide& a) {
    int zeros = 0;
    KOBALT_UNROLL
    for (int l = 0; l < lanes; ++l) zeros += a.at[l] == T(0) ? 1 : 0;
    return zeros > 0;
  }
  KOBALT_INLINE friend Wide conjugate(const Wide& a) {
    return of([](const T& x) KOBALT_BODY { return conjugate(x); }, a);
  }
  KOBALT_INLINE friend Wide one_for_zero(const Wide& a){KOBALT_LANE_BY_LANE(
      a.at == 0 ? a.at + 1 : a.at, [](const T& x) KOBALT_BODY { return one_for_zero(x); }, a)}
#undef KOBALT_LANE_BY_LANE
  KOBALT_INLINE friend Wide nudged(const Wide& a, Real<T> nudge) {
    return of([&](const T& x) KOBALT_BODY { return nudged(x, nudge); }, a);
  }
};

template <class V>
inline constexpr bool has_conjugate<Wide<V>> = ComplexNumber<typename V::value_type>;
template <class V>
inline constexpr bool substitutes_in_blocks<Wide<V>> = true;

}  // namespace kobalt::impl::inline KOBALT_ABI

template <class V>
struct kobalt::NumberTraits<kobalt::impl::Wide<V>>
    : RealNumberTraits<impl::Wide<V>, impl::Float<typename V::value_type>> {
  static constexpr bool carries_derivatives = false;

  KOBALT_INLINE static bool is_constant(const impl::Wide<V>& /*x*/) { return true; }
};
