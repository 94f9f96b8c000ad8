// Sparse matrices whose diagonal leads, as that of a stiffness or of a network of reactions does.
// Their zeros hide their units, so a search for pivots is easily misled, and then costs the small
// entries of the inverse their digits. Elimination without exchanges takes no notice of units, and
// nor do the tests here. Higham, Accuracy and Stability of Numerical Algorithms, 2nd edition,
// sections 9.5 and 9.8.
#pragma once

#include "kobalt/step/grading.hpp"
#include "kobalt/step/pivot.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Whether half of each row is zero.
template <Worker W, Number T>
KOBALT_INLINE Mask<T> is_sparse(const W& worker, Matrix<const T> a) {
  using I = Index<T>;
  const auto is_dense = [&](int i) KOBALT_BODY {
    I zeros(0);
    in_order(worker, a.cols,
             [&](int j) KOBALT_BODY { zeros = zeros + select(is_zero(T(a(i, j))), I(2), I(0)); });
    return select(zeros < I(a.cols), I(1), I(0));
  };
  if constexpr (Sequential<W>) {
    if (a.rows > 0 && all(is_dense(0) > I(0))) return Mask<T>(false);
  }
  return field_range<T>(worker, a.rows, is_dense).most == I(0);
}

/// The workers that look for such matrices: one thread, on a matrix in memory.
template <class W>
concept SeeksLeadingDiagonal = Sequential<W> && bound_of<W> == 0;

/// Whether a is `wanted` and sparse, and has each |a_ij a_ji| below |a_ii a_jj|.
template <Number T>
KOBALT_INLINE Mask<T> has_leading_diagonal(Matrix<const T> a, const Mask<T>& wanted) {
  if (KOBALT_LIKELY(!any(wanted))) return wanted;
  const Mask<T> sparse = is_sparse(Thread{}, a);
  Mask<T> leads = wanted && sparse;
  for (int i = 1; i < a.rows && any(leads); ++i) {
    for (int j = 0; j < i; ++j) {
      leads = leads &&
              pivot_size(a(i, j)) * pivot_size(a(j, i)) < pivot_size(a(i, i)) * pivot_size(a(j, j));
    }
  }
  return leads;
}

/// Whether the diagonal of |L| |U| is within a factor of 4 of that of L U. That of a definite
/// matrix or an M-matrix equals it, and that of a dominant one is within a factor of 3.
template <Number T>
KOBALT_INLINE Mask<T> has_steady_diagonal(Matrix<const T> lu, const Mask<T>& wanted) {
  Mask<T> steady = wanted;
  for (int k = 1; k < lu.rows && any(steady); ++k) {
    T entry = lu(k, k);
    Real<T> sizes = pivot_size(entry);
    for (int j = 0; j < k; ++j) {
      const T term = product(lu(k, j), lu(j, k));
      entry = entry + term;
      sizes = sizes + pivot_size(term);
    }
    steady = steady && sizes < Real<T>(4) * pivot_size(entry);
  }
  return steady;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
