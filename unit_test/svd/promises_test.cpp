// The SVD says what happened to each matrix, obeys its options, and keeps matrices apart.
#include <kobalt/summary.hpp>

#include "harness/cases.hpp"
#include "support/accuracy.hpp"
#include "support/lapack.hpp"
#include "svd/run.hpp"

namespace test {
namespace {

using kobalt::Status;

/// One for each kernel of the batch level.
constexpr std::array<std::pair<int, int>, 10> shapes{
    {{1, 1}, {2, 2}, {3, 3}, {4, 4}, {5, 3}, {7, 7}, {10, 30}, {19, 19}, {40, 34}, {6, 45}}};

using SvdStatus = WithConfig;

TEST_P(SvdStatus, NanAndInfStayInTheirOwnMatrix) {
  const Config config = GetParam();
  for (const auto& [m, n] : shapes) {
    const Dense good = random_matrices(config.kind, m, n, 1, 3)[0];
    Matrices batch;
    for (const Dense& bad : poisoned(good, config.kind)) batch.insert(batch.end(), {bad, good});
    for (const Factor factor : {Factor::full, Factor::none}) {
      const SvdResults results = run_svd(config, batch, {factor, factor});
      for (std::size_t b = 0; b < batch.size(); b += 2) {
        EXPECT_TRUE(is_reported_non_finite(results[b])) << m << " x " << n << ", matrix " << b;
        EXPECT_TRUE(
            is_svd(results[b + 1], good, config.kind, support::lapack_singular_values(good)));
      }
    }
  }
}

TEST_P(SvdStatus, AValueThatOverflowsIsNonFinite) {
  const Config config = GetParam();
  const double most = limits_of(config.kind).max;
  for (const auto& [m, n] : shapes) {
    if (m > 1) {
      EXPECT_TRUE(is_reported_non_finite(
          run_svd(config, {rounded(Dense(m, n, 0.75 * most), config.kind)})[0]));
    }
    Dense fits(m, n);
    fits(m - 1, 0) = -0.999 * most;
    expect_svd(config, {rounded(fits, config.kind)});
  }
}

TEST_P(SvdStatus, TheCapLeavesTheBestFiniteResult) {
  const Config config = GetParam();
  for (const int n : {4, 12, 34}) {
    const Dense a = random_matrices(config.kind, n, n, 1, 5)[0];
    const SvdResult result = run_svd(config, {a}, {.options = {0, 1}})[0];
    EXPECT_EQ(result.info.status, Status::not_converged) << n;
    EXPECT_EQ(result.info.sweeps, config.is_functor() ? 0 : 1);
    EXPECT_LT(support::residual(a, result.u, result.s, result.vh),
              0.75 * support::frobenius_norm(a));
  }
}

KOBALT_TEST_LEVELS(Own, SvdStatus, own_levels);
KOBALT_TEST_LEVELS(Functors, SvdStatus, functor_levels);

using SvdOptions = WithConfig;

TEST_P(SvdOptions, ALargerToleranceStopsSooner) {
  const Config config = GetParam();
  for (const int n : {4, 16, 34}) {
    const Matrices a = random_matrices(config.kind, n, n, 16, 7);
    const auto sweeps = [&](double tolerance) {
      int total = 0;
      for (const SvdResult& result : run_svd(config, a, {.options = {tolerance}}))
        total += result.info.sweeps;
      return total;
    };
    EXPECT_LT(sweeps(0.1), sweeps(0)) << n;
    EXPECT_EQ(sweeps(1e-300), sweeps(0)) << n;
    expect_svd(config, a, {.options = {1e-3}}, 1e-3 * n);
  }
}

TEST_P(SvdOptions, TheSweepsReportedAreEnoughAsACap) {
  const Config config = GetParam();
  for (const auto& [m, n] : shapes) {
    const Matrices a = random_matrices(config.kind, m, n, 1, 9);
    const SvdResult free = run_svd(config, a)[0];
    EXPECT_TRUE(same_bits(run_svd(config, a, {.options = {0, free.info.sweeps}})[0], free));
    EXPECT_TRUE(
        same_bits(run_svd(config, a, {.options = {0, std::numeric_limits<int>::max()}})[0], free));
  }
}

TEST_P(SvdOptions, ResultsDoNotDependOnNeighboursPlaceOrLength) {
  for (const auto& [m, n] : shapes) {
    const Config config = GetParam().varied(m);
    Matrices pool = hard_matrices(config.kind, m, n, 11);
    pool.push_back(poisoned(pool[0], config.kind)[0]);
    const SvdResults together = run_svd(config, pool);
    for (const std::size_t length : {1, 2, 7, 33, config.is_batch() && m < 10 ? 261 : 5}) {
      Matrices batch;
      const auto pick = [&](std::size_t b) { return (12 * b + length) % pool.size(); };
      for (std::size_t b = 0; b < length; ++b) batch.push_back(pool[pick(b)]);
      const SvdResults results = run_svd(config, batch);
      for (std::size_t b = 0; b < length; ++b) {
        EXPECT_TRUE(same_bits(results[b], together[pick(b)]))
            << m << " x " << n << ", " << b << " of " << length;
      }
    }
  }
}

KOBALT_TEST_LEVELS(Own, SvdOptions, own_levels);

using SvdLong = WithConfig;

// Orthogonal columns, whose norms are the values. A plain sum of their squares loses three digits.
TEST_P(SvdLong, AMillionRowsKeepTheirDigits) {
  if (GetParam().kind != ScalarKind::float32) GTEST_SKIP() << "the others have digits to spare";
  const int m = 1000000;
  const std::array<double, 3> sizes{0.7F, 0.3F, 0.1F};
  Dense a(m, 3);
  for (int i = 0; i < m; ++i) {
    for (int j = 0; j < 3; ++j) a(i, j) = (i & j) == 0 ? sizes.at(j) : -sizes.at(j);
  }
  const SvdResult result = run_svd(GetParam(), {a}, {Factor::none, Factor::none})[0];
  for (int j = 0; j < 3; ++j)
    EXPECT_NEAR(result.s(j, 0).real() / (1000 * sizes.at(j)), 1,
                10 * limits_of(GetParam().kind).epsilon);
}

KOBALT_TEST_LEVELS(Own, SvdLong, own_levels);

using SvdInKernel = WithConfig;

// Every other test gives exactly the queried size, between guard values.
TEST_P(SvdInKernel, TooLittleWorkOrABadOptionWritesNothing) {
  const Config config = GetParam();
  for (const auto& [m, n] : shapes) {
    for (const SvdCall& call :
         {SvdCall{.missing_work = 1}, SvdCall{.overwrite = true, .missing_work = 1},
          SvdCall{.options = {-1.0}}, SvdCall{.options = {std::nan("")}},
          SvdCall{.options = {0, -1}}}) {
      const SvdResult result = run_svd(config, random_matrices(config.kind, m, n, 1, 1), call)[0];
      EXPECT_EQ(result.info.status, Status::invalid_argument);
      EXPECT_TRUE(all_nan(result.u) && all_nan(result.s) && all_nan(result.vh));
    }
  }
}

KOBALT_TEST_LEVELS(Own, SvdInKernel, kernel_levels);
KOBALT_TEST_LEVELS(Functors, SvdInKernel, functor_levels);

}  // namespace
}  // namespace test
