// Cholesky's factorisation of a band matrix, in its gaxpy form and the format of LAPACK's pbtrf.
// Golub and Van Loan, Matrix Computations, 4th edition, section 4.3.
#pragma once

#include "kobalt/step/band.hpp"
#include "kobalt/step/pivot.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The columns from `first` to `last` - 1 of an `unbanded` lower triangle. From the first pivot on
/// that is not positive, they become zero, and `definite` false.
template <Worker W, Number T>
KOBALT_INLINE void factor_band_columns(const W& worker, Matrix<T> a, int width, int first, int last,
                                       Mask<T>& definite) {
  if constexpr (TakesBlocks<W>) {
    if (try_wide_band_cholesky(worker, a, width, definite)) return;
  }
  for (int j = first; j < last; ++j) {
    Real<T> squares(0);
    for (int k = larger(j - width, 0); k < j; ++k) squares = add_abs2<T>(a(j, k), squares);
    const Roots<Real<T>> pivot = cholesky_pivot<Real<T>>(re<T>(a(j, j)) - squares, definite);
    worker.sync();
    worker.for_each(smaller(width, a.rows - 1 - j), [&](int t) KOBALT_BODY {
      const int i = j + 1 + t;
      T sum = a(i, j);
      for (int k = larger(i - width, 0); k < j; ++k)
        sum = mul_add(-conjugate<T>(a(j, k)), a(i, k), sum);
      a(i, j) = select(definite, T(pivot.inverse * sum), T(0));
    });
    worker.once([&] { a(j, j) = T(pivot.root); });
    worker.sync();
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
