// `svd_graded`: the promises of `svd`, and each value right relative to itself.
#include <kobalt/summary.hpp>

#include "harness/cases.hpp"
#include "harness/verdict.hpp"
#include "support/families.hpp"
#include "support/samples.hpp"
#include "svd/run.hpp"

namespace test {
namespace {

using SvdGraded = WithConfig;

SvdCall graded(Factor u = Factor::thin, Factor vh = Factor::thin) {
  return {.u = u, .vh = vh, .graded = true};
}

using Column = std::vector<std::complex<Wide>>;

std::complex<Wide> dot(const Column& x, const Column& y) {
  std::complex<Wide> sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) sum += std::conj(x[i]) * y[i];
  return sum;
}

/// Says whether they were not yet orthogonal.
bool rotate(Column& x, Column& y) {
  const std::complex<Wide> xy = dot(x, y);
  const Wide xx = dot(x, x).real();
  const Wide yy = dot(y, y).real();
  if (std::norm(xy) <= 1e-35L * xx * yy) return false;
  const Wide cotangent = (xx - yy) / (2 * std::abs(xy));
  const Wide t = std::copysign(1 / (std::abs(cotangent) + std::hypot(1.0L, cotangent)), cotangent);
  const Wide c = 1 / std::hypot(1.0L, t);
  const std::complex<Wide> s = c * t * xy / std::abs(xy);
  for (std::size_t i = 0; i < x.size(); ++i) {
    const std::complex<Wide> old = x[i];
    x[i] = c * old + std::conj(s) * y[i];
    y[i] = c * y[i] - s * old;
  }
  return true;
}

/// Plain one-sided Jacobi on a tall matrix, whose errors are small in each row and in each column,
/// with digits and range to spare.
std::vector<Wide> reference_values(const Dense& a) {
  std::vector<Column> columns(a.cols, Column(a.rows));
  for (int t = 0; t < a.rows * a.cols; ++t) columns[t % a.cols][t / a.cols] = a.entries[t];
  bool moved = true;
  for (int sweep = 0; moved && sweep < 300; ++sweep) {
    moved = false;
    for (int p = 0; p < a.cols; ++p) {
      for (int q = p + 1; q < a.cols; ++q) moved = rotate(columns[p], columns[q]) || moved;
    }
  }
  EXPECT_FALSE(moved);
  std::vector<Wide> values;
  values.reserve(columns.size());
  for (const Column& x : columns) values.push_back(std::sqrt(dot(x, x).real()));
  std::ranges::sort(values, std::greater{});
  return values;
}

void expect_relative(const Config& config, const Dense& given, const std::vector<Wide>& values) {
  const Dense a = rounded(given, config.kind);
  const SvdResult result = run_svd(config, {a}, graded())[0];
  EXPECT_TRUE(is_svd(result, a, config.kind, result.s));
  Verdict verdict;
  for (int i = 0; i < result.s.rows; ++i)
    verdict.at_most("value " + std::to_string(i),
                    std::abs(result.s(i, 0).real() / values.at(i) - 1),
                    support::bounds_for(a, config.kind).e);
  EXPECT_TRUE(verdict.result());
}

TEST_P(SvdGraded, TinyValuesAreFound) {
  if (GetParam().side > 0) GTEST_SKIP() << "they have sizes of their own";
  const bool single = is_single(GetParam().kind);
  const double tiny = single ? 1e-30 : 1e-200;
  const Wide root = std::sqrt(10.0L);
  expect_relative(GetParam(), dense({{3, 1}, {1e-20, 2e-20}}), {root, 5e-20L / root});
  expect_relative(GetParam(), dense({{1, 0}, {0, tiny}}), {1, tiny});
  const Dense wide = dense({{3 / tiny, 1 / tiny}, {tiny, 2 * tiny}});
  for (const Dense& a : {wide, transposed(wide)})
    expect_relative(GetParam(), a, {root / tiny, 5 * tiny / root});
}

TEST_P(SvdGraded, OfScaledRowsOrColumnsEachValueIsRight) {
  const int most = is_single(GetParam().kind) ? 100 : 900;
  const int side = GetParam().side;
  int turn = 0;
  for (auto [m, n] :
       {std::pair{2, 2}, {3, 3}, {4, 4}, {7, 7}, {8, 8}, {9, 4}, {16, 16}, {21, 21}, {34, 34}}) {
    if (side > 0) m = n = side;
    if ((m > 16 || side > 0) && GetParam().width > 1 && turn % 12 != 0) break;
    for (const int bits : {8, most}) {
      for (const bool by_rows : {false, true}) {
        support::Sampler sampler(GetParam().kind, ++turn);
        // Any n of the rows must be well conditioned, since they may be the ones that count.
        Dense a = sampler.graded(m, n, 2);
        const int spread = by_rows && m > n ? 2 : bits;
        for (int line = 0; line < (by_rows ? m : n); ++line) {
          const double factor = std::ldexp(1, sampler.below(2 * spread + 1) - spread);
          for (int t = 0; t < (by_rows ? n : m); ++t) (by_rows ? a(line, t) : a(t, line)) *= factor;
        }
        const std::vector<Wide> values = reference_values(by_rows && m == n ? transposed(a) : a);
        expect_relative(GetParam().varied(turn), turn % 3 == 0 ? transposed(a) : a, values);
      }
    }
  }
}

TEST_P(SvdGraded, LargeOnesKeepTheirValuesOnEitherSideOfAPenalty) {
  if (!GetParam().is_batch()) GTEST_SKIP() << "only a batch has the QR iteration for them";
  const int n = 66;
  const double huge = is_single(GetParam().kind) ? 0x1p18 : 0x1p70;
  support::Sampler sampler(GetParam().kind, 1);
  Dense smooth = sampler.graded(n, n, 2);
  Dense penalised = smooth;
  for (int t = 0; t < n * n; ++t) smooth.entries[t] *= std::pow(huge, -1.0 * (t % n * 29 % n) / n);
  for (const int j : {3, 20, 41}) {
    for (int i = 0; i < n; ++i) penalised(i, j) = i == j ? huge * j : 0;
  }
  for (const Dense& a : {smooth, penalised})
    expect_relative(GetParam(), a, reference_values(rounded(a, GetParam().kind)));
}

// Reflectors would mix these huge rows into the small ones, so the QR iteration must be declined.
TEST_P(SvdGraded, LargeOnesKeepTheirValuesBesideHugeRowsOnDifferentColumns) {
  if (!GetParam().is_batch()) GTEST_SKIP() << "only a batch has the QR iteration for them";
  const int n = 66;
  const double huge = is_single(GetParam().kind) ? 0x1p24 : 0x1p50;
  Dense a = support::Sampler(GetParam().kind, 2).graded(n, n, 2);
  for (int j = 0; j < n; ++j) a(j % 3, j) *= huge;
  expect_relative(GetParam(), a, reference_values(transposed(rounded(a, GetParam().kind))));
}

Dense large_with_tiny_column(ScalarKind kind) {
  support::Sampler sampler(kind, 4);
  return draw(support::Family::one_column, sampler, 70, 70);
}

TEST_P(SvdGraded, ALargeOneWithATinyColumnKeepsItsValues) {
  if (GetParam().level != cpu_batch_level()) GTEST_SKIP() << "it tests a CPU's head start";
  const Dense a = large_with_tiny_column(GetParam().kind);
  expect_relative(GetParam(), a, reference_values(a));
}

// The QR iteration is declined here too, but its vectors leave little to Jacobi's method.
TEST_P(SvdGraded, ALargeOneWithATinyColumnTakesFewSweepsOnACpu) {
  if (GetParam().level != cpu_batch_level()) GTEST_SKIP() << "only a CPU's batch has that start";
  const Dense a = large_with_tiny_column(GetParam().kind);
  EXPECT_LE(run_svd(GetParam(), {a}, graded())[0].info.sweeps, 4);
}

// The plain SVD sorts such a matrix, and must put the rows of its factors back.
TEST_P(SvdGraded, ThePlainSvdOfALargeOneInMixedUnitsKeepsItsSmallValues) {
  if (!GetParam().is_batch()) GTEST_SKIP() << "only a batch sorts them";
  const ScalarKind kind = GetParam().kind;
  const int m = 47;
  const int n = 40;
  Dense a = support::Sampler(kind, 3).graded(m, n, 2);
  for (int t = 0; t < m * n; ++t)
    a.entries[t] *= std::ldexp(1.0, t / n % 4 - t % n * 7 % n * (is_single(kind) ? 22 : 50) / n);
  const std::vector<Wide> values = reference_values(a);
  for (const Dense& given : {a, transposed(a)}) {
    const SvdResult result = run_svd(GetParam(), {given}, {Factor::full, Factor::full})[0];
    EXPECT_TRUE(is_svd(result, given, kind, result.s));
    for (int i = 0; i < n; ++i)
      EXPECT_LE(std::abs(result.s(i, 0).real() / values[i] - 1), 1000 * limits_of(kind).epsilon);
  }
}

TEST_P(SvdGraded, KeepsThePromisesOfTheSvd) {
  const ScalarKind kind = GetParam().kind;
  const int side = GetParam().side;
  int turn = 0;
  for (auto [m, n] : {std::pair{4, 4},
                      {0, 3},
                      {1, 1},
                      {2, 2},
                      {3, 3},
                      {5, 1},
                      {3, 7},
                      {8, 8},
                      {20, 11},
                      {300, 3},
                      {32, 32},
                      {40, 35},
                      {67, 66}}) {
    if (side > 0) m = n = side;
    if ((side > 0 && turn > 0) || (m > 64 && n > 64 && !GetParam().is_batch())) break;
    const Config config = GetParam().varied(++turn);
    const bool few = m * n == 0 || (m > 8 && !config.is_batch());
    const Matrices all =
        few ? random_matrices(kind, m, n, 1, turn) : hard_matrices(kind, m, n, turn);
    const Factor factor = turn % 2 == 0 && m < 100 ? Factor::full : Factor::thin;
    expect_svd(config, all, graded(factor, factor));
    if (config.is_batch()) {
      expect_svd(config, all, graded(Factor::none, Factor::none));
      expect_svd(config, all,
                 turn % 2 == 0 ? graded(factor, Factor::none) : graded(Factor::none, factor));
    }
    if (few) continue;
    expect_svd(config, across_the_range(all[10], kind), graded());
    for (const SvdResult& result : run_svd(config, poisoned(all[10], kind), graded()))
      EXPECT_TRUE(is_reported_non_finite(result));
    const SvdResults together = run_svd(config, all, graded());
    for (const int b : {0, 7, 10, 15})
      EXPECT_TRUE(same_bits(together[b], run_svd(config, {all[b]}, graded())[0])) << "matrix " << b;
  }
}

TEST_P(SvdGraded, ObeysItsOptions) {
  const int n = GetParam().side > 0 ? GetParam().side : 8;
  const Matrices a = random_matrices(GetParam().kind, n, n, 1, 1);
  SvdCall call = graded();
  const int full = run_svd(GetParam(), a, call)[0].info.sweeps;
  call.options = {0.5};
  EXPECT_LT(run_svd(GetParam(), a, call)[0].info.sweeps, full);
  call.options = {0, 1};
  const SvdResult capped = run_svd(GetParam(), a, call)[0];
  EXPECT_EQ(capped.info.status, kobalt::Status::not_converged);
  EXPECT_TRUE(all_finite(capped.u) && all_finite(capped.s) && all_finite(capped.vh));
}

KOBALT_TEST_LEVELS(Own, SvdGraded, own_levels);
KOBALT_TEST_STATIC(SvdGraded);

}  // namespace
}  // namespace test
