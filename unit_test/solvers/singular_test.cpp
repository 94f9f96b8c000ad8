// What `solve` and `inverse` call singular, and what they must not.
#include <kobalt/summary.hpp>

#include "harness/cases.hpp"
#include "harness/verdict.hpp"
#include "solvers/run.hpp"
#include "support/samples.hpp"

namespace test {
namespace {

using enum Routine;
using kobalt::Status;
using support::Sampler;
using SolverSingular = WithConfig;

/// Each way to call them. With `as_vectors` or `aliased`, a kernel loses an input as it goes.
constexpr std::array<SolverCall, 6> forms{{{solve, 1},
                                           {solve, 1, true, true},
                                           {solve, 9},
                                           {solve, 3, false, true},
                                           {inverse},
                                           {inverse, 0, false, true}}};

/// B is all ones.
SolverResults run_on_ones(const Config& config, const Matrices& a, const SolverCall& call) {
  const Matrices b(call.routine == solve ? a.size() : 0, Dense(a.at(0).rows, call.nrhs, 1));
  return run_solver(config, {a, b, {}}, call);
}

/// A static variant has one size.
std::vector<int> sizes(const Config& config, std::vector<int> all) {
  return config.side > 0 ? std::vector{config.side} : std::move(all);
}

/// A graph's Laplacian, a product of thin factors, or a matrix with one dependent row or column.
Dense singular_integers(Sampler& sampler, bool complex, int n, int turn) {
  const auto integers = [&](int rows, int cols, int most) {
    Dense a(rows, cols);
    for (Complex& x : a.entries)
      x = Complex(sampler.below(2 * most + 1) - most,
                  complex ? sampler.below(2 * most + 1) - most : 0);
    return a;
  };
  Dense a(n, n);
  if (turn % 5 == 0) {
    for (int t = 0; t < 2 * n; ++t) {
      const int i = t % n;
      const int j = t < n ? (i + 1) % n : sampler.below(n);
      const double weight = 1 + sampler.below(9);
      a(i, i) += weight, a(j, j) += weight, a(i, j) -= weight, a(j, i) -= weight;
    }
    return a;
  }
  if (turn % 5 < 3) {
    const int rank = turn % 5 == 1 ? n - 1 : 1 + sampler.below(n - 1);
    const Dense left = integers(n, rank, 7);
    return support::product(left, integers(rank, n, 7));
  }
  Dense mix = support::identity(n);
  const int dependent = sampler.below(n);
  for (int j = 0; j < n; ++j) mix(dependent, j) = j == dependent ? 0 : sampler.below(7) - 3;
  a = support::product(mix, integers(n, n, 9));
  return turn % 5 == 3 ? a : transposed(a);
}

TEST_P(SolverSingular, MatricesFromBugReportsAre) {
  if (GetParam().side > 0) GTEST_SKIP() << "they have sizes of their own";
  Dense laplacian(7, 7, -1);
  for (int i = 0; i < 7; ++i) laplacian(i, i) = 6;
  // From NumPy's issues 24684, 10471, 8769, 27554 and 17335.
  for (const Dense& a : {dense({{2, 4}, {3, 6}}), dense({{3, 2, 1}, {2, 2, 0}, {1, 0, 1}}),
                         dense({{1, 2, 1}, {-2, -3, 1}, {3, 5, 0}}),
                         dense({{5, 5, 6}, {7, 7, 5}, {4, 4, 8}}), laplacian}) {
    for (const SolverCall& call : forms) {
      for (const SolverResult& result : run_on_ones(GetParam(), {a, transposed(a)}, call))
        EXPECT_TRUE(result.info.status == Status::singular && all_nan(result.x)) << a.rows;
    }
  }
}

TEST_P(SolverSingular, IntegerMatricesThatAreExactlySoAre) {
  int all = 0;
  int missed = 0;
  int turn = 0;
  for (const int n : sizes(GetParam(), {2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 48, 64})) {
    Sampler sampler(GetParam().kind, n);
    Matrices a(GetParam().is_batch() ? 4000 / n : (n < 16 ? 15 : 3));
    for (Dense& each : a) each = singular_integers(sampler, is_complex(GetParam().kind), n, ++all);
    ++turn;
    for (const SolverResult& result :
         run_on_ones(GetParam().varied(turn), a, forms.at(turn % forms.size())))
      missed += static_cast<int>(result.info.status != Status::singular);
  }
  EXPECT_LE(1000 * missed, all);
}

// Such matrices are probed and not searched, and the sparse ones are factored with no exchanges.
TEST_P(SolverSingular, SoTheyAreInMixedUnitsAndWithSolutions) {
  const ScalarKind kind = GetParam().kind;
  int all = 0;
  int missed = 0;
  for (const int n : sizes(GetParam(), {3, 4, 6, 12, 17, 32})) {
    Sampler sampler(kind, n);
    const auto units = [&] {
      Dense d(n, n);
      for (int i = 0; i < n; ++i) d(i, i) = std::ldexp(1, sampler.below(21) - 10);
      return d;
    };
    SolverInputs inputs;
    for (int b = 0; b < (GetParam().is_batch() ? 4000 / n : 5); ++b) {
      const Dense rows =
          support::product(units(), singular_integers(sampler, is_complex(kind), n, b));
      inputs.a.push_back(support::product(rows, units()));
      inputs.b.push_back(support::product(rows, Dense(n, 1, 1)));
    }
    for (const SolverResults& results : {run_solver(GetParam(), inputs, {solve, 1}),
                                         run_on_ones(GetParam(), inputs.a, {inverse})}) {
      all += static_cast<int>(results.size());
      missed += static_cast<int>(std::ranges::count_if(
          results, [](const SolverResult& one) { return one.info.status != Status::singular; }));
    }
  }
  EXPECT_LE(1000 * missed, all);
}

TEST_P(SolverSingular, TheOptionLetsOnlyAZeroPivotCount) {
  const double epsilon = limits_of(GetParam().kind).epsilon;
  for (const int n : sizes(GetParam(), {2, 5, 20})) {
    Dense equal = support::identity(n);
    equal(0, 1) = equal(1, 0) = 1;
    Dense near = equal;
    near(1, 1) += epsilon;
    for (SolverCall call : forms) {
      EXPECT_EQ(run_on_ones(GetParam(), {near}, call)[0].info.status, Status::singular);
      call.solve.allow_near_singular = true;
      const SolverResults allowed = run_on_ones(GetParam(), {near, equal}, call);
      EXPECT_EQ(allowed[0].info.status, Status::success);
      EXPECT_EQ(allowed[0].x(1, 0), call.routine == solve ? 0 : -1 / epsilon);
      EXPECT_EQ(allowed[1].info.status, Status::singular);
    }
  }
}

/// Dense, tridiagonal, triangular or sparse, with one entry in each row and column that dominates.
Dense sound_matrix(Sampler& sampler, int n, int pattern) {
  Dense a = sampler.random(n, n);
  for (int i = 0; i < n; ++i) {
    double sum = 0;
    for (int j = 0; j < n; ++j) {
      const std::array kept{true, std::abs(i - j) < 2, j > i, sampler.below(n) < 2};
      sum += std::abs(a(i, j) = kept.at(pattern) ? a(i, j) : 0);
    }
    a(i, i) = std::ceil(1 + 2 * sum);
  }
  for (int i = 1; i < n; ++i) {
    const int other = sampler.below(i + 1);
    for (int j = 0; j < n; ++j) std::swap(a(i, j), a(other, j));
  }
  return a;
}

/// Solves four patterns, scaled by up to so many bits either way, and judges X as if they were not.
void expect_scaled_solved(const Config& config, int n, const SolverCall& call, int row_bits,
                          int column_bits) {
  Sampler sampler(config.kind, n + row_bits);
  std::vector<double> rows(n);
  std::vector<double> cols(n);
  for (double& r : rows) r = std::ldexp(1, sampler.below(2 * row_bits + 1) - row_bits);
  for (double& c : cols) c = std::ldexp(1, sampler.below(2 * column_bits + 1) - column_bits);
  const Dense b = call.routine == solve ? sampler.random(n, call.nrhs) : support::identity(n);
  Matrices plain;
  SolverInputs inputs;
  for (int pattern = 0; pattern < 4; ++pattern) {
    plain.push_back(sound_matrix(sampler, n, pattern));
    inputs.a.push_back(plain.back());
    if (call.routine == solve) inputs.b.push_back(b);
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < n; ++j) inputs.a.back()(i, j) *= rows[i] * cols[j];
      for (int j = 0; call.routine == solve && j < b.cols; ++j) inputs.b.back()(i, j) *= rows[i];
    }
  }
  const SolverResults results = run_solver(config, inputs, call);
  for (int pattern = 0; pattern < 4; ++pattern) {
    Dense x = results[pattern].x;
    for (int t = 0; t < n * x.cols; ++t)
      x.entries[t] *= cols[t / x.cols] * (call.routine == solve ? 1 : rows[t % x.cols]);
    const Wide d = support::bounds_for(plain[pattern], config.kind).d;
    EXPECT_EQ(results[pattern].info.status, Status::success);
    EXPECT_TRUE(Verdict().product("A X", b, plain[pattern], x, d * frobenius_norm(x)).result())
        << "pattern " << pattern << ", bits " << row_bits << " and " << column_bits;
  }
}

