// The SVD of any matrix: copying, scaling and a first QR of tall input, around the core SVD.
#pragma once

#include "kobalt/algorithm/bidiagonal_svd.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The memory in which the SVD of an m x k matrix, m >= k, works.
template <Number T>
struct SvdRoom {
  Matrix<T> a;     ///< m x k: a copy of the input, or the input itself
  Vector<T> work;  ///< k
  Matrix<T> r;     ///< k x k to factor by QR first, or else empty
  Vector<T> tau;   ///< k, with r

  /// Scalars that `take` needs. Only tall matrices use r, but a query must not shrink as k grows,
  /// so the others keep the room of the widest tall one.
  KOBALT_INLINE static constexpr std::size_t size(Shape tall) {
    const int side = smaller(tall.cols, tall.rows / 2);
    return Arena<T>::matrix_size(tall.rows, tall.cols) + Arena<T>::matrix_size(side, side) +
           static_cast<std::size_t>(side) + static_cast<std::size_t>(tall.cols);
  }

  /// With `long_columns`, an a that goes through QR lies by columns, which may take more room.
  KOBALT_INLINE static SvdRoom take(Arena<T>& arena, Shape tall, bool long_columns = false) {
    const int side = tall.cols <= tall.rows / 2 ? tall.cols : 0;
    const Matrix<T> a = long_columns && side > 0 ? arena.matrix(tall.cols, tall.rows).transposed()
                                                 : arena.matrix(tall.rows, tall.cols);
    return {a, arena.vector(tall.cols), arena.matrix(side, side), arena.vector(side)};
  }
};

/// The SVD of `input`, which is at least as tall as it is wide. The caller synchronises afterwards.
template <Worker W, Number T>
KOBALT_INLINE Outcome<T> general_svd(const W& worker, Matrix<const T> input, const SvdRoom<T>& room,
                                     const SvdFactors<T>& out, Stopping stopping) {
  const int k = input.cols;
  if (k == 0) {
    set_identity(worker, out.u);
    return {Index<T>(0), Mask<T>(true), Mask<T>(true)};
  }
  const Scaling<T> scaling = copy_scaled(worker, input, room.a);
  if constexpr (Scalar<T>) stopping.absolute = scaling.tolerance(stopping.absolute);

  const bool qr_first = !room.r.empty();
  SvdFactors<T> core = out;
  if (qr_first) {
    householder_qr(worker, room.a, room.tau);
    for_each_entry(worker, room.r.shape(),
                   [&](int i, int j) { room.r(i, j) = i <= j ? room.a(i, j) : T(0); });
    set_identity(worker, out.u);
    if (!out.u.empty()) core.u = out.u.block(0, 0, k, k);
  }
  Outcome<T> outcome =
      bidiagonal_svd(worker, qr_first ? room.r : room.a, room.work, core, stopping);
  if (qr_first && !out.u.empty()) {
    multiply_by_q(worker, room.a.as_const(), room.tau, out.u, QProduct::plain);
  }
  outcome.finite = restore_scale(worker, scaling, out.s, out.u, out.v);
  return outcome;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
