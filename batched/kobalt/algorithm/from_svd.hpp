// The pseudo-inverse, the polar decomposition and the proper SVD, from a thin SVD that they may
// destroy. Penrose, Proc. Cambridge Philos. Soc. 51 (1955); Higham, SIAM J. Sci. Stat. Comput. 7
// (1986).
// LAPACK has no counterpart.
#pragma once

#include "kobalt/algorithm/orientation.hpp"
#include "kobalt/step/column_scaling.hpp"
#include "kobalt/step/grading.hpp"
#include "kobalt/step/product.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <KernelScalar T>
struct ThinSvd {
  Matrix<T> u;
  Vector<Real<T>> s;
  Matrix<T> vh;
  Result<T> outcome;
};

/// Turns the outputs into NaN unless the SVD and they themselves are finite.
template <Worker W, KernelScalar T>
KOBALT_INLINE Result<T> conclude(const W& worker, Result<T> outcome, Matrix<T> x, Matrix<T> y) {
  worker.sync();
  const Mask<T> x_finite = is_finite(worker, x);
  const Mask<T> y_finite = is_finite(worker, y);
  worker.sync();
  outcome.finite = outcome.finite && x_finite && y_finite;
  if (!all(outcome.finite)) {
    fill_nan_if(worker, !outcome.finite, x);
    fill_nan_if(worker, !outcome.finite, y);
  }
  return outcome;
}

/// What a value is measured by, as a share of the largest, where the SVD is accurate column by
/// column: the length of its right vector v, with each entry weighted by the size of its column. A
/// column that is within epsilon of the largest is noise, and has the full weight.
template <Worker W, KernelScalar T>
KOBALT_INLINE Real<T> column_share(const W& worker, Matrix<const T> a, Vector<T> v,
                                   const Real<T>& largest) {
  using R = Real<T>;
  const R root = square_root(R(static_cast<Float<T>>(a.rows)));
  return square_root(sum_for_all<R>(worker, a.cols, [&](int j, R& sum) {
    const R size = R(2) * root * (Scaling<T>(largest_field_in(a.col(j))).up() / largest);
    sum = add_abs2(T(select(size > R(epsilon<T>) && size < R(1), size, R(1)) * v[j]), sum);
  }));
}

/// Whether |A| |X| |A| |X| has no row sum above `most`. `tall` and `flat` are workspace, with an
/// entry for each row of a and of x.
template <Worker W, KernelScalar T>
KOBALT_INLINE Mask<T> is_tame_product(const W& worker, Matrix<const T> a, Matrix<const T> x,
                                      const Real<T>& most, Vector<T> tall, Vector<T> flat) {
  using R = Real<T>;
  worker.for_each(tall.size, [&](int i) { tall[i] = T(1); });
  KOBALT_NO_UNROLL
  for (int turn = 0; turn < 4; ++turn) {
    const Matrix<const T> factor = turn % 2 == 0 ? x : a;
    const Vector<T> from = turn % 2 == 0 ? tall : flat;
    const Vector<T> to = turn % 2 == 0 ? flat : tall;
    worker.sync();
    worker.for_each(to.size, [&](int i) {
      R sum(0);
      for (int j = 0; j < from.size; ++j)
        sum = mul_add(pivot_size(factor(i, j)), re<T>(from[j]), sum);
      to[i] = T(sum);
    });
  }
  worker.sync();
  const R above = sum_for_all<R>(worker, tall.size, [&](int i, R& sum) {
    sum = sum + select(re<T>(tall[i]) < most, R(0), R(1));
  });
  worker.sync();
  return above == R(0);
}

/// c = I - a b.
template <Worker W, KernelScalar T>
KOBALT_INLINE void identity_minus(const W& worker, Matrix<T> a, Matrix<const T> b, Matrix<T> c) {
  for_each_entry(worker, c.shape(), [&](int i, int j) {
    T rest(i == j ? 1 : 0);
    for (int t = 0; t < b.rows; ++t) rest = mul_add(T(-a(i, t)), b(t, j), rest);
    c(i, j) = rest;
  });
}

