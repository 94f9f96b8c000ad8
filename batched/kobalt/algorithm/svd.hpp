// The SVD of any matrix: copying, scaling and a first QR of tall input, around the core SVD.
// The QR first is from Chan, ACM Trans. Math. Software 8 (1982).
// LAPACK's counterpart is gesvd.
#pragma once

#include "kobalt/algorithm/bidiagonal_svd.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Whether the SVD of a tall matrix is best found from that of its R.
KOBALT_INLINE constexpr bool gains_from_qr(Shape tall) { return tall.cols <= tall.rows / 2; }

/// The memory in which the SVD of an m x k matrix, m >= k, works.
template <Number T>
struct SvdWorkspace {
  Matrix<T> a;    ///< m x k: a copy of the input, or the input itself
  Vector<T> e;    ///< k, for the superdiagonal
  Matrix<T> r;    ///< k x k to factor by QR first, or else empty
  Vector<T> tau;  ///< k, with r

  /// Its scalars. Only tall matrices use r, but a query must not shrink as k grows,
  /// so the others keep the size of the widest tall one.
  KOBALT_INLINE static constexpr std::size_t size(Shape tall) {
    const int side = smaller(tall.cols, tall.rows / 2);
    return Arena<T>::matrix_size(tall.rows, tall.cols) + Arena<T>::matrix_size(side, side) +
           static_cast<std::size_t>(side) + static_cast<std::size_t>(tall.cols);
  }

  /// The rest of it, around an `a` that has its place.
  KOBALT_INLINE static SvdWorkspace around(Matrix<T> a, Arena<T>& arena) {
    const int side = gains_from_qr(a.shape()) ? a.cols : 0;
    return {a, arena.vector(a.cols), arena.matrix(side, side), arena.vector(side)};
  }
};

/// The SVD of `input`, which is at least as tall as it is wide. The caller synchronises afterwards.
template <Worker W, Number T>
KOBALT_INLINE Result<T> general_svd(const W& worker, Matrix<const T> input,
                                    const SvdWorkspace<T>& work, const SvdFactors<T>& out,
                                    Stopping stopping) {
  const int k = input.cols;
  if (k == 0) {
    set_identity(worker, out.u);
    return {Index<T>(0), Mask<T>(true), Mask<T>(true)};
  }
  const Scaling<T> scaling = copy_scaled(worker, input, work.a);
  if constexpr (!Packed<T>) stopping.absolute = scaling.tolerance(stopping.absolute);

  const bool qr_first = !work.r.empty();
  SvdFactors<T> core = out;
  if (qr_first) {
    householder_qr(worker, work.a, work.tau);
    for_each_entry(worker, work.r.shape(),
                   [&](int i, int j) { work.r(i, j) = i <= j ? work.a(i, j) : T(0); });
    set_identity(worker, out.u);
    if (!out.u.empty()) core.u = out.u.block(0, 0, k, k);
  }
  Result<T> outcome = bidiagonal_svd(worker, qr_first ? work.r : work.a, work.e, core, stopping);
  if (qr_first && !out.u.empty()) {
    multiply_by_q(worker, work.a.as_const(), work.tau, out.u, QProduct::plain);
  }
  outcome.finite = restore_scale(worker, scaling, out.s, out.u, out.v);
  return outcome;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
