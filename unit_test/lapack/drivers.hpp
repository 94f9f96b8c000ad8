// LAPACK's default drivers, in the very scalar type. What fails is NaN.
#pragma once

#include <functional>

#include "support/dense.hpp"

namespace test::lapack {

using support::Dense;
using support::ScalarKind;

struct Factors {
  Dense left;
  Dense values;  ///< a column
  Dense right;
};

/// The thin SVD, by gesdd.
Factors svd(ScalarKind kind, const Dense& a);
/// By heevd, from the lower triangle.
Factors eigh(ScalarKind kind, const Dense& a);
/// By hegvd.
Dense pencil_values(ScalarKind kind, const Dense& a, const Dense& b);
/// By geev.
Dense eigenvalues(ScalarKind kind, const Dense& a);
/// By gees.
Dense schur_values(ScalarKind kind, const Dense& a);
/// By gesv.
Dense solve(ScalarKind kind, const Dense& a, const Dense& b);
/// By posv, from the lower triangle.
Dense definite_solve(ScalarKind kind, const Dense& a, const Dense& b);
/// By trtrs, for a lower triangle.
Dense triangular_solve(ScalarKind kind, const Dense& a, const Dense& b);
/// By gbsv, with so many diagonals on each side of the main one.
Dense band_solve(ScalarKind kind, const Dense& a, int width, const Dense& b);
/// The product of getrf's pivots, as a 1 x 1.
Dense determinant(ScalarKind kind, const Dense& a);
/// By gecon, as a 1 x 1.
Dense rcond(ScalarKind kind, const Dense& a);
/// The factors as geqrf leaves them.
Dense qr(ScalarKind kind, const Dense& a);
/// By gtsv, for one column.
Dense tridiagonal_solve(ScalarKind kind, const Dense& a, const Dense& b);
/// By gelsd, with an rcond of epsilon.
Dense least_squares(ScalarKind kind, const Dense& a, const Dense& b);

/// left diag(f(values)) right
Dense recombined(const Factors& factors, const std::function<double(double)>& f);

}  // namespace test::lapack
