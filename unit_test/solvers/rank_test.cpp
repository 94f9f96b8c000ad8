// The rank of `lstsq` and `pinv` where it is exactly known, and least squares on long columns.
#include <kobalt/summary.hpp>

#include "harness/cases.hpp"
#include "harness/verdict.hpp"
#include "solvers/run.hpp"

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
        integer_matrices(config.kind, m, n, config.is_batch() ? 2000 : 20, seed);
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

KOBALT_TEST_LEVELS(Own, SolverRank, own_levels);

}  // namespace
}  // namespace test