/// An SVD leaves each entry of X an error relative to the largest. One step of Newton's iteration,
/// X + (I - X A) X, brings that down to epsilon |X| |A| |X|, entry by entry. It is taken only where
/// that adds no more to the residual I - A X than the SVD left there, which is the `condition`
/// number times epsilon. Söderström and Stewart, SIAM J. Numer. Anal. 11 (1974).
///
/// The matrices that are `wanted` have full rank. `u` and `vh` are workspace, with the shapes of
/// its thin factors.
template <Worker W, KernelScalar T>
KOBALT_INLINE void refine_pseudo_inverse(const W& worker, Matrix<const T> a, Matrix<T> x,
                                         Matrix<T> u, Matrix<T> vh, const Real<T>& condition,
                                         Mask<T> wanted) {
  const bool wide = a.rows < a.cols;
  const Matrix<T> residual = wide ? u : vh;
  const Matrix<T> step = wide ? vh : u.transposed();
  const Real<T> most = Real<T>(4 * static_cast<Float<T>>(residual.rows)) * condition;
  KOBALT_NO_UNROLL
  for (int side = wide ? 1 : 0; side < (a.rows > a.cols ? 1 : 2); ++side) {
    const Matrix<const T> tall = side == 0 ? a : a.transposed();
    const Matrix<T> flat = side == 0 ? x : x.transposed();
    const Mask<T> tame = wanted && is_tame_product(worker, tall, flat.as_const(), most, step.row(0),
                                                   residual.row(0));
    if (!any(tame)) continue;
    identity_minus(worker, flat, tall, residual);
    worker.sync();
    multiply(worker, T(1), residual, flat, T(0), step);
    for_each_entry(worker, flat.shape(), [&](int i, int j) {
      flat(i, j) = select(tame, T(flat(i, j) + step(i, j)), T(flat(i, j)));
    });
    wanted = wanted && !tame;
    if (!any(wanted)) return;
  }
}

/// The number of singular values that count. With the default cutoff, a small one of a graded
/// matrix does too, if it stands above the rounding of the rows or columns that it came from.
template <Worker W, KernelScalar T>
KOBALT_INLINE Index<T> numerical_rank(const W& worker, const ThinSvd<T>& svd, Matrix<const T> a,
                                      const RankOptions& options) {
  using R = Real<T>;
  using I = Index<T>;
  const R rcond(static_cast<Float<T>>(rcond_for<T>(options, a.shape())));
  I rank(0);
  for (int k = 0; k < svd.s.size; ++k)
    rank = select(rank == I(k) && svd.s[k] > rcond * svd.s[0], I(k + 1), rank);
  const Mask<T> deficient = rank > I(0) && rank < I(svd.s.size);
  if (options.rcond >= 0 || options.scale_columns || !any(deficient)) return rank;
  const Mask<T> graded = deficient && is_graded(worker, a.rows < a.cols ? a.transposed() : a);
  for (int k = 1; k < svd.s.size; ++k) {
    const Mask<T> next = graded && rank == I(k);
    if (!any(next)) continue;
    const R share = smaller(column_share(worker, a, svd.vh.row(k), svd.s[0]),
                            column_share(worker, a.transposed(), svd.u.col(k), svd.s[0]));
    rank = select(next && svd.s[k] > rcond * share * svd.s[0], I(k + 1), rank);
  }
  return rank;
}

/// c is the product of the conjugates of a and b.
template <Worker W, KernelScalar T>
KOBALT_INLINE void multiply_conjugates(const W& worker, Matrix<T> a, Matrix<T> b, Matrix<T> c) {
  Product<T, true, true>{a.as_const(), b.as_const(), c, {Lane<T>(1), Lane<T>(0)}}
      .template run<0, 0>(worker);
}