TEST_P(SolverSingular, SoundMatricesAreNotHoweverTheyAreScaled) {
  const int most = is_single(GetParam().kind) ? 80 : 900;
  int turn = 0;
  for (const int n : sizes(GetParam(), {2, 3, 4, 6, 9, 17, 33, 70})) {
    for (const auto& [rows, cols] :
         {std::pair{most, 0}, {0, most}, {most / 2, most / 2}, {most / 4, most / 4}}) {
      SolverCall call = forms.at(++turn % forms.size());
      call.as_vectors = call.as_vectors && n <= 64;  // With no work, it could scale only the rows.
      if (n < 30 || GetParam().width < 2 || turn % 4 == 3)
        expect_scaled_solved(GetParam().varied(turn), n, call, rows, cols);
    }
    ++turn;
  }
}

TEST_P(SolverSingular, NorAreHilbertsOrAMatrixThatOnlyLooksBalanced) {
  if (GetParam().side > 0) GTEST_SKIP() << "they have sizes of their own";
  const ScalarKind kind = GetParam().kind;
  // Each row and each column has a largest entry of 1, yet only the first are too large.
  const double t = 0x1p-60;
  Matrices all{dense({{t, 1, 1}, {1, t, t}, {1, t, 2 * t}}),
               dense({{1, 1, 1}, {1, t, t}, {1, t, 2 * t}})};
  for (int n = 2; n <= (is_single(kind) ? 5 : 10); ++n) {
    all.emplace_back(n, n);
    for (int e = 0; e < n * n; ++e)
      all.back().entries[e] = 1 / (1 + e % n + std::floor(static_cast<double>(e) / n));
  }
  for (const Dense& a : all) {
    for (const SolverCall& call : forms)
      EXPECT_EQ(run_on_ones(GetParam(), {rounded(a, kind)}, call)[0].info.status, Status::success)
          << a.rows;
  }
}

