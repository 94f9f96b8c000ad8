// The Cholesky factorisation A = L L^H, in its gaxpy form. It never touches the upper triangle.
// Golub and Van Loan, Matrix Computations, 4th edition, section 4.2.
// LAPACK's counterpart is potf2.
#pragma once

#include "kobalt/step/elimination.hpp"
#include "kobalt/step/pivot.hpp"
#include "kobalt/step/stopping.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Returns whether the matrix is positive definite.
template <Worker W, Number T>
KOBALT_INLINE Mask<T> factor_columns(const W& worker, Matrix<T> a) {
  Mask<T> definite(true);
  in_order(worker, a.rows, [&](int j) KOBALT_BODY {
    const Roots<Real<T>> pivot =
        cholesky_pivot(re(a(j, j)) - squared_norm(worker.inner(), a.row(j).first(j)), definite);
    worker.sync();
    gaxpy(worker, a.block(j + 1, 0, a.rows - j - 1, j + 1), a.row(j).as_const(), pivot.inverse);
    worker.once([&] { a(j, j) = T(pivot.root); });
    worker.sync();
  });
  return definite;
}

/// The columns from a failed pivot on were multiplied by zero, which leaves NaN of an overflow.
template <Worker W, Number T>
KOBALT_INLINE void clear_failed_columns(const W& worker, Matrix<T> a, const Mask<T>& definite) {
  if (all(definite)) return;
  for_each_entry(worker, a.shape(), [&](int i, int j) KOBALT_BODY {
    if (j < i) a(i, j) = select(re(a(j, j)) == Real<T>(0), T(0), a(i, j));
  });
}

/// The caller synchronises afterwards.
template <Worker W, Number T>
KOBALT_INLINE Result<T> cholesky_factor(const W& worker, Matrix<T> a) {
  const Mask<T> finite = is_finite(worker, a, Entries::lower);
  worker.sync();
  const Mask<T> definite = factor_columns(worker, a);
  clear_failed_columns(worker, a, definite);
  return direct_result<T>(finite, definite, Status::not_positive_definite);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
