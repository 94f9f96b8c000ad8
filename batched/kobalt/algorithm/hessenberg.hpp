// A = Q H Q^H, with H zero below its first subdiagonal.
// Golub and Van Loan, Matrix Computations, 4th edition, section 7.4.
// LAPACK's counterparts are gehd2 and unghr.
#pragma once

#include "kobalt/algorithm/householder_qr.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// A scaled a, which is not empty, becomes H, with the reflectors below it. `tau` has n entries.
template <Worker W, Number T>
KOBALT_INLINE void reflect_to_hessenberg(const W& worker, Matrix<T> a, Vector<T> tau) {
  const int n = a.rows;
  const Matrix<T> reflectors = a.from(1, 0);
  for (int k = 0; k + 1 < n; ++k) {
    const Vector<T> column = reflectors.col(k).from(k);
    const T own = reduce_column(worker, column, KeepStep<T>{&column[0], &tau[k]});
    reflect_both_sides(worker, column.from(1), own, a.from(k + 1, k + 1), a.from(0, k + 1));
  }
}

/// The same with zeros below H. An empty q is not computed.
template <Worker W, Number T>
KOBALT_INLINE void hessenberg(const W& worker, Matrix<T> a, Vector<T> tau, Matrix<T> q) {
  const int n = a.rows;
  reflect_to_hessenberg(worker, a, tau);
  if (!q.empty()) expand_q(worker, a.from(1, 0).as_const(), tau.first(n - 1).as_const(), q, 1);
  worker.for_each(n, [&](int j) {
    for (int i = j + 2; i < n; ++i) a(i, j) = T(0);
  });
  worker.sync();
}

}  // namespace kobalt::impl::inline KOBALT_ABI