// In one pack or warp, a matrix in doubt stands beside ones that are not, and X is in B's place.
TEST_P(SolverSingular, TheStatusIsTheBatchLevelsAndNeighboursChangeNothing) {
  const Config config = GetParam();
  for (const int n : sizes(config, {2, 3, 4, 6, 8, 15, 34})) {
    Sampler sampler(config.kind, n);
    Matrices a(n < 10 ? 35 : 6);
    for (int b = 0; b < std::ssize(a); ++b) {
      a[b] = b % 3 == 1 ? singular_integers(sampler, false, n, b) : sound_matrix(sampler, n, b % 4);
      for (int i = 0; b % 3 == 2 && i < n; ++i) a[b](i, b % n) *= 0x1p-40;
    }
    const SolverCall call = forms.at(n % forms.size());
    const SolverResults results = run_on_ones(config, a, call);
    const SolverResults of_batch = run_on_ones({config.kind, Level::batch}, a, call);
    for (int b = 0; b < std::ssize(a); ++b) {
      EXPECT_EQ(results[b].info.status, b % 3 == 1 ? Status::singular : Status::success) << b;
      EXPECT_EQ(results[b].info.status, of_batch[b].info.status) << b;
    }
    for (const int b : {0, 2, 3})
      EXPECT_TRUE(same_bits(results[b].x, run_on_ones(config, {a[b]}, call)[0].x))
          << n << ", " << b;
  }
}

KOBALT_TEST_LEVELS(Own, SolverSingular, own_levels);
KOBALT_TEST_STATIC(SolverSingular);

}  // namespace
}  // namespace test
