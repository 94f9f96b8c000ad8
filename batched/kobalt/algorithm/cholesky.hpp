// The Cholesky factorisation A = L L^H, in its gaxpy form. It never touches the upper triangle.
// Golub and Van Loan, Matrix Computations, 4th edition, section 4.2.
#pragma once

#include "kobalt/step/elimination.hpp"
#include "kobalt/step/pivot.hpp"
#include "kobalt/step/stopping.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Returns whether the matrix is positive definite.
template <Worker W, Number T>
KOBALT_INLINE Mask<T> factor_columns(const W& worker, Matrix<T> a) {
  Mask<T> definite(true);
  in_order(worker, a.rows, [&](int j) {
    const Roots<Real<T>> pivot =
        cholesky_pivot(re(a(j, j)) - squared_norm(worker.inner(), a.row(j).first(j)), definite);
    worker.sync();
    gaxpy(worker, a.block(j + 1, 0, a.rows - j - 1, j + 1), a.row(j).as_const(), pivot.inverse);
    worker.once([&] { a(j, j) = T(pivot.root); });
    worker.sync();
  });
  return definite;
}

template <Worker W, Number T>
KOBALT_INLINE Outcome<T> cholesky_factor(const W& worker, Matrix<T> a) {
  const Mask<T> finite = is_finite(worker, a, Entries::lower);
  worker.sync();
  return direct_outcome<T>(finite, factor_columns(worker, a), Status::not_positive_definite);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
