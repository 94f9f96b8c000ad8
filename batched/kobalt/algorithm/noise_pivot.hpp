// Whether a matrix is singular to working precision, from its LU.
//
// The factors are exact for A + E, with |E| about epsilon |L| |U|. Let x and y be the null vectors
// that the leading block would have if its last pivot were zero, each ending in 1. To first order E
// moves that pivot by y^T E x, so it is noise if it is below epsilon |y|^T |L| |U| |x|. No scaling
// of rows or columns changes that ratio.
// Higham, Accuracy and Stability of Numerical Algorithms, 2nd edition, sections 9.3 and 9.11.
#pragma once

#include "kobalt/step/elimination.hpp"
#include "kobalt/step/pivot.hpp"
#include "kobalt/step/row_scaling.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Entry j of the null vector of a unit upper triangle's first k + 1 columns replaces t(j, k),
/// below which the later ones stand. Returns entry j of |t| times its moduli.
template <KernelScalar T>
KOBALT_INLINE Real<T> extend_null_vector(Matrix<T> t, int j, int k) {
  T sum = t(j, k);
  Real<T> sizes = pivot_size(sum);
  KOBALT_NO_UNROLL
  for (int m = j + 1; m < k; ++m) {
    const T term = product(t(j, m), t(m, k));
    sum = sum + term;
    sizes = sizes + pivot_size(term);
  }
  t(j, k) = -sum;
  return sizes + pivot_size(sum);
}

/// For factors with no zero pivot, which it destroys.
template <KernelScalar T>
KOBALT_RARE bool has_noise_pivot(Matrix<T> lu) {
  using R = Real<T>;
  constexpr int bias = Format<Float<T>>::bias;
  // Each column of U is measured by its pivot. The search starts at the first that is small there.
  int first = lu.rows;
  KOBALT_NO_UNROLL
  for (int k = lu.rows - 1; k > 0; --k) {
    const Divisor<T> divide(lu(k, k));
    KOBALT_NO_UNROLL
    for (int j = 0; j < k; ++j) {
      lu(j, k) = divide(lu(j, k));
      if (exponent_field(lu(j, k)) >= bias + suspect_bits<T> / 2) first = k;
    }
  }
  KOBALT_NO_UNROLL
  for (int k = lu.rows - 1; k >= first; --k) {
    R reach(1);
    KOBALT_NO_UNROLL
    for (int j = k - 1; j >= 0; --j) {
      const R right = extend_null_vector(lu, j, k);
      const R left = extend_null_vector(lu.transposed(), j, k);
      if (left > R(0)) reach = mul_add(left, right, reach);
    }
    if (reach > R(1 / epsilon<T>)) return true;
  }
  return false;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
