// Measures of error, in extended precision and range. Each is NaN if any entry that it reads is.
#pragma once

#include "support/dense.hpp"

// Under relaxed constexpr, nvcc takes any lambda for device code, and warns of a long double in it.
#ifdef __NVCC__
#pragma nv_diag_suppress 20208
#endif

namespace support {

using Wide = long double;

/// The bounds that every routine promises for the matrix `a`.
struct Bounds {
  Wide e;  ///< 10 max(m, n) epsilon: for entries of Q^H Q - I
  Wide d;  ///< e |A|_F + m n denorm_min: for residuals and singular values
};
Bounds bounds_for(const Dense& a, ScalarKind kind);

/// The larger of the two, or NaN if either is.
Wide worse(Wide a, Wide b);
Wide frobenius_norm(const Dense& a);
/// The largest modulus of an entry of a - b.
Wide largest_difference(const Dense& a, const Dense& b);
/// |a - left diag(weights) right|_F, over as many terms as there are weights (a column).
Wide residual(const Dense& a, const Dense& left, const Dense& weights, const Dense& right);
/// The largest modulus of an entry of q^H q - I.
Wide orthogonality_error(const Dense& q);
Dense product(const Dense& a, const Dense& b);

}  // namespace support
