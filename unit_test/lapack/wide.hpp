// References in extended precision, by methods that stay accurate on scaled matrices.
#pragma once

#include <functional>

#include "support/accuracy.hpp"

namespace test::wide {

using support::Dense;
using support::Wide;

/// A column, descending.
Dense singular_values(const Dense& a);
/// The pseudo-inverse of a matrix of full rank, times b.
Dense least_squares(const Dense& a, const Dense& b);
/// P of A = R P.
Dense stretch(const Dense& a);

/// A column of those of the pencil of a and the diagonal b, ascending.
Dense hermitian_values(const Dense& a, const Dense& b);
Dense hermitian_function(const Dense& a, const std::function<Wide(Wide)>& f);

Dense solve(const Dense& a, const Dense& b);
/// The same for a lower triangle.
Dense substitute(const Dense& a, const Dense& b);
/// A 1 x 1.
Dense determinant(const Dense& a);
/// R of A = Q R, but for the phases of its rows.
Dense triangle(const Dense& a);
/// A column, in no order.
Dense eigenvalues(const Dense& a);

}  // namespace test::wide
