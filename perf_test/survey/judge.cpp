// The check of an answer, whether Kobalt's or a peer's.
#include <numeric>

#include "cell.hpp"
#include "support/lapack.hpp"

namespace perf::survey {
namespace {

using enum Routine;
using support::Complex;
using support::Wide;
using support::worse;

Dense operator*(const Dense& a, const Dense& b) { return support::product(a, b); }

Dense operator-(Dense a, const Dense& b) {
  std::ranges::transform(a.entries, b.entries, a.entries.begin(), std::minus());
  return a;
}

Wide norm(const Dense& a) { return frobenius_norm(a); }

Dense probe(int n) { return support::Sampler(ScalarKind::float64, 1).random(n, 1); }

/// diag(d) v.
Dense weighted(const Dense& d, Dense v) {
  std::ranges::transform(v.entries, d.entries, v.entries.begin(), std::multiplies());
  return v;
}

Complex& pivot_row(Dense& v, const Dense& pivots, int k) {
  return v.entries.at(static_cast<std::size_t>(pivots(k, 0).real()));
}

/// A v, for the A whose factors are in getrf's format.
Dense times_lu(const Dense& factors, const Dense& pivots, const Dense& v) {
  const auto [l, u] = lu_factors(factors);
  Dense sum = l * (u * v);
  for (int k = pivots.rows - 1; k >= 0; --k) std::swap(sum(k, 0), pivot_row(sum, pivots, k));
  return sum;
}

/// The matrix of band storage whose row `middle` is the diagonal.
Dense unbanded(const Dense& ab, int middle) {
  Dense a(ab.cols, ab.cols);
  for (int j = 0; j < a.cols; ++j) {
    for (int i = std::max(j - middle, 0); i < std::min(a.rows, j + ab.rows - middle); ++i)
      a(i, j) = ab(middle + i - j, j);
  }
  return a;
}

/// The same for gbtrf's format, in which no exchange reaches the earlier columns of L.
Dense times_band_lu(const Dense& factors, const Dense& pivots, const Dense& v) {
  Dense sum = upper_triangle(factors) * v;
  for (int k = pivots.rows - 1; k >= 0; --k) {
    for (int i = k + 1; i < sum.rows; ++i) sum(i, 0) += factors(i, k) * sum(k, 0);
    std::swap(sum(k, 0), pivot_row(sum, pivots, k));
  }
  return sum;
}

/// Q v, for reflectors in geqrf's format, and a v that zeros extend.
Dense times_q(const Dense& reflectors, const Dense& tau, Dense v) {
  v.entries.resize(v.rows = reflectors.rows);
  for (int k = tau.rows - 1; k >= 0; --k) {
    Complex sum = v(k, 0);
    for (int i = k + 1; i < v.rows; ++i) sum += std::conj(reflectors(i, k)) * v(i, 0);
    v(k, 0) -= tau(k, 0) * sum;
    for (int i = k + 1; i < v.rows; ++i) v(i, 0) -= tau(k, 0) * sum * reflectors(i, k);
  }
  return v;
}

/// By Taylor's series, in steps that are short for the spectrum of the cells' matrices.
Dense times_exp(const Dense& a, Dense v) {
  constexpr int steps = 4;
  for (int step = 0; step < steps; ++step) {
    Dense term = v;
    for (int k = 1; k < 28; ++k) {
      term = a * term;
      for (int i = 0; i < v.rows; ++i) v(i, 0) += term(i, 0) /= k * steps;
    }
  }
  return v;
}

Wide log_modulus_of_determinant(const Dense& a) {
  const Dense factors = support::lapack_lu(a).first;
  Wide sum = 0;
  for (int k = 0; k < a.rows; ++k) sum += std::log(std::abs(factors(k, k)));
  return sum;
}

Dense matrix_of(const Cell& c, const Dense& stored) {
  if (!c.is_banded()) return stored;
  return unbanded(stored, c.form == Form::band ? 2 * c.n : (c.form == Form::lower_band ? 0 : 1));
}

}  // namespace

double error_of(const Cell& c, const Operands& given, const Operands& found) {
  const Dense a = matrix_of(c, given.a);
  const Dense& x = found.x;
  const Dense v = probe(a.cols);
  const Dense s = probe(c.sides);
  const support::Bounds bounds = bounds_for(a, c.kind);
  const Wide e = bounds.e;
  const Wide d = bounds.d;
  const auto factored = [&](const Dense& product) { return norm(a * v - product) / d; };
  const auto unitary = [&](const Dense& q) {
    return norm(adjoint(q) * (q * probe(q.cols)) - probe(q.cols)) / e / std::sqrt(q.cols);
  };
  // `product` is A X s, where `factors` is the size of A's factors beside that of the operand.
  const auto solved = [&](const Dense& product, const Dense& solution, Wide factors = 1) {
    return norm(given.b * s - product) / d / norm(solution) / factors;
  };
  switch (c.routine) {
    case gemm:
      return norm(x * s - a * (given.b * s)) / d / norm(given.b);
    case lu:
      return factored(times_lu(found.a, found.pivots, v));
    case lu_solve:
      return solved(times_lu(a, given.pivots, found.b * s), found.b, norm(a));
    case solve:
    case tridiagonal_solve:
      return solved(a * (x * s), x);
    case inverse:  // LAPACK's has a small residual on the one side, and Kobalt's on the other.
      return std::min(norm(a * (x * v) - v), norm(x * (a * v) - v)) / d / norm(x);
    case slogdet:
      return std::abs(found.w(0, 0).real() - log_modulus_of_determinant(a)) / e *
             support::lapack_rcond(a);
    case rcond:
      return std::abs(found.w(0, 0).real() - support::lapack_rcond(a)) / e;
    case cholesky:
    case band_cholesky: {
      const Dense l = lower_triangle(matrix_of(c, found.a));
      return norm(support::hermitian(a) * v - l * (adjoint(l) * v)) / d;
    }
    case cholesky_solve:
    case band_cholesky_solve: {
      const Dense l = lower_triangle(a);
      return solved(l * (adjoint(l) * (found.b * s)), found.b, norm(l));
    }
    case trsm:
      return solved(lower_triangle(a) * (found.b * s), found.b);
    case trsm_right:
      return norm(given.b * v - found.b * (upper_triangle(a) * v)) / d / norm(found.b);
    case qr:
      return factored(times_q(found.a, found.y, upper_triangle(found.a) * v));
    case qr_pivoted:
      return norm(with_columns(a, found.pivots) * v -
                  times_q(found.a, found.y, upper_triangle(found.a) * v)) /
             d;
    case form_q:
      return norm(x * v - times_q(a, given.y, v)) / e / norm(x);
    case apply_q:
      return norm(found.b * s - times_q(a, given.y, given.b * s)) / e / norm(given.b);
    case lstsq:
      return norm(adjoint(a) * (a * (x * s) - given.b * s)) / d /
             (norm(a) * norm(x) + norm(given.b));
    case svd:
      return worse(factored(x * weighted(found.w, found.y * v)),
                   worse(unitary(x), unitary(adjoint(found.y))));
    case svd_values:
      return largest_difference(found.w, support::lapack_singular_values(a)) / d;
    case pinv:
      return factored(a * (x * (a * v))) / norm(a) / norm(x);
    case polar:
      return worse(factored(x * (found.y * v)), unitary(x));
    case eigh:
      return worse(factored(x * weighted(found.w, adjoint(x) * v)), unitary(x));
    case eigh_values:
      return largest_difference(found.w, support::lapack_eigenvalues(a)) / d;
    case eigh_generalized:
      return factored(given.b * (x * weighted(found.w, adjoint(x) * (given.b * v))));
    case sqrt:
      return factored(x * (x * v));
    case eig:
      return norm(a * (found.vectors * v) - found.vectors * weighted(found.values, v)) / d /
             std::sqrt(c.n);
    case schur:
      return worse(factored(found.y * (x * (adjoint(found.y) * v))), unitary(found.y));
    case expm:
      return norm(x * v - times_exp(a, v)) / e / norm(x) / std::max<Wide>(norm(a) / c.n, 1);
    case band_lu:
      return factored(times_band_lu(matrix_of(c, found.a), found.pivots, v));
    case band_lu_solve:
      return solved(times_band_lu(a, given.pivots, found.b * s), found.b, norm(a));
  }
  return NAN;
}

}  // namespace perf::survey
