// L D L^H of a Hermitian positive definite tridiagonal matrix, in the format of LAPACK's pttrf.
// Golub and Van Loan, Matrix Computations, 4th edition, section 4.3.
#pragma once

#include "kobalt/step/band.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// d becomes D, and e the diagonal below L's. It stops at the first pivot that is not positive, and
/// returns how many were.
template <Number D, Number T>
KOBALT_INLINE int factor_ldl(Vector<D> d, Vector<T> e) {
  if (d.size == 0) return 0;
  Real<T> pivot = re(d[0]);
  int positive = pivot > 0 ? 1 : 0;
  const auto load = [&](int i) KOBALT_BODY { return Kokkos::pair(e[i - 1], re(d[i])); };
  loads_ahead<steps_at_once<T>(4)>(1, d.size, load, [&](int i, const auto& row) KOBALT_BODY {
    if (positive < i) return;
    const T factor = row.first / pivot;
    pivot = row.second - re(product(factor, conjugate(row.first)));
    e[i - 1] = factor;
    d[i] = pivot;
    if (pivot > 0) positive = i + 1;
  });
  return positive;
}

/// One column. With `conjugated`, e has the conjugates of L's entries.
template <Number D, Number T>
KOBALT_INLINE void substitute_ldl(Vector<const D> d, Vector<const T> e, bool conjugated,
                                  Vector<T> b) {
  if (d.size == 0) return;
  const int last = d.size - 1;
  T known = b[0];
  const auto down = [&](int i) KOBALT_BODY { return Kokkos::Array<T, 3>{b[i + 1], e[i], T(d[i])}; };
  loads_ahead<steps_at_once<T>(6)>(0, last, down, [&](int i, const auto& row) KOBALT_BODY {
    b[i] = known / re(row[2]);
    known = mul_add(-conjugate_if(conjugated, row[1]), known, row[0]);
  });
  b[last] = known = known / re(d[last]);
  const auto up = [&](int t) KOBALT_BODY { return Kokkos::pair(b[last - 1 - t], e[last - 1 - t]); };
  loads_ahead<steps_at_once<T>(4)>(0, last, up, [&](int t, const auto& row) KOBALT_BODY {
    b[last - 1 - t] = known = mul_add(-conjugate_if(!conjugated, row.second), known, row.first);
  });
}

}  // namespace kobalt::impl::inline KOBALT_ABI
