// The pivots of Gaussian elimination and of Cholesky's factorisation.
// They are those of LAPACK's getf2 and potf2.
#pragma once

#include "kobalt/worker/loops.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// What a pivot is chosen by, as in LAPACK.
template <Number T>
KOBALT_INLINE Real<T> pivot_size(const T& x) {
  return ComplexNumber<T> ? magnitude(re(x)) + magnitude(im(x)) : magnitude(re(x));
}

template <Number T>
KOBALT_INLINE Mask<T> is_zero(const T& x) {
  return pivot_size(x) == Real<T>(0);
}

/// What a step divides by: a zero pivot has only zeros below it.
template <Number T>
KOBALT_INLINE T one_for_zero(const T& x) {
  return select(is_zero(x), T(1), x);
}

/// With its real part so much further from zero.
template <Number T>
KOBALT_INLINE T nudged(const T& x, Float<T> nudge) {
  return x + select(re(x) < 0, Real<T>(-nudge), Real<T>(nudge));
}

/// The place of x's first largest entry from k on. It is in range even among NaN.
template <Worker W, Number T>
KOBALT_INLINE Index<T> find_pivot(const W& worker, Vector<T> x, int k) {
  using R = Real<T>;
  const auto lanes = worker.inner();
  if constexpr (Sequential<std::remove_const_t<decltype(lanes)>>) {
    return place_of_largest(x.size, k, [&](int i) KOBALT_BODY { return pivot_size(x[i]); });
  } else {
    const int count = x.size - k;
    const R top = lanes.template largest<R>(
        count, [&](int i, R& most) KOBALT_BODY { most = larger(pivot_size(x[k + i]), most); });
    const int from_end = lanes.template largest<int>(count, [&](int i, int& most) KOBALT_BODY {
      most = larger(most, pivot_size(x[k + i]) == top ? count - i : 0);
    });
    return from_end == 0 ? k : x.size - from_end;
  }
}

/// One step's diagonal entry, and the factor for the column below it. Both are 0 from the first
/// pivot on that is not positive.
template <RealNumber R>
KOBALT_INLINE Roots<R> cholesky_pivot(const R& pivot, Mask<R>& definite) {
  const auto roots_of = [](const R& x) KOBALT_BODY {
    // A pack's next column waits only for the inverse, so that does not wait for the root.
    return Packed<R> ? Roots<R>{square_root(x), roots<Packed<R>>(x).inverse} : roots(x);
  };
  if constexpr (branches_are_predicted) {
    if (KOBALT_LIKELY(all(definite && pivot > R(safe_square<R>)))) return roots_of(pivot);
  }
  definite = definite && pivot > R(0);
  const R lift =
      select(pivot < R(safe_square<R>), R(1 / epsilon<R>), R(1));  // above the subnormals
  const Roots<R> lifted = roots_of(select(definite, lift * (lift * pivot), R(1)));
  const R drop = select(lift > R(1), R(epsilon<R>), R(1));
  return {select(definite, drop * lifted.root, R(0)),
          select(definite, lift * lifted.inverse, R(0))};
}

}  // namespace kobalt::impl::inline KOBALT_ABI
