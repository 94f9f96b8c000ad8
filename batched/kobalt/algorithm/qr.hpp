// QR at any scale, and products with its Q from either side.
// Golub and Van Loan, Matrix Computations, 4th edition, section 5.2.
// LAPACK's counterparts are geqr2, ung2r and unm2r.
#pragma once

#include "kobalt/algorithm/householder_qr.hpp"
#include "kobalt/step/scaling.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// QR in place. Scaling a column scales only its column of R, so each gets its own factor, and is
/// as accurate as if the others were of its size. `factors` has an entry a column.
template <Worker W, Number T>
KOBALT_INLINE void scaled_qr(const W& worker, Matrix<T> a, Vector<T> tau, Vector<Real<T>> factors) {
  for_each_column(worker, a.shape(), [&](const auto& inner, int j) {
    const Real<T> up = scale_if_extreme(inner, a.col(j));
    inner.for_each(1, [&](int) { factors[j] = up; });
  });
  worker.sync();
  householder_qr(worker, a, tau);
  for_each_column(worker, a.shape(), [&](const auto& inner, int j) {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the loop may write its place
    const Real<T> up = factors[j];
    if (all(up == Real<T>(1))) return;
    inner.for_each(smaller(j + 1, a.rows), [&](int i) { a(i, j) = up * a(i, j); });
  });
  worker.sync();
}

/// `c` is already transposed if the product is from the right.
template <Worker W, Number T, class Taus>
KOBALT_INLINE void product_with_q(const W& worker, Matrix<const T> qr, const Taus& tau, Matrix<T> c,
                                  QSide side) {
  const auto conjugate_c = [&] {
    if (!ComplexNumber<T> || !side.from_right) return;
    for_each_entry(worker, c.shape(), [&](int i, int j) { c(i, j) = conjugate(c(i, j)); });
    worker.sync();
  };
  if (side.how == QProduct::formed) set_identity(worker, c);
  conjugate_c();
  multiply_by_q(worker, qr, tau, c, side.how);
  conjugate_c();
}

}  // namespace kobalt::impl::inline KOBALT_ABI
