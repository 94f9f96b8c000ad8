#include "cell.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "support/accuracy.hpp"

namespace perf::survey {
namespace {

using enum Routine;

constexpr std::array all_subjects{
    Subject{gemm, "gemm", Form::any, true},
    Subject{lu, "lu", Form::square},
    Subject{lu_solve, "lu_solve", Form::factors, true},
    Subject{solve, "solve", Form::square, true},
    Subject{inverse, "inverse", Form::square},
    Subject{slogdet, "slogdet", Form::square},
    Subject{rcond, "rcond", Form::square},
    Subject{cholesky, "cholesky", Form::definite},
    Subject{cholesky_solve, "cholesky_solve", Form::factors, true},
    Subject{trsm, "trsm", Form::factors, true},
    Subject{trsm_right, "trsm_right", Form::factors, true},
    Subject{qr, "qr", Form::any},
    Subject{qr_pivoted, "qr_pivoted", Form::any},
    Subject{form_q, "form_q", Form::reflectors},
    Subject{apply_q, "apply_q", Form::reflectors, true},
    Subject{lstsq, "lstsq", Form::tall, true},
    Subject{svd, "svd", Form::any},
    Subject{svd_values, "svd_values", Form::any},
    Subject{pinv, "pinv", Form::any},
    Subject{polar, "polar", Form::tall},
    Subject{eigh, "eigh", Form::hermitian},
    Subject{eigh_values, "eigh_values", Form::hermitian},
    Subject{eigh_generalized, "eigh_generalized", Form::hermitian},
    Subject{sqrt, "sqrt", Form::definite},
    Subject{eig, "eig", Form::similar},
    Subject{schur, "schur", Form::similar},
    Subject{expm, "expm", Form::similar},
    Subject{band_lu, "band_lu", Form::band},
    Subject{band_lu_solve, "band_lu_solve", Form::band, true},
    Subject{band_cholesky, "band_cholesky", Form::lower_band},
    Subject{band_cholesky_solve, "band_cholesky_solve", Form::lower_band, true},
    Subject{tridiagonal_solve, "tridiagonal_solve", Form::tridiagonal, true}};

/// Units that span a quarter of the type's digits, if they are mixed.
std::vector<double> draw_units(const Cell& c, support::Sampler& sampler, int n) {
  std::vector<double> units(n, 1);
  for (double& unit : units) {
    if (c.mixed_units) unit = std::pow(limits_of(c.kind).epsilon, sampler.uniform() / 8);
  }
  return units;
}

Dense dominant(Dense a) {
  for (support::Complex& x : a.entries) x /= a.rows;
  for (int i = 0; i < a.rows; ++i) a(i, i) = 2 + a(i, i).real();
  return a;
}

Dense draw_dense(const Cell& c, support::Sampler& sampler) {
  Dense a = sampler.random(c.m, c.n);
  if (c.form == Form::definite || c.form == Form::factors) a = dominant(a);
  const bool is_hermitian = c.form == Form::hermitian || c.form == Form::definite;
  if (is_hermitian) a = support::hermitian(a);
  if (c.form == Form::reflectors) return a;
  const std::vector<double> down = draw_units(c, sampler, c.m);
  const std::vector<double> across = is_hermitian ? down : draw_units(c, sampler, c.n);
  const bool similar = c.form == Form::similar || c.form == Form::factors;
  const double size = c.routine == expm ? 4 / std::sqrt(c.n) : 1;
  for (int i = 0; i < c.m; ++i) {
    for (int j = 0; j < c.n; ++j) a(i, j) *= size * down[i] * (similar ? 1 / down[j] : across[j]);
  }
  return a;
}

/// In LAPACK's storage. All but what is yet to be pivoted has a dominant diagonal.
Dense draw_band(const Cell& c, support::Sampler& sampler) {
  const int middle = c.form == Form::band ? 2 * c.n : (c.form == Form::lower_band ? 0 : 1);
  Dense ab = sampler.random(middle + c.n + 1, c.m);
  const std::vector<double> units = draw_units(c, sampler, c.m);
  const bool pivots = c.routine == band_lu || c.routine == tridiagonal_solve;
  for (int t = 0; t < ab.rows; ++t) {
    for (int j = 0; j < c.m; ++j) {
      const int i = j + t - middle;
      if (!pivots) ab(t, j) = i == j ? 3 + ab(t, j).real() : ab(t, j) / (2.0 * c.n);
      const bool inside = i >= 0 && i < c.m && (c.routine != band_lu || t >= c.n);
      ab(t, j) *= inside ? units[i] * (c.routine == band_lu_solve ? 1 / units[j] : units[j]) : 0;
    }
  }
  return ab;
}

/// Step k exchanges its row with one of the next `reach`.
Dense draw_pivots(support::Sampler& sampler, int n, int reach) {
  Dense pivots(n, 1);
  for (int k = 0; k < n; ++k) pivots(k, 0) = k + sampler.below(std::min(reach + 1, n - k));
  return pivots;
}

Dense taus_of(const Dense& reflectors) {
  Dense tau(reflectors.cols, 1);
  for (int j = 0; j < tau.rows; ++j) {
    double squares = 1;
    for (int i = j + 1; i < reflectors.rows; ++i) squares += std::norm(reflectors(i, j));
    tau(j, 0) = 2 / squares;
  }
  return tau;
}

}  // namespace

std::span<const Subject> subjects() { return all_subjects; }

std::string name_of(const Cell& c) {
  std::ostringstream name;
  name << c.name << ' ' << support::name_of(c.kind) << ' ' << c.m << 'x' << c.n;
  if (c.has_sides) name << " sides " << c.sides;
  name << (c.layout_left ? " left" : " right") << (c.mixed_units ? " mixed" : " plain") << " count "
       << c.count;
  return name.str();
}

Operands draw_operands(const Cell& c, support::Sampler& sampler) {
  const int m = c.m;
  const int n = c.n;
  const int k = std::min(m, n);
  Operands o;
  o.a = rounded(c.is_banded() ? draw_band(c, sampler) : draw_dense(c, sampler), c.kind);
  if (c.has_sides) o.b = sampler.random(c.routine == gemm ? n : m, c.sides);
  if (c.form == Form::reflectors) o.y = rounded(taus_of(o.a), c.kind);
  switch (c.routine) {
    case gemm:
    case solve:
    case tridiagonal_solve:
      o.x = Dense(m, c.sides);
      break;
    case lu:
    case band_lu:
      o.pivots = Dense(m, 1);
      break;
    case lu_solve:
    case band_lu_solve:
      o.pivots = draw_pivots(sampler, m, n);
      break;
    case slogdet:
      o.x = o.w = Dense(1, 1);
      break;
    case rcond:
      o.w = Dense(1, 1);
      break;
    case trsm_right:
      o.b = transposed(o.b);
      break;
    case qr_pivoted:
      o.pivots = Dense(n, 1);
      [[fallthrough]];
    case qr:
      o.y = Dense(k, 1);
      break;
    case lstsq:
      o.x = Dense(n, c.sides);
      break;
    case svd:
      o.x = Dense(m, k), o.y = Dense(k, n);
      [[fallthrough]];
    case svd_values:
    case eigh_values:
      o.w = Dense(k, 1);
      break;
    case pinv:
      o.x = Dense(n, m);
      break;
    case eigh_generalized:
      o.b = rounded(support::hermitian(dominant(sampler.random(n, n))), c.kind);
      [[fallthrough]];
    case eigh:
      o.x = Dense(n, n), o.w = Dense(n, 1);
      break;
    case eig:
      o.values = Dense(n, 1), o.vectors = Dense(n, n);
      break;
    case polar:
    case schur:
      o.y = Dense(n, n);
      [[fallthrough]];
    case inverse:
    case form_q:
    case sqrt:
    case expm:
      o.x = Dense(m, n);
      break;
    default:
      break;
  }
  return o;
}

}  // namespace perf::survey
