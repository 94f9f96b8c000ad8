// Sparse matrices whose diagonal leads, as that of a stiffness or of a network of reactions does.
// Their zeros hide their units, so a search for pivots is easily misled, and then costs the small
// entries of the inverse their digits. Elimination without exchanges takes no notice of units, and
// nor do the tests here. Higham, Accuracy and Stability of Numerical Algorithms, 2nd edition,
// sections 9.5 and 9.8.
// LAPACK has no counterpart.
#pragma once

#include "kobalt/step/grading.hpp"
#include "kobalt/step/pivot.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Whether a matrix is `wanted`, and `test(i)` holds for 0 <= i < n.
template <Number T, Worker W, class Test>
KOBALT_INLINE Mask<T> holds_for_each(const W& worker, int n, Mask<T> wanted, const Test& test) {
  if constexpr (Sequential<W>) {
    in_order(worker, n, [&](int i) KOBALT_BODY {
      if (any(wanted)) wanted = wanted && test(i);
    });
    return wanted;
  } else {
    if (!any_at_work(worker, wanted)) return false;
    return field_range<T>(worker, n, [&](int i) KOBALT_BODY { return test(i) ? 0 : 1; }).most ==
               0 &&
           wanted;
  }
}

/// Whether half of each row is zero.
template <Worker W, Number T>
KOBALT_INLINE Mask<T> is_sparse(const W& worker, Matrix<const T> a) {
  using I = Index<T>;
  return holds_for_each<T>(worker, a.rows, Mask<T>(true), [&](int i) KOBALT_BODY {
    I zeros(0);
    in_order(worker, a.cols,
             [&](int j) KOBALT_BODY { zeros = zeros + select(is_zero(T(a(i, j))), I(2), I(0)); });
    return !(zeros < I(a.cols));
  });
}

/// The workers that look for such matrices: all but a thread whose matrix is in its registers.
template <class W>
concept SeeksLeadingDiagonal = bound_of<W> == 0;

/// Whether a is `wanted` and sparse, and has each |a_ij a_ji| below |a_ii a_jj|.
template <Worker W, Number T>
KOBALT_INLINE Mask<T> has_leading_diagonal(const W& worker, Matrix<const T> a,
                                           const Mask<T>& wanted) {
  if (KOBALT_LIKELY(!any_at_work(worker, wanted))) return wanted;
  const Mask<T> sparse = is_sparse(worker, a);
  const Mask<T> leads = holds_for_each<T>(worker, a.rows, wanted && sparse, [&](int i) KOBALT_BODY {
    Mask<T> in_row(true);
    for (int j = 0; j < i; ++j) {
      in_row = in_row && pivot_size(a(i, j)) * pivot_size(a(j, i)) <
                             pivot_size(a(i, i)) * pivot_size(a(j, j));
    }
    return in_row;
  });
  worker.sync();
  return leads;
}

/// Whether the diagonal of |L| |U| is within a factor of 4 of that of L U. That of a definite
/// matrix or an M-matrix equals it, and that of a dominant one is within a factor of 3.
template <Worker W, Number T>
KOBALT_INLINE Mask<T> has_steady_diagonal(const W& worker, Matrix<const T> lu,
                                          const Mask<T>& wanted) {
  return holds_for_each<T>(worker, lu.rows, wanted, [&](int k) KOBALT_BODY {
    T entry = lu(k, k);
    Real<T> sizes = pivot_size(entry);
    for (int j = 0; j < k; ++j) {
      const T term = product(lu(k, j), lu(j, k));
      entry = entry + term;
      sizes = sizes + pivot_size(term);
    }
    return sizes < Real<T>(4) * pivot_size(entry);
  });
}

}  // namespace kobalt::impl::inline KOBALT_ABI
