// The pseudo-inverse, the polar decomposition and the proper SVD, from a thin SVD that they may
// destroy. Penrose, Proc. Cambridge Philos. Soc. 51 (1955); Higham, SIAM J. Sci. Stat. Comput. 7
// (1986).
#pragma once

#include "kobalt/algorithm/orientation.hpp"
#include "kobalt/step/column_scaling.hpp"
#include "kobalt/step/product.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <KernelScalar T>
struct ThinSvd {
  Matrix<T> u;
  Vector<Real<T>> s;
  Matrix<T> vh;
  Report outcome;
};

/// Turns the outputs into NaN unless the SVD and they themselves are finite.
template <Worker W, KernelScalar T>
KOBALT_INLINE Report conclude(const W& worker, Report outcome, Matrix<T> x, Matrix<T> y) {
  worker.sync();
  const bool x_finite = is_finite(worker, x);
  const bool y_finite = is_finite(worker, y);
  worker.sync();
  outcome.finite = outcome.finite && x_finite && y_finite;
  if (!outcome.finite) {
    fill_nan_if(worker, true, x);
    fill_nan_if(worker, true, y);
  }
  return outcome;
}

/// With `scale_columns`, the SVD is that of a with its columns so scaled.
template <Worker W, KernelScalar T>
KOBALT_FLATTEN Report pinv_from(const W& worker, const ThinSvd<T>& svd, Matrix<const T> a,
                                Matrix<T> x, const RankOptions& options) {
  const Real<T> rcond(static_cast<Float<T>>(rcond_for<T>(options, x.shape())));
  int rank = 0;
  while (rank < svd.s.size && svd.s[rank] > rcond * svd.s[0]) ++rank;
  const Matrix<T> u = svd.u.block(0, 0, svd.u.rows, rank);
  worker.for_each(rank, [&](int j) {
    const Divisor<T> divide(T(svd.s[j]));
    for (int i = 0; i < u.rows; ++i) u(i, j) = divide(u(i, j));
  });
  worker.for_each(options.scale_columns ? a.cols : 0, [&](int j) {
    const Real<T> root = unit_length_root(a.col(j));
    for (int i = 0; i < rank; ++i) svd.vh(i, j) = root * (root * svd.vh(i, j));
  });
  worker.sync();
  const Matrix<T> v = svd.vh.block(0, 0, rank, svd.vh.cols).transposed();
  Product<T, true, true>{v.as_const(), u.transposed().as_const(), x, {T(1), T(0)}}
      .template run<0, 0>(worker);
  return conclude(worker, {svd.outcome.sweeps, svd.outcome.converged, svd.outcome.finite, rank}, x,
                  Matrix<T>{});
}

/// Makes U Vh a rotation, by the sign of the last value. `spare` is as large as either.
template <Worker W, RealNumber T>
KOBALT_INLINE void make_product_proper(const W& worker, const ThinSvd<T>& svd, Matrix<T> spare) {
  bool negative = false;
  KOBALT_NO_UNROLL
  for (int side = 0; side < 2; ++side)
    negative = negative != is_reflection(worker, (side == 0 ? svd.u : svd.vh).as_const(), spare);
  if (!negative) return;
  negate_last_column(worker, svd.u);
  negate_last_column(worker, as_column(svd.s).transposed());
  worker.sync();
}

/// Copies the SVD of a square matrix to `out`, whose u and vh are rotations or not wanted.
template <Worker W, RealNumber T>
KOBALT_FLATTEN void proper_from(const W& worker, const ThinSvd<T>& svd, const ThinSvd<T>& out) {
  copy_matrix(worker, svd.u.as_const(), out.u);
  copy_matrix(worker, as_column(svd.s).as_const(), as_column(out.s));
  copy_matrix(worker, svd.vh.as_const(), out.vh);
  worker.sync();
  const bool in_u = is_reflection(worker, svd.u.as_const(), svd.u);
  const bool in_vh = is_reflection(worker, svd.vh.as_const(), svd.vh);
  if (in_u) negate_last_column(worker, out.u);
  if (in_vh) negate_last_column(worker, out.vh.transposed());
  if (in_u != in_vh) negate_last_column(worker, as_column(out.s).transposed());
}

/// p = v^H diag(s) v, exactly Hermitian.
template <Worker W, KernelScalar T>
KOBALT_INLINE void weighted_square(const W& worker, Matrix<T> v, Vector<Real<T>> s, Matrix<T> p) {
  for_each_entry(worker, p.shape(), Entries::lower, [&](int i, int j) {
    T sum(0);
    for (int t = 0; t < s.size; ++t) sum = mul_add(conjugate(v(t, i)), s[t] * v(t, j), sum);
    p(j, i) = conjugate(sum);
    p(i, j) = i == j ? T(re(sum)) : sum;
  });
}

template <Worker W, KernelScalar T>
KOBALT_FLATTEN Report polar_from(const W& worker, const ThinSvd<T>& svd, Matrix<T> r, Matrix<T> p,
                                 const PolarOptions& options) {
  if constexpr (RealNumber<T>) {
    if (options.proper) make_product_proper(worker, svd, p);
  }
  multiply(worker, T(1), svd.u, svd.vh, T(0), r);
  // On the left, P's transpose is made of U's transpose as it is made of Vh on the right.
  const bool left = options.side == Side::left;
  weighted_square(worker, left ? svd.u.transposed() : svd.vh, svd.s, left ? p.transposed() : p);
  return conclude(worker, svd.outcome, r, p);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
