// References and errors for eigenvalue problems and functions of a matrix, in extended precision.
// An error is a multiple of its promised bound, or NaN.
#pragma once

#include "support/accuracy.hpp"

namespace support {

/// The worst of |A v - w v| and of v's distance from unit length. w is a column.
Wide eigenpair_error(const Dense& a, const Dense& w, const Dense& v, ScalarKind kind);
/// The worst of A V - B V diag(w) and V^H B V - I, for whole matrices. The bounds grow with the
/// condition of B, which V shows.
Wide pencil_error(const Dense& a, const Dense& b, const Dense& w, const Dense& v, ScalarKind kind);

/// By Taylor's series, for a norm up to some hundreds.
Dense exponential(const Dense& a);
/// |x - exact|_F / |exact|_F
Wide relative_error(const Dense& x, const Dense& exact);
/// A^H A + I, rounded.
Dense definite_from(const Dense& a, ScalarKind kind);

}  // namespace support
