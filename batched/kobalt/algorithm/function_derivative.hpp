// The derivatives of f(A) for a symmetric A = V diag(w) V^T. They are V (F o V^T dA V) V^T, where F
// has the divided differences f[w_i, w_j], which are as good at repeated values as at others.
// Daleckii and Krein's formula: Higham, Functions of Matrices (2008), theorem 3.11.
// LAPACK has no counterpart.
#pragma once

#include "kobalt/algorithm/hermitian_function.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// `slope` times f[a, b], for a <= b, in forms that do not cancel.
template <WithDerivatives T>
KOBALT_INLINE T times_divided_difference(const T& slope, Function f, Float<T> a, Float<T> b) {
  const Float<T> gap = b - a;
  if (f == Function::exp) return slope * T(std::exp(b) * (gap > 0 ? -std::expm1(-gap) / gap : 1));
  if (f == Function::log) {
    if (gap > a) return slope * T((std::log(b) - std::log(a)) / gap);
    return slope * T(gap > 0 ? std::log1p(gap / a) / gap : 1 / a);
  }
  if (!(b > 0)) return undefined_slope(slope);
  const Float<T> low = std::sqrt(larger(a, Float<T>(0)));
  const Float<T> high = std::sqrt(b);
  return slope * T((f == Function::sqrt ? 1 : -1 / (low * high)) / (low + high));
}

/// x = `values` with the derivatives that follow from those of a's lower triangle. w ascends, and
/// `spare` is as large as x.
template <Worker W, WithDerivatives T>
KOBALT_INLINE void function_with_slopes(const W& worker, Function f, const Frame<Float<T>>& frame,
                                        Vector<Float<T>> w, Matrix<Float<T>> v,
                                        Matrix<Float<T>> values, Matrix<const T> a, Matrix<T> spare,
                                        Matrix<T> x) {
  const int n = w.size;
  const auto fill = [&](Matrix<T> to, Entries which, const auto& term, const auto& finish) {
    for_each_entry(worker, to.shape(), which, [&](int i, int j) {
      const T entry =
          finish(i, j, Thread{}.sum<T>(n, [&](int k, T& sum) { sum = sum + term(i, j, k); }));
      if (which == Entries::lower) to(j, i) = entry;
      to(i, j) = entry;
    });
    worker.sync();
  };
  const auto slope = [](int /*i*/, int /*j*/, const T& sum) { return slope_of(sum); };
  const auto value = [&](int k) { return (w[k] + frame.shift) / frame.root / frame.root; };
  fill(
      spare, Entries::all,
      [&](int i, int j, int k) { return a(larger(i, k), smaller(i, k)) * T(v(k, j)); }, slope);
  fill(
      x, Entries::lower, [&](int i, int j, int k) { return T(v(k, i)) * spare(k, j); },
      [&](int i, int j, const T& sum) {
        return times_divided_difference(sum, f, value(j), value(i));
      });
  fill(
      spare, Entries::all, [&](int i, int j, int k) { return T(v(i, k)) * x(k, j); },
      [](int /*i*/, int /*j*/, const T& sum) { return sum; });
  fill(
      x, Entries::lower, [&](int i, int j, int k) { return spare(i, k) * T(v(j, k)); },
      [&](int i, int j, const T& sum) { return T(values(i, j)) + sum; });
}

}  // namespace kobalt::impl::inline KOBALT_ABI
