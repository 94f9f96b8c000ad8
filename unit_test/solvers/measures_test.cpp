// `determinant`, `slogdet` and `rcond`, where the right value is known.
#include <kobalt/summary.hpp>
#include <numbers>

#include "harness/cases.hpp"
#include "solvers/run.hpp"
#include "support/samples.hpp"

namespace test {
namespace {

using enum Routine;
using kobalt::Status;

struct SolverMeasures : WithConfig {
  static SolverResult of(Routine routine, const Dense& a) {
    SolverResult result =
        run_solver(GetParam(), {{rounded(a, GetParam().kind)}, {}, {}}, {routine})[0];
    EXPECT_EQ(result.info.status, Status::success);
    return result;
  }
  static void expect_logarithm(const Dense& a, Complex sign, double log_abs) {
    const SolverResult result = of(slogdet, a);
    EXPECT_LE(std::abs(result.x(0, 0) - sign), a.rows * close());
    EXPECT_NEAR(result.w(0, 0).real(), log_abs, (a.rows + std::abs(log_abs)) * close());
  }
  static double close() { return 8 * limits_of(GetParam().kind).epsilon; }
};

TEST_P(SolverMeasures, ADeterminantFromBothEndsOfTheRange) {
  const bool single = is_single(GetParam().kind);
  const double large = single ? 1e38 : 1e308;
  const double big = single ? 1e30 : 1e200;
  for (const Dense& a :
       {dense({{large, 0}, {0, 1 / large}}), dense({{big, big}, {1 / big, 2 / big}}),
        dense({{big, 1 / big}, {big, 2 / big}})})
    EXPECT_NEAR(of(determinant, a).x(0, 0).real(), 1, close());
}

TEST_P(SolverMeasures, ScalingRowsAndColumnsScalesTheDeterminant) {
  const int bits = is_single(GetParam().kind) ? 40 : 400;
  for (const int n : {1, 2, 3, 5, 12, 33, 66}) {
    support::Sampler sampler(GetParam().kind, n);
    Dense a = sampler.graded(n, n, 2);
    const SolverResult plain = of(slogdet, a);
    int total = 0;
    for (int side = 0; side < 2 * n; ++side) {
      const int exponent = sampler.below(2 * bits + 1) - bits;
      for (int t = 0; t < n; ++t)
        (side < n ? a(side, t) : a(t, side - n)) *= std::ldexp(1, exponent);
      total += exponent;
    }
    expect_logarithm(a, plain.x(0, 0), plain.w(0, 0).real() + total * std::numbers::ln2);
  }
}

// From db48x's issue 1393, PyTorch's 18448 and SciPy's 18208.
TEST_P(SolverMeasures, TheLogarithmNeitherOverflowsNorUnderflows) {
  expect_logarithm(dense({{1e20, 1e20}, {2e20, 1e20}}), -1, 40 * std::numbers::ln10);
  Dense small = support::identity(12);
  for (Complex& x : small.entries) x *= 2e-6;
  expect_logarithm(small, 1, 12 * std::log(2e-6));
  expect_logarithm(dense({{1, 2, 4}, {5, 3, 9}, {7, 8, 6}}), 1, std::log(88));
  const double least = limits_of(GetParam().kind).denorm_min;
  expect_logarithm(dense({{least, 0}, {0, -3 * least}}), -1, 2 * std::log(least) + std::log(3));
  const SolverResult zero = of(slogdet, Dense(4, 4, 1));
  EXPECT_EQ(zero.x(0, 0), 0.0);
  EXPECT_EQ(zero.w(0, 0).real(), -INFINITY);
}

// From LinearAlgebra.jl's issue 674 and LAPACK's 1056, where estimators are far off.
TEST_P(SolverMeasures, RcondIsExactAtAnyScale) {
  const int end = is_single(GetParam().kind) ? 125 : 1021;
  for (const int exponent : {0, end, -end}) {
    EXPECT_NEAR(of(rcond, scaled(dense({{1, -2}, {-2, -1.5}}), exponent)).w(0, 0).real(), 22 / 49.0,
                close());
    EXPECT_NEAR(of(rcond, scaled(dense({{1, 0.9}, {0, 1}}), exponent)).w(0, 0).real(), 1 / 3.61,
                close());
  }
  EXPECT_EQ(of(rcond, dense({{1, 0}, {0, 0x1p-100}})).w(0, 0), 0x1p-100);
  for (const Dense& a : {dense({{2, 4}, {3, 6}}), Dense(9, 9), Dense(40, 40, 3)})
    EXPECT_EQ(of(rcond, a).w(0, 0), 0.0);
}

KOBALT_TEST_LEVELS(Own, SolverMeasures, own_levels);

}  // namespace
}  // namespace test
