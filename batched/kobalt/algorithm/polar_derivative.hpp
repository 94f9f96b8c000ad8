// The polar decomposition of a matrix that carries derivatives, from the SVD of its values. The
// derivative of an iteration would be zero wherever it has nothing to do, as at the identity.
//
// With G = dA V and M = U^T G, the derivative of R is (U W + (G - U M) S^-1) V^T, where W has the
// entries (M_ij - M_ji) / (s_i + s_j). For a square A, the second term is zero.
// Kenney and Laub, SIAM J. Sci. Stat. Comput. 12 (1991).
// LAPACK has no counterpart.
#pragma once

#include "kobalt/algorithm/from_svd.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The sum of `term(t)` for t below n.
template <class T, class Term>
KOBALT_INLINE T sum_of(int n, const Term& term) {
  return Thread{}.sum<T>(n, [&](int t, T& sum) { sum = sum + term(t); });
}

/// For an a that is at least as tall as it is wide. g has its shape, and m is square.
template <Worker W, WithDerivatives T>
KOBALT_INLINE void polar_factor_with_slopes(const W& worker, const ThinSvd<Float<T>>& svd,
                                            Matrix<const T> a, Matrix<T> r, Matrix<T> g,
                                            Matrix<T> m) {
  const int k = a.cols;
  const auto over = [](const T& x, Float<T> by) {
    return by == 0 ? undefined_slope(x) : x / T(by);
  };
  for_each_entry(worker, g.shape(), [&](int i, int t) {
    g(i, t) = slope_of(sum_of<T>(k, [&](int j) { return T(svd.vh(t, j)) * a(i, j); }));
  });
  worker.sync();
  for_each_entry(worker, m.shape(), [&](int s, int t) {
    m(s, t) = sum_of<T>(a.rows, [&](int i) { return T(svd.u(i, s)) * g(i, t); });
  });
  worker.sync();
  for_each_entry(worker, g.shape(), [&](int i, int t) {
    const T turn = sum_of<T>(k, [&](int s) {
      return s == t ? T(0) : T(svd.u(i, s)) * over(m(s, t) - m(t, s), svd.s[s] + svd.s[t]);
    });
    const auto tilt = [&] {
      return over(g(i, t) - sum_of<T>(k, [&](int s) { return T(svd.u(i, s)) * m(s, t); }),
                  svd.s[t]);
    };
    g(i, t) = T(svd.u(i, t)) + turn + (a.rows > k ? tilt() : T(0));
  });
  worker.sync();
  for_each_entry(worker, r.shape(), [&](int i, int j) {
    r(i, j) = sum_of<T>(k, [&](int t) { return T(svd.vh(t, j)) * g(i, t); });
  });
  worker.sync();
}

/// `g` is max(m, n) x min(m, n), and `m` has the smaller size.
template <Worker W, WithDerivatives T>
KOBALT_INLINE Result<> polar_with_slopes(const W& worker, ThinSvd<Float<T>> svd, Matrix<const T> a,
                                         Matrix<T> r, Matrix<T> p, Side side, Matrix<T> g,
                                         Matrix<T> m) {
  const bool wide = a.rows < a.cols;
  if (wide) svd = {svd.vh.transposed(), svd.s, svd.u.transposed(), svd.outcome};
  polar_factor_with_slopes(worker, svd, wide ? a.transposed() : a, wide ? r.transposed() : r, g, m);
  if (side == Side::left) {
    a = a.transposed();
    r = r.transposed();
  }
  for_each_entry(worker, p.shape(), Entries::lower, [&](int i, int j) {
    const T mean =
        T(0.5) * sum_of<T>(a.rows, [&](int t) { return r(t, i) * a(t, j) + r(t, j) * a(t, i); });
    p(i, j) = mean;
    p(j, i) = mean;
  });
  return conclude(worker, svd.outcome, r, p);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
