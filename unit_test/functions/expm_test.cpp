#include "functions/reported.hpp"
#include "functions/run.hpp"
#include "harness/cases.hpp"
#include "harness/each_kernel.hpp"
#include "support/spectral.hpp"

namespace test::functions {
namespace {

using kobalt::Status;
using support::Wide;

/// Within 10 n epsilon, times the norm of A where that makes the problem so sensitive.
void expect_exponentials(const Config& config, const Matrices& a, bool sensitive = true) {
  const Results found = run(config, {Method::expm}, a);
  for (std::size_t i = 0; i < a.size(); ++i) {
    const Wide growth = sensitive ? std::max(frobenius_norm(a[i]) / a[i].rows, Wide{1}) : 1;
    ASSERT_EQ(found[i].info.status, Status::success) << "matrix " << i;
    ASSERT_LE(relative_error(found[i].x, exponential(a[i])),
              growth * bounds_for(a[i], config.kind).e)
        << "matrix " << i;
  }
}

using Expm = WithConfig;
KOBALT_TEST_FUNCTIONS(Expm);

TEST_P(Expm, AtEachNorm) {
  const ScalarKind kind = GetParam().kind;
  for (const int n : sizes_for(GetParam())) {
    Matrices a = n < 10 ? hard_matrices(kind, n, n, n) : Matrices{};
    for (const int exponent : {-100, -8, -2, 0, 2})
      a.push_back(scaled(random_matrices(kind, n, n, 1, 200 + exponent)[0], exponent));
    expect_exponentials(GetParam().varied(n), a);
  }
}

TEST_P(Expm, TheDiagonalOfATriangleIsExact) {
  const Dense a = dense({{-50, 1, 2}, {0, -60, 1000}, {0, 0, -55}});
  expect_exponentials(GetParam(), {a, transposed(a)}, false);
}

/// Rates from 1 to 2^100, in an order that hides the triangle.
TEST_P(Expm, SlowDecaySurvivesFastDecay) {
  const ScalarKind kind = GetParam().kind;
  for (const int exponent : {40, 100}) {
    const double fast = std::ldexp(1, exponent);
    const Dense a = dense({{-fast, 1, 0}, {0, -1, 0}, {fast, 0, 0}});
    const double left = std::exp(-1);
    const double between = left / (fast - 1);
    const Dense exact = dense({{0, between, 0}, {0, left, 0}, {1, 1 - left - between, 1}});
    const Dense x = run(GetParam(), {Method::expm}, {a})[0].x;
    const Wide bound = bounds_for(a, kind).e;
    EXPECT_LE(relative_error(x, exact), bound);
    EXPECT_LE(std::abs(x(0, 1) / exact(0, 1) - 1.0), bound);
  }
}

TEST_P(Expm, ReportedProblems) {
  for (const Reported& one : reported(GetParam(), "expm")) {
    EXPECT_LE(relative_error(run(GetParam(), {Method::expm}, {one.a})[0].x, one.exact),
              std::max<Wide>(10 * one.scipy_error, bounds_for(one.a, GetParam().kind).e));
  }
}

TEST_P(Expm, AtBothEndsOfTheRange) {
  const ScalarKind kind = GetParam().kind;
  const double most = limits_of(kind).max;
  const double least = limits_of(kind).denorm_min;
  const Results found = run(GetParam(), {Method::expm},
                            {dense({{-most, 1, 0}, {1, -most, 0}, {0, 0, 0}}),
                             dense({{0, most, 0}, {0, 0, 0}, {0, 0, 0}}), Dense(3, 3, least)});
  EXPECT_EQ(found[0].x.entries, dense({{0, 0, 0}, {0, 0, 0}, {0, 0, 1}}).entries);
  EXPECT_EQ(found[1].x.entries, dense({{1, most, 0}, {0, 1, 0}, {0, 0, 1}}).entries);
  EXPECT_EQ(found[2].x.entries,
            dense({{1, least, least}, {least, 1, least}, {least, least, 1}}).entries);
}

TEST_P(Expm, NanInfAndOverflowAreReported) {
  const ScalarKind kind = GetParam().kind;
  Matrices a = poisoned(random_matrices(kind, 3, 3, 1, 1)[0], kind);
  a.emplace_back(3, 3, 240);
  a.emplace_back(3, 3, limits_of(kind).max);
  a.push_back(upper_triangle(Dense(3, 3, 710)));
  for (const Result& found : run(GetParam(), {Method::expm}, a))
    expect_all_nan(found, Status::non_finite);
}

TEST_P(Expm, MatricesDoNotAffectEachOther) {
  Matrices a = hard_matrices(GetParam().kind, 3, 3, 2);
  a.push_back(poisoned(a[0], GetParam().kind)[0]);
  a.push_back(scaled(a[0], 5));
  expect_independent(GetParam(), {Method::expm}, a);
}

TEST(ExpmBatch, EachKernelForced) {
  for (const Config& config : configs(batch_levels)) {
    with_each_kernel([&] {
      for (const int n : {1, 2, 10})
        expect_exponentials(config.varied(n), random_matrices(config.kind, n, n, 3, n));
    });
  }
}

TEST(ExpmBatch, EmptyAndLarge) {
  for (const Config& config : configs(batch_levels)) {
    EXPECT_EQ(run(config, {Method::expm}, {Dense(0, 0)})[0].info.status, Status::success);
    expect_exponentials(config, random_matrices(config.kind, 75, 75, 1, 1));
    expect_exponentials(config, random_matrices(config.kind, 99, 99, 1, 1));
  }
}

}  // namespace
}  // namespace test::functions
