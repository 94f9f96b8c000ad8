// The core SVD, after Golub and Kahan: bidiagonalise, iterate, sort. It works in place, with one
// vector of workspace, on a scaled matrix that is at least as tall as it is wide.
// Golub and Kahan, SIAM J. Numer. Anal. 2 (1965); Golub and Reinsch, Numer. Math. 14 (1970).
// LAPACK's counterparts are gebd2, ungbr and bdsqr.
#pragma once

#include "kobalt/algorithm/bidiagonal_step.hpp"
#include "kobalt/algorithm/householder_qr.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// A = u diag(s) v^T. Storing Vh transposed, and not conjugated, makes the two sides alike: the SVD
/// of A^T is the same with u and v exchanged. An empty u or v is not computed.
template <Number T>
struct SvdFactors {
  Matrix<T> u;
  Vector<Real<T>> s;
  Matrix<T> v;
};

/// Where side 0 (left) or 1 (right) keeps its reflectors: as in QR, with tau on the diagonal.
template <Number T>
KOBALT_INLINE Matrix<T> reflectors_of(Matrix<T> a, int side) {
  return side == 0 ? a : a.transposed().from(1, 0);
}

template <Worker W, Number T>
KOBALT_INLINE void bidiagonalise(const W& worker, Matrix<T> a, const Diagonals<Real<T>>& b) {
  for (int step = 0; step < 2 * a.cols - 1; ++step) {
    const int side = step % 2;
    const int k = step / 2;
    const Matrix<T> rest = reflectors_of(a, side).from(k, k);
    eliminate_column(worker, rest, [&](const Real<T>& beta, const T& tau) {
      (side == 0 ? b.d[k] : b.e[k]) = beta;
      rest(0, 0) = tau;
    });
  }
}

/// Makes the values non-negative and descending, and the vectors follow them.
template <Worker W, Number T>
KOBALT_INLINE void order_values(const W& worker, const SvdFactors<T>& out) {
  using R = Real<T>;
  const Vector<R> s = out.s;
  worker.for_each(out.v.rows, [&](int i) {
    for (int j = 0; j < s.size; ++j) out.v(i, j) = select(s[j] < R(0), R(-1), R(1)) * out.v(i, j);
  });
  worker.sync();
  worker.for_each(s.size, [&](int i) { s[i] = magnitude(s[i]); });
  worker.sync();
  sort_descending(worker, s, out.u, out.v);
}

/// From the bidiagonal (out.s, e) to the ordered SVD. The rotations take the place of `spent`, the
/// k-column matrix whose reflectors have been expanded.
template <template <RealNumber> class Small = Negligible, Worker W, Number T>
KOBALT_INLINE Result<T> diagonalise(const W& worker, Matrix<T> spent, Vector<Real<T>> e,
                                    const SvdFactors<T>& out, const Stopping& stopping) {
  using R = Real<T>;
  const int k = out.s.size;
  const Diagonals<R> b{out.s, e};
  // Four lists of k - 1 always fit: in three rows and the last column, or the 2 x 2's four entries.
  const VectorSide<T> left{out.u, {real_parts(spent.row(0)), real_parts(spent.row(1))}};
  const VectorSide<T> right{
      out.v,
      {real_parts(spent.col(k - 1)), real_parts(k > 2 ? spent.row(2) : spent.row(1).from(1))}};
  const Result<T> outcome = implicit_qr<BidiagonalSteps>(
      worker, b, left, right, Small<R>::in(b, stopping), 0, stopping.max_steps);
  order_values(worker, out);
  return outcome;
}

/// `a` is destroyed, and `work` has a.cols >= 1 entries. `stopping.absolute` is in scaled units.
template <Worker W, Number T>
KOBALT_INLINE Result<T> bidiagonal_svd(const W& worker, Matrix<T> a, Vector<T> work,
                                       const SvdFactors<T>& out, const Stopping& stopping) {
  const Vector<Real<T>> e = real_parts(work);
  bidiagonalise(worker, a, Diagonals<Real<T>>{out.s, e});
  SvdFactors<T> held = out;
  for (int side = 0; side < 2; ++side) {
    const Matrix<T> q =
        expand_vectors(worker, reflectors_of(a, side).as_const(), side, side == 0 ? out.u : out.v);
    held = {side == 0 ? q : held.u, out.s, side == 0 ? held.v : q};
  }
  const Result<T> outcome = diagonalise(worker, a, e, held, stopping);
  restore_layout(worker, held.u, out.u);
  restore_layout(worker, held.v, out.v);
  return outcome;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