/// x must not be a. With `scale_columns`, the SVD is that of a with its columns so scaled.
template <Worker W, KernelScalar T>
KOBALT_FLATTEN Result<T> pinv_from(const W& worker, const ThinSvd<T>& svd, Matrix<const T> a,
                                   Matrix<T> x, const RankOptions& options) {
  using R = Real<T>;
  const Index<T> own_rank = numerical_rank(worker, svd, a, options);
  const int rank = highest(own_rank);
  worker.sync();
  const Matrix<T> u = svd.u.block(0, 0, svd.u.rows, rank);
  // Past its own rank, a pack's lane has zeros in both factors.
  const auto counted = [&](int k, const T& entry) KOBALT_BODY {
    return select(Mask<T>(!Packed<T>) || Index<T>(k) < own_rank, entry, T(0));
  };
  worker.for_each(rank, [&](int j) {
    const Divisor<T> divide(T(svd.s[j]));
    for (int i = 0; i < u.rows; ++i) u(i, j) = counted(j, divide(u(i, j)));
  });
  worker.for_each(options.scale_columns ? a.cols : 0, [&](int j) {
    const Real<T> root = unit_length_root(a.col(j));
    for (int i = 0; i < rank; ++i) svd.vh(i, j) = counted(i, root * (root * svd.vh(i, j)));
  });
  worker.sync();
  const Matrix<T> v = svd.vh.block(0, 0, rank, svd.vh.cols).transposed();
  multiply_conjugates(worker, v, u.transposed(), x);
  if (rank > 1 && rank == svd.s.size && !options.scale_columns) {
    const R condition = svd.s[0] / svd.s[rank - 1];
    // Beyond that, or with columns of any size, X A might overflow.
    const Mask<T> wanted =
        own_rank == Index<T>(rank) && condition > R(256) && condition < R(1 / abs2(epsilon<T>));
    if (any(wanted)) {
      worker.sync();
      refine_pseudo_inverse(worker, a, x, svd.u, svd.vh, condition, wanted);
    }
  }
  return conclude(worker, {svd.outcome.sweeps, svd.outcome.succeeded, svd.outcome.finite, own_rank},
                  x, Matrix<T>{});
}

/// Makes U Vh a rotation, by the sign of the last value. `spare` is as large as either.
template <Worker W, RealNumber T>
KOBALT_INLINE void make_product_proper(const W& worker, const ThinSvd<T>& svd, Matrix<T> spare) {
  Mask<T> negative(false);
  KOBALT_NO_UNROLL
  for (int side = 0; side < 2; ++side)
    negative =
        differ(negative, is_reflection(worker, (side == 0 ? svd.u : svd.vh).as_const(), spare));
  if (!any(negative)) return;
  negate_last_column_if(worker, negative, svd.u);
  negate_last_column_if(worker, negative, as_column(svd.s).transposed());
  worker.sync();
}

/// Copies the SVD of a square matrix to `out`, whose u and vh are rotations or not wanted.
template <Worker W, RealNumber T>
KOBALT_FLATTEN void proper_from(const W& worker, const ThinSvd<T>& svd, const ThinSvd<T>& out) {
  copy_matrix(worker, svd.u.as_const(), out.u);
  copy_matrix(worker, as_column(svd.s).as_const(), as_column(out.s));
  copy_matrix(worker, svd.vh.as_const(), out.vh);
  worker.sync();
  const Mask<T> in_u = is_reflection(worker, svd.u.as_const(), svd.u);
  const Mask<T> in_vh = is_reflection(worker, svd.vh.as_const(), svd.vh);
  negate_last_column_if(worker, in_u, out.u);
  negate_last_column_if(worker, in_vh, out.vh.transposed());
  negate_last_column_if(worker, differ(in_u, in_vh), as_column(out.s).transposed());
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
KOBALT_FLATTEN Result<T> polar_from(const W& worker, const ThinSvd<T>& svd, Matrix<T> r,
                                    Matrix<T> p, const PolarOptions& options) {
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
