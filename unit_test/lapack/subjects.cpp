#include "lapack/subjects.hpp"

#include <algorithm>

#include "banded/run.hpp"
#include "functions/run.hpp"
#include "lapack/drivers.hpp"
#include "lapack/wide.hpp"
#include "qr/run.hpp"
#include "solvers/run.hpp"
#include "support/lapack.hpp"
#include "svd/run.hpp"

namespace test {
namespace {

using kobalt::Status;
using support::Wide;
using Ours = decltype(Subject::ours);

Dense or_nan(const Dense& x, const kobalt::Info& info) {
  return info.status == Status::success ? x : Dense(x.rows, x.cols, NAN);
}

template <class Result>
Matrices each_of(const std::vector<Result>& results, Dense Result::* part) {
  Matrices all;
  for (const Result& result : results) all.push_back(or_nan(result.*part, result.info));
  return all;
}

Ours by_solver(const SolverCall& call, Dense SolverResult::* part = &SolverResult::x) {
  return [=](const Config& config, const Matrices& a, const Matrices& b) {
    const bool has_b = call.routine == Routine::solve || call.routine == Routine::lstsq;
    return each_of(run_solver(config, {a, has_b ? b : Matrices{}, {}}, call), part);
  };
}

Ours by_function(const functions::Call& call, Dense functions::Result::* part) {
  return [=](const Config& config, const Matrices& a, const Matrices& b) {
    const bool has_b = call.method == functions::Method::generalized;
    return each_of(functions::run(config, call, a, has_b ? b : Matrices{}), part);
  };
}

Ours by_svd(const SvdCall& call) {
  return [=](const Config& config, const Matrices& a, const Matrices& /*b*/) {
    return each_of(run_svd(config, a, call), &SvdResult::s);
  };
}

Matrices by_schur(const Config& config, const Matrices& a, const Matrices& /*b*/) {
  Matrices all;
  for (const Dense& t :
       each_of(functions::run(config, {functions::Method::schur}, a), &functions::Result::x)) {
    Dense& w = all.emplace_back(t.rows, 1);
    for (int i = 0; i < t.rows; ++i) w(i, 0) = t(i, i);
    for (int i = 1; i < t.rows; ++i) {
      const Complex height = std::sqrt(t(i, i - 1)) * std::sqrt(t(i - 1, i));
      w(i - 1, 0) += height;
      w(i, 0) -= height;
    }
  }
  return all;
}

Ours by_banded(banded::Method method) {
  return [=](const Config& config, const Matrices& a, const Matrices& b) {
    const int width = method == banded::Method::tridiagonal ? 1 : band_width(a.at(0).rows);
    banded::Bands bands;
    for (const Dense& each : a) bands.push_back(support::band_of(each, width, width));
    banded::Results results = banded::run(config, method, bands, b);
    for (std::size_t i = 0; i < a.size(); ++i) results.x[i] = or_nan(results.x[i], results.info[i]);
    return results.x;
  };
}

/// One routine factors, and the other solves with its factors.
Ours by_factors(Routine factor, Routine substitute) {
  return [=](const Config& config, const Matrices& a, const Matrices& b) {
    SolverInputs inputs{{}, b, {}};
    for (const SolverResult& factors : run_solver(config, {a, {}, {}}, {factor})) {
      inputs.a.push_back(or_nan(factors.a, factors.info));
      if (factor == Routine::lu) inputs.pivots.push_back(factors.pivots);
    }
    return each_of(run_solver(config, inputs, {substitute, 1}), &SolverResult::x);
  };
}

Matrices by_trsm(const Config& config, const Matrices& a, const Matrices& b) {
  Matrices all = each_of(run_solver(config, {a, b, {}}, {Routine::trsm, 1}), &SolverResult::x);
  for (Dense& x : all) {
    for (Complex& entry : x.entries) entry /= trsm_alpha;
  }
  return all;
}

/// The moduli of the diagonal, which for R are unique.
Dense diagonal_sizes(const Dense& r) {
  Dense sizes(r.cols, 1);
  for (int k = 0; k < r.cols; ++k) sizes(k, 0) = std::abs(r(k, k));
  return sizes;
}

Matrices by_qr(const Config& config, const Matrices& a, const Matrices& /*b*/) {
  Matrices all = each_of(run_qr(config, a, {}), &QrResult::qr);
  std::ranges::transform(all, all.begin(), diagonal_sizes);
  return all;
}

Dense exact_rcond(const Dense& a, const Dense& /*b*/) {
  return {1, 1, 1 / one_norm(a) / one_norm(wide::solve(a, support::identity(a.rows)))};
}

std::vector<Config> every_level() {
  std::vector<Config> all = configs(own_levels);
  std::ranges::copy(static_configs(), std::back_inserter(all));
  return all;
}

std::vector<Config> with_functors() {
  std::vector<Config> all = every_level();
  std::ranges::copy(configs(functor_levels), std::back_inserter(all));
  return all;
}

std::vector<Config> whole_levels() {
  return configs({Level::batch, Level::host_batch, Level::serial, Level::team});
}

Dense values_by_gesdd(ScalarKind kind, const Dense& a, const Dense& /*b*/) {
  return lapack::svd(kind, a).values;
}
Dense exact_singular_values(const Dense& a, const Dense& /*b*/) { return wide::singular_values(a); }

Dense values_by_heevd(ScalarKind kind, const Dense& a, const Dense& /*b*/) {
  return lapack::eigh(kind, a).values;
}
Dense exact_hermitian_values(const Dense& a, const Dense& /*b*/) {
  return wide::hermitian_values(a, support::identity(a.rows));
}
Dense exact_eigenvalues(const Dense& a, const Dense& /*b*/) { return wide::eigenvalues(a); }

Subject function_subject(const char* name, kobalt::Function f, Wide (*of)(Wide)) {
  return {name,
          Inputs::definite,
          [=](const Dense& a, const Dense&) { return wide::hermitian_function(a, of); },
          [=](ScalarKind kind, const Dense& a, const Dense&) {
            return lapack::recombined(lapack::eigh(kind, a),
                                      [&](double w) { return static_cast<double>(of(w)); });
          },
          by_function({functions::Method::function, true, f}, &functions::Result::x),
          functions::all_configs};
}

/// Whether such inputs have entry (i, j) of n x n.
bool has_entry(Inputs inputs, int n, int i, int j) {
  if (inputs == Inputs::lower_triangular) return j <= i;
  if (inputs == Inputs::tridiagonal) return std::abs(i - j) <= 1;
  const bool is_band = inputs == Inputs::band || inputs == Inputs::definite_band;
  return !is_band || std::abs(i - j) <= band_width(n);
}

}  // namespace

Dense draw_for(Inputs inputs, support::Family family, support::Sampler& sampler,
               kobalt::Shape shape) {
  Dense a = inputs >= Inputs::hermitian
                ? draw_hermitian(family, sampler, shape.rows, inputs != Inputs::hermitian)
                : draw(family, sampler, shape.rows, shape.cols);
  for (int t = 0; t < a.rows * a.cols; ++t) {
    if (!has_entry(inputs, a.rows, t / a.cols, t % a.cols)) a.entries[t] = 0;
  }
  return a;
}

Dense second_operand(Inputs inputs, const Dense& a, bool in_units, support::Sampler& sampler) {
  Dense b = sampler.random(a.rows, inputs == Inputs::pencil ? a.rows : 1);
  for (int t = 0; t < b.rows * b.cols; ++t) {
    const int row = t / b.cols;
    if (inputs == Inputs::pencil) {
      b.entries[t] = row == t % b.cols ? 2 + b.entries[t].real() : 0;
    } else if (in_units) {
      b.entries[t] *= std::abs(a(row, row % a.cols)) + std::abs(a(row, sampler.below(a.cols)));
    }
  }
  return rounded(b, sampler.kind());
}

const std::vector<Subject>& subjects() {
  using enum Routine;
  using functions::Method;
  using support::identity;
  static const std::vector<Subject> all{
      {"svd", Inputs::any_shape, exact_singular_values, values_by_gesdd, by_svd({}), with_functors},
      {"svd_values", Inputs::any_shape, exact_singular_values, values_by_gesdd,
       by_svd({.u = Factor::none, .vh = Factor::none, .overwrite = true}), every_level},
      {"svd_graded", Inputs::any_shape, exact_singular_values, values_by_gesdd,
       by_svd({.graded = true}), whole_levels},
      {"eigh", Inputs::hermitian, exact_hermitian_values, values_by_heevd,
       by_solver({eigh}, &SolverResult::w), every_level},
      {"eigh_values", Inputs::definite, exact_hermitian_values, values_by_heevd,
       by_solver({eigh_values}, &SolverResult::w), every_level},
      {"eigh_generalized", Inputs::pencil, wide::hermitian_values, lapack::pencil_values,
       by_function({Method::generalized}, &functions::Result::w), functions::all_configs},
      function_subject("inverse_sqrt", kobalt::Function::inverse_sqrt,
                       [](Wide w) { return 1 / std::sqrt(w); }),
      function_subject("log", kobalt::Function::log, [](Wide w) { return std::log(w); }),
      {"eig", Inputs::square, exact_eigenvalues,
       [](ScalarKind kind, const Dense& a, const Dense&) { return lapack::eigenvalues(kind, a); },
       by_function({Method::eig}, &functions::Result::w), functions::all_configs, true},
      {"schur", Inputs::square, exact_eigenvalues,
       [](ScalarKind kind, const Dense& a, const Dense&) { return lapack::schur_values(kind, a); },
       by_schur, functions::all_configs, true, true},
      {"solve", Inputs::square, wide::solve, lapack::solve, by_solver({solve, 1}), every_level},
      {"solve_in_place", Inputs::square, wide::solve, lapack::solve,
       by_solver({solve, 1, true, true}), every_level},
      {"inverse", Inputs::square,
       [](const Dense& a, const Dense&) { return wide::solve(a, identity(a.rows)); },
       [](ScalarKind kind, const Dense& a, const Dense&) {
         return lapack::solve(kind, a, identity(a.rows));
       },
       by_solver({inverse}), every_level},
      {"tridiagonal_solve", Inputs::tridiagonal, wide::solve, lapack::tridiagonal_solve,
       by_banded(banded::Method::tridiagonal), whole_levels},
      {"determinant", Inputs::square,
       [](const Dense& a, const Dense&) { return wide::determinant(a); },
       [](ScalarKind kind, const Dense& a, const Dense&) { return lapack::determinant(kind, a); },
       by_solver({determinant}), every_level},
      {"rcond", Inputs::square, exact_rcond,
       [](ScalarKind kind, const Dense& a, const Dense&) { return lapack::rcond(kind, a); },
       by_solver({rcond}, &SolverResult::w), every_level},
      {"lu_solve", Inputs::square, wide::solve, lapack::solve, by_factors(lu, lu_solve),
       every_level},
      {"cholesky_solve", Inputs::definite, wide::solve, lapack::definite_solve,
       by_factors(cholesky, cholesky_solve), every_level},
      {"trsm", Inputs::lower_triangular, wide::substitute, lapack::triangular_solve, by_trsm,
       every_level},
      {"band_lu_solve", Inputs::band, wide::solve,
       [](ScalarKind kind, const Dense& a, const Dense& b) {
         return lapack::band_solve(kind, a, band_width(a.rows), b);
       },
       by_banded(banded::Method::lu), whole_levels},
      {"band_cholesky_solve", Inputs::definite_band, wide::solve, lapack::definite_solve,
       by_banded(banded::Method::cholesky), whole_levels},
      {"qr", Inputs::tall,
       [](const Dense& a, const Dense&) { return diagonal_sizes(wide::triangle(a)); },
       [](ScalarKind kind, const Dense& a, const Dense&) {
         return diagonal_sizes(lapack::qr(kind, a));
       },
       by_qr, every_level},
      {"lstsq", Inputs::any_shape, wide::least_squares, lapack::least_squares,
       by_solver({lstsq, 1}), every_level},
      {"pinv", Inputs::any_shape,
       [](const Dense& a, const Dense&) { return wide::least_squares(a, identity(a.rows)); },
       [](ScalarKind kind, const Dense& a, const Dense&) {
         const lapack::Factors svd = lapack::svd(kind, a);
         const double least =
             std::max(a.rows, a.cols) * limits_of(kind).epsilon * svd.values(0, 0).real();
         return adjoint(lapack::recombined(svd, [&](double s) { return s > least ? 1 / s : 0; }));
       },
       by_solver({pinv}), every_level},
      {"polar", Inputs::tall, [](const Dense& a, const Dense&) { return wide::stretch(a); },
       [](ScalarKind kind, const Dense& a, const Dense&) {
         const lapack::Factors svd = lapack::svd(kind, a);
         return lapack::recombined({adjoint(svd.right), svd.values, svd.right}, std::identity{});
       },
       by_solver({polar}, &SolverResult::p), every_level}};
  return all;
}

const Subject& subject_named(std::string_view name) {
  const auto found = std::ranges::find(subjects(), name, &Subject::name);
  return subjects().at(found - subjects().begin());
}

std::vector<double> relative_errors(const Subject& subject, const Dense& found,
                                    const Dense& exact) {
  std::vector<double> errors(static_cast<std::size_t>(exact.rows) * exact.cols, INFINITY);
  for (std::size_t t = 0; t < errors.size(); ++t) {
    const std::size_t end = subject.unordered ? found.entries.size() : t + 1;
    for (std::size_t u = subject.unordered ? 0 : t; u < end; ++u)
      errors[t] = std::fmin(
          errors[t], std::abs(found.entries[u] - exact.entries[t]) / std::abs(exact.entries[t]));
  }
  return errors;
}

}  // namespace test
