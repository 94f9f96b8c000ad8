// The 1-norm of a matrix at any scale: the largest sum of moduli down a column.
// Golub and Van Loan, Matrix Computations, 4th edition, section 2.3.
// LAPACK's counterpart is lange.
#pragma once

#include "kobalt/step/scaling.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The norm of `scaling.down()` times a. `sums` has an entry a column.
template <Worker W, Number T>
KOBALT_INLINE Real<T> scaled_one_norm(const W& worker, Matrix<const T> a, const Scaling<T>& scaling,
                                      Vector<Real<T>> sums) {
  using R = Real<T>;
  worker.sync();
  worker.for_each(a.cols, [&](int j) {
    R sum(0);
    for (int i = 0; i < a.rows; ++i) {
      const T x = scaling.apply(a(i, j));
      sum = sum + (ComplexNumber<T> ? square_root(abs2(x)) : magnitude(re(x)));
    }
    sums[j] = sum;
  });
  worker.sync();
  R norm(0);
  for (int j = 0; j < a.cols; ++j) norm = larger(norm, sums[j]);
  return norm;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
