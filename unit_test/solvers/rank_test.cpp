// The rank of `lstsq` and `pinv` where it is exactly known, and least squares on long columns.
#include <kobalt/summary.hpp>

#include "harness/cases.hpp"
#include "harness/verdict.hpp"
#include "solvers/run.hpp"
#include "support/lapack.hpp"
#include "support/samples.hpp"

namespace test {
namespace {

using enum Routine;
using SolverRank = WithConfig;

Dense ones(int rows) { return {rows, 1, 1}; }

TEST_P(SolverRank, TwoEqualColumnsShareTheSolution) {
  const double top = is_single(GetParam().kind) ? 5 : 4;
  const Dense b = dense({{1}, {0}});
  const SolverResult result =
      run_solver(GetParam(), {{dense({{top, top}, {31, 31}})}, {b}, {}}, {lstsq})[0];
  const double x = top / (2 * (top * top + 31 * 31));
  EXPECT_EQ(result.info.rank, 1);
  EXPECT_TRUE(Verdict()
                  .near("X", result.x, Dense(2, 1, x), 100 * x * limits_of(GetParam().kind).epsilon)
                  .result());
}

TEST_P(SolverRank, OfIntegerMatricesIsExact) {
  int seed = 0;
  for (const auto& [m, n] : integer_shapes) {
    const Config config = GetParam().varied(++seed);
    const KnownRanks known =
        integer_matrices(config.kind, m, n, config.level == Level::batch ? 20000 : 20, seed);
    for (const Routine routine : {lstsq, pinv}) {
      const Matrices b(routine == lstsq ? known.a.size() : 0, ones(m));
      const SolverResults results = run_solver(config, {known.a, b, {}}, {routine});
      for (std::size_t i = 0; i < results.size(); ++i)
        ASSERT_EQ(results[i].info.rank, known.ranks[i]) << "matrix " << i;
    }
  }
}

// Equal terms round alike, so their errors add up faster than those of any other sum.
TEST_P(SolverRank, OfConstantColumnsIsOne) {
  for (const int m : {30, 128, 256, 257, 1000, 2048, 4096, 9000}) {
    Matrices a(4, Dense(m, 3));
    for (int t = 0; t < 4 * m * 3; ++t) {
      const int b = t / (3 * m);
      a[b](t / 3 % m, t % 3) = (1 + 2 * b + 7 * (t % 3)) / 11.0;
    }
    for (Dense& each : a) each = rounded(each, GetParam().kind);
    for (const Routine routine : {lstsq, pinv}) {
      const Matrices b(routine == lstsq ? a.size() : 0, ones(m));
      for (const SolverResult& result : run_solver(GetParam().varied(m), {a, b, {}}, {routine}))
        EXPECT_EQ(result.info.rank, 1) << m;
    }
  }
}

TEST_P(SolverRank, AParabolaThroughManyPoints) {
  if (GetParam().kind != ScalarKind::float32) GTEST_SKIP() << "the others have digits to spare";
  const int m = 700000;
  Dense a(m, 3);
  Dense b(m, 1);
  for (int i = 0; i < m; ++i) {
    const double t = i / (m - 1.0);
    for (int j = 0; j < 3; ++j) b(i, 0) += (j + 1.0) * (a(i, j) = std::pow(t, j));
  }
  const SolverResult result = run_solver(
      GetParam(), {{rounded(a, GetParam().kind)}, {rounded(b, GetParam().kind)}, {}}, {lstsq})[0];
  EXPECT_EQ(result.info.rank, 3);
  EXPECT_TRUE(Verdict().near("X", result.x, dense({{1}, {2}, {3}}), 1e-4).result());
}

// B is not consistent, and the rank is plain to see, so X is unique and well conditioned.
TEST_P(SolverRank, LeastNormSolutionsAreLapacks) {
  const Config config = GetParam();
  support::Sampler sampler(config.kind, 9);
  for (const auto& [m, n] : {std::pair{9, 4}, {4, 9}, {12, 12}, {30, 10}, {40, 37}}) {
    SolverInputs inputs;
    const int k = std::min(m, n);
    const std::array ranks{k, k - 1, 1, 0, k / 2};
    for (const int rank : ranks) {
      std::vector<double> values(k);
      for (int i = 0; i < rank; ++i) values[i] = 1 - 0.5 * i / k;
      inputs.a.push_back(sampler.with_spectrum(m, n, values));
      inputs.b.push_back(sampler.random(m, 3));
    }
    const SolverResults solved = run_solver(config, inputs, {.routine = lstsq, .rank = {1e-4}});
    const SolverResults inverted =
        run_solver(config, {inputs.a, {}, {}}, {.routine = pinv, .rank = {1e-4}});
    for (std::size_t b = 0; b < ranks.size(); ++b) {
      const Dense expected = support::lapack_least_squares(inputs.a[b], inputs.b[b], 1e-4);
      const Wide bound =
          support::bounds_for(inputs.a[b], config.kind).e * frobenius_norm(inputs.b[b]);
      EXPECT_TRUE(
          Verdict()
              .holds(solved[b].info.rank == ranks.at(b) && inverted[b].info.rank == ranks.at(b),
                     "a rank is wrong")
              .near("X", solved[b].x, expected, bound)
              .near("pinv(A) B", support::product(inverted[b].x, inputs.b[b]), expected, bound)
              .result())
          << "matrix " << b;
    }
  }
}

TEST_P(SolverRank, TheRankCountsValuesStrictlyAboveRcond) {
  Dense a(4, 3);
  for (int i = 0; i < 3; ++i) a(i, i) = std::ldexp(1, -4 * i);
  for (const auto& [rcond, rank] :
       {std::pair{0.0, 3}, {0x1p-8, 2}, {0x1p-4, 1}, {1.0, 0}, {1e300, 0}}) {
    for (const Routine routine : {lstsq, pinv}) {
      const SolverCall call{.routine = routine, .rank = {rcond}};
      EXPECT_EQ(
          run_solver(GetParam(), with_right_sides({a}, GetParam().kind, call), call)[0].info.rank,
          rank)
          << rcond;
    }
  }
}

/// No column is worth exchanging, and no pivot is small.
Dense kahan(int n, double angle, double epsilon) {
  Dense a(n, n);
  for (int i = 0; i < n; ++i) {
    for (int j = i; j < n; ++j)
      a(i, j) =
          std::pow(std::sin(angle), i) * (i == j ? 1 : -std::cos(angle)) * (1 - 100 * epsilon * j);
  }
  return a;
}

Dense beside(const Dense& a, const Dense& b) {
  Dense both(a.rows + b.rows, a.cols + b.cols);
  for (int t = 0; t < a.rows * a.cols; ++t) both(t / a.cols, t % a.cols) = a.entries[t];
  for (int t = 0; t < b.rows * b.cols; ++t)
    both(a.rows + t / b.cols, a.cols + t % b.cols) = b.entries[t];
  return both;
}

TEST_P(SolverRank, KahansMatrixHidesNothing) {
  const Config config = GetParam();
  const bool single = is_single(config.kind);
  const double epsilon = limits_of(config.kind).epsilon;
  const int n = single ? 30 : 100;
  const Dense one = kahan(n, single ? 1.0 : 1.2, epsilon);
  Dense turned = kahan(n, single ? 0.98 : 1.19, epsilon);
  for (int t = 0; is_complex(config.kind) && t < n * n; ++t)
    turned.entries[t] *= std::polar(1.0, 1.0 * (t % n));
  std::vector<std::pair<Dense, int>> cases{{one, n - 1}};
  if (config.width < 2) {
    cases.emplace_back(beside(turned, Dense(2, 3)), n - 1);
    cases.emplace_back(beside(one, turned), 2 * n - 2);
  }
  for (const auto& [given, rank] : cases) {
    const Dense a = rounded(given, config.kind);
    const Dense sound = support::Sampler(config.kind, 1).graded(a.rows, a.cols, 2);
    const Dense b = ones(a.rows);
    const SolverResults results = run_solver(config, {{a, sound}, {b, b}, {}}, {lstsq});
    const Dense expected = support::lapack_least_squares(a, b, n * epsilon);
    EXPECT_EQ(results[0].info.rank, rank);
    EXPECT_TRUE(Verdict()
                    .near("X", results[0].x, expected, 1e4 * epsilon * frobenius_norm(expected))
                    .result());
    EXPECT_TRUE(same_bits(results[1].x, run_solver(config, {{sound}, {b}, {}}, {lstsq})[0].x));
  }
}

TEST_P(SolverRank, ScaledColumnsFitALineFarFromZero) {
  const double offset = is_single(GetParam().kind) ? 1e4 : 1e8;
  const Dense a = dense({{offset + 1, 1}, {offset + 2, 1}, {offset + 3, 1}});
  const Dense b = dense({{3}, {4}, {5}});
  for (const Routine routine : {lstsq, pinv}) {
    const SolverInputs inputs{{a}, Matrices(routine == lstsq ? 1 : 0, b), {}};
    const double epsilon = limits_of(GetParam().kind).epsilon;
    EXPECT_EQ(run_solver(GetParam(), inputs, {routine})[0].info.rank, 2);
    EXPECT_EQ(
        run_solver(GetParam(), inputs, {.routine = routine, .rank = {9 * epsilon}})[0].info.rank,
        1);
    const SolverResult result =
        run_solver(GetParam(), inputs, {.routine = routine, .rank = {.scale_columns = true}})[0];
    const Dense x = routine == lstsq ? result.x : support::product(result.x, b);
    const double bound = 10 * offset * epsilon;
    EXPECT_EQ(result.info.rank, 2);
    EXPECT_NEAR(x(0, 0).real(), 1, bound);
    EXPECT_NEAR(x(1, 0).real(), 2 - offset, bound * offset);
  }
}

// Powers of four leave the scaled matrix as it is, to the bit.
TEST_P(SolverRank, WithScaledColumnsTheirSizesDoNotCount) {
  const int bits = is_single(GetParam().kind) ? 50 : 480;
  int turn = 0;
  for (const auto& [m, n] : {std::pair{3, 3}, {9, 4}, {4, 9}, {12, 12}, {40, 35}}) {
    const Config config = GetParam().varied(++turn);
    support::Sampler sampler(config.kind, turn);
    const int rank = std::min(m, n) - turn % 2;
    std::vector<double> values(std::min(m, n));
    std::fill_n(values.begin(), rank, 1);
    const Dense plain = sampler.with_spectrum(m, n, values);
    Dense factors(n, n);
    for (int j = 0; j < n; ++j) factors(j, j) = std::ldexp(1, 2 * (sampler.below(2 * bits) - bits));
    const Dense b = rounded(support::product(plain, sampler.random(n, 2)), config.kind);
    for (const Routine routine : {lstsq, pinv}) {
      const SolverResults results = run_solver(
          config,
          {{plain, support::product(plain, factors)}, Matrices(routine == lstsq ? 2 : 0, b), {}},
          {.routine = routine, .rank = {1e-4, true}});
      const Dense x = routine == lstsq ? results[0].x : support::product(results[0].x, b);
      const support::Bounds bounds = support::bounds_for(plain, config.kind);
      EXPECT_TRUE(Verdict()
                      .holds(results[0].info.rank == rank && results[1].info.rank == rank,
                             "a rank is wrong")
                      .product("A X", b, plain, x, bounds.d * frobenius_norm(x))
                      .near("X", support::product(factors, results[1].x), results[0].x, bounds.e)
                      .result());
    }
  }
}

KOBALT_TEST_LEVELS(Own, SolverRank, own_levels);

}  // namespace
}  // namespace test
