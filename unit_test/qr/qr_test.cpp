// QR, pivoted QR and their Q, judged through LAPACK's own reading of the reflectors.
#include <kobalt/summary.hpp>

#include "harness/cases.hpp"
#include "harness/each_kernel.hpp"
#include "harness/replay.hpp"
#include "harness/verdict.hpp"
#include "qr/run.hpp"
#include "support/lapack.hpp"
#include "support/reported_matrices.hpp"
#include "support/samples.hpp"
#include "support/views.hpp"

namespace test {
namespace {

using kobalt::Op;
using kobalt::Side;
using kobalt::Status;
using support::lapack_q;

/// Both sides of each kernel's limits.
constexpr std::array<std::pair<int, int>, 19> edges{{{1, 1},
                                                     {2, 2},
                                                     {3, 3},
                                                     {4, 4},
                                                     {5, 5},
                                                     {6, 6},
                                                     {7, 7},
                                                     {1, 4},
                                                     {5, 1},
                                                     {8, 8},
                                                     {9, 8},
                                                     {6, 9},
                                                     {16, 16},
                                                     {17, 5},
                                                     {30, 10},
                                                     {3, 32},
                                                     {32, 32},
                                                     {33, 34},
                                                     {70, 3}}};

using QrShapes = WithConfig;

TEST_P(QrShapes, EveryShapeTo33) {
  for (int m = 0; m <= 33; ++m) {
    for (int n = 0; n <= 33; ++n) {
      if (!GetParam().is_batch() && std::min(m, n) > 5 && (m + n) % 4 != 0)
        continue;  // A few kernels have them all.
      expect_qr(GetParam().varied(m + n), random_matrices(GetParam().kind, m, n, 2, 34 * m + n));
    }
  }
}

TEST_P(QrShapes, LargeAndVeryTall) {
  for (const auto& [m, n] : {std::pair{64, 64}, {40, 90}, {175, 171}, {900, 7}}) {
    expect_qr(GetParam().varied(m), random_matrices(GetParam().kind, m, n, 1, m));
  }
}

KOBALT_TEST_LEVELS(Own, QrShapes, own_levels);

using QrHard = WithConfig;

TEST_P(QrHard, ReportedMatricesAtBothEndsOfTheRange) {
  for (const support::ReportedMatrix& reported : support::reported_matrices()) {
    if (!all_finite(reported.a)) continue;
    SCOPED_TRACE(reported.name + " from " + reported.source);
    expect_qr(GetParam(), across_the_range(reported.a, GetParam().kind));
    expect_qr(GetParam().with(Layout::strided),
              across_the_range(transposed(reported.a), GetParam().kind));
  }
}

TEST_P(QrHard, HardMatrices) {
  for (const auto& [m, n] : edges)
    expect_qr(GetParam().varied(m), hard_matrices(GetParam().kind, m, n, m));
}

TEST_P(QrHard, ScalingAColumnScalesOnlyItsColumnOfR) {
  const Config config = GetParam();
  const int far = is_single(config.kind) ? 90 : 900;
  for (const auto& [m, n] : edges) {
    const Dense a = random_matrices(config.kind, m, n, 1, 2)[0];
    const auto graded = [&](Dense x, int sign, bool only_r) {
      for (int i = 0; i < x.rows; ++i) {
        for (int j = only_r ? i : 0; j < x.cols; ++j)
          x(i, j) *= std::ldexp(1.0, sign * far * (j % 3 - 1));
      }
      return x;
    };
    const QrResults results = run_qr(config, {a, graded(a, 1, false)});
    EXPECT_LE(support::largest_difference(graded(results[1].qr, -1, true), results[0].qr),
              support::bounds_for(a, config.kind).d)
        << m << " x " << n;
  }
}

TEST_P(QrHard, NanAndInfStayInTheirOwnMatrix) {
  const Config config = GetParam();
  for (const auto& [m, n] : edges) {
    const Dense good = random_matrices(config.kind, m, n, 1, 3)[0];
    Matrices batch;
    for (const Dense& bad : poisoned(good, config.kind)) batch.insert(batch.end(), {bad, good});
    for (const bool pivoted : {false, true}) {
      const QrResults results = run_qr(config, batch, {pivoted});
      for (std::size_t b = 0; b < batch.size(); b += 2) {
        EXPECT_FALSE(all_finite(results[b].qr)) << m << " x " << n << ", matrix " << b;
        EXPECT_EQ(results[b].info.status, pivoted ? Status::non_finite : Status::success);
        EXPECT_TRUE(all_finite(with_columns(good, results[b].columns)))
            << "a column is out of range";
        EXPECT_TRUE(is_qr(results[b + 1], good, config.kind, pivoted));
      }
    }
  }
}

TEST_P(QrHard, PivotingFindsTheRank) {
  const Config config = GetParam();
  support::Sampler sampler(config.kind, 4);
  for (const auto& [m, n] : edges) {
    const int k = std::min(m, n);
    Dense half = sampler.random(m, n);  // Its last rows are exactly zero.
    std::fill(half.entries.begin() + k / 2 * n, half.entries.end(), 0.0);
    const QrResults results =
        run_qr(config, {Dense(m, n), half, sampler.graded(m, n, 100)}, {true});
    EXPECT_EQ(results[0].info.rank, 0);
    EXPECT_EQ(results[1].info.rank, k / 2);
    EXPECT_EQ(results[2].info.rank, k);
  }
  const Dense overflowing = rounded(Dense(4, 2, 0.75 * limits_of(config.kind).max), config.kind);
  EXPECT_EQ(run_qr(config, {overflowing}, {true})[0].info.status, Status::non_finite);
}

TEST_P(QrHard, PivotingRecomputesSpoiledNorms) {
  // After the first step, subtraction alone leaves every norm at zero.
  const Config config = GetParam();
  const double small = std::sqrt(limits_of(config.kind).epsilon) / 16;
  Dense a(4, 4);
  a.entries = {2, 1, 1, 1, 0, small, 0, 0, 0, 0, 3 * small, 0, 0, 0, 0, 2 * small};
  EXPECT_EQ(run_qr(config, {rounded(a, config.kind)}, {true})[0].columns.entries,
            (std::vector<Complex>{0, 2, 3, 1}));
}

KOBALT_TEST_LEVELS(Own, QrHard, own_levels);
KOBALT_TEST_LEVELS(Functors, QrHard, functor_levels);

using QrPromises = WithConfig;

TEST_P(QrPromises, AgreesWithGeqrfEntryByEntry) {
  const Config config = GetParam();
  for (const auto& [m, n] : edges) {
    Dense a = support::Sampler(config.kind, 6).graded(m, n, 2);
    const QrResult result = run_qr(config, {a})[0];
    Dense tau(std::min(m, n), 1);
    const Wide d = support::bounds_for(a, config.kind).d;
    ASSERT_EQ(LAPACKE_zgeqrf(LAPACK_ROW_MAJOR, m, n, a.entries.data(), n, tau.entries.data()), 0);
    EXPECT_LE(support::largest_difference(result.qr, a), d) << m << " x " << n;
    EXPECT_LE(support::largest_difference(result.tau, tau), d) << m << " x " << n;
  }
}

TEST_P(QrPromises, TheRankOfIntegerMatricesIsExact) {
  int seed = 0;
  for (const auto& [m, n] : integer_shapes) {
    const Config config = GetParam().varied(++seed);
    const KnownRanks known =
        integer_matrices(config.kind, m, n, config.level == Level::batch ? 20000 : 20, seed);
    const QrResults results = run_qr(config, known.a, {true});
    for (std::size_t b = 0; b < results.size(); ++b)
      ASSERT_EQ(results[b].info.rank, known.ranks[b]) << "matrix " << b;
  }
}

TEST_P(QrPromises, WithScaledColumnsTheirSizesChangeOnlyR) {
  const ScalarKind kind = GetParam().kind;
  const int bits = is_single(kind) ? 50 : 480;
  for (const auto& [m, n] : {std::pair{3, 3}, {9, 4}, {4, 9}, {40, 35}}) {
    support::Sampler sampler(kind, m);
    const Dense plain = sampler.graded(m, n, 100);
    Dense factors(n, n);
    for (int j = 0; j < n; ++j) factors(j, j) = std::ldexp(1, 2 * (sampler.below(2 * bits) - bits));
    const Dense a = support::product(plain, factors);
    const QrResults results =
        run_qr(GetParam().varied(m), {plain, a, poisoned(a, kind)[0]}, {true, {-1, true}});
    Dense expected = results[0].qr;
    for (int j = 0; j < n; ++j) {
      const int from = static_cast<int>(results[0].columns(j, 0).real());
      for (int i = 0; i <= std::min(j, m - 1); ++i) expected(i, j) *= factors(from, from);
    }
    EXPECT_TRUE(is_qr(results[0], plain, kind, false));
    EXPECT_TRUE(Verdict().near("QR", results[1].qr, expected, 0).result());
    EXPECT_EQ(results[1].info.rank, std::min(m, n));
    EXPECT_EQ(results[2].info.status, Status::non_finite);
  }
}

TEST_P(QrPromises, RcondSetsTheRankStrictly) {
  Dense a(5, 4);
  for (int j = 0; j < 4; ++j) a(j, j) = std::ldexp(1.0, 4 * j);
  for (const auto& [rcond, rank] :
       {std::pair{0.0, 4}, {0x1p-12, 3}, {0.01, 2}, {0.5, 1}, {1.0, 0}, {1e300, 0}}) {
    EXPECT_EQ(run_qr(GetParam(), {a}, {true, {rcond}})[0].info.rank, rank) << rcond;
  }
}

TEST_P(QrPromises, ResultsDoNotDependOnNeighboursPlaceOrLength) {
  for (const auto& [m, n] : edges) {
    const Config config = GetParam().varied(n);
    const Matrices pool = hard_matrices(config.kind, m, n, 8);
    for (const bool pivoted : {false, true}) {
      const QrResults together = run_qr(config, pool, {pivoted});
      for (const std::size_t length : {1, config.is_batch() && m < 10 ? 261 : 11}) {
        Matrices batch;
        for (std::size_t b = 0; b < length; ++b) batch.push_back(pool[(5 * b + 24) % pool.size()]);
        const QrResults results = run_qr(config, batch, {pivoted});
        for (std::size_t b = 0; b < length; ++b) {
          const QrResult& expected = together[(5 * b + 24) % pool.size()];
          EXPECT_TRUE(same_bits(results[b].qr, expected.qr) &&
                      same_bits(results[b].tau, expected.tau))
              << m << " x " << n << ", " << b << " of " << length;
        }
      }
    }
  }
}

KOBALT_TEST_LEVELS(Own, QrPromises, own_levels);

using QrInKernel = WithConfig;

TEST_P(QrInKernel, TooLittleWorkOrABadOptionWritesNothing) {
  const Matrices a = random_matrices(GetParam().kind, 4, 6, 1, 1);
  for (const QrCall& call : {QrCall{true, {}, 1}, QrCall{true, {std::nan("")}}}) {
    const QrResult result = run_qr(GetParam(), a, call)[0];
    EXPECT_EQ(result.info.status, Status::invalid_argument);
    EXPECT_TRUE(same_bits(result.qr, a[0]) && all_nan(result.tau));
  }
}

KOBALT_TEST_LEVELS(Own, QrInKernel, kernel_levels);

struct QrQ : WithConfig {
  /// Holds the call against LAPACK's Q, on targets of the given shape.
  static void expect(int m, int n, int rows, int cols, const QCall& call) {
    const Config config = GetParam().varied(m + rows + cols);
    const int count = config.is_batch() && m < 100 ? 19 : 2;
    const Case one;
    if (!one.wanted()) return;
    Matrices qr;
    Matrices tau;
    for (const QrResult& result : run_qr(config, random_matrices(config.kind, m, n, count, 1))) {
      qr.push_back(result.qr);
      tau.push_back(result.tau);
    }
    const Matrices c = call.form ? Matrices(count, Dense(rows, cols, NAN))
                                 : random_matrices(config.kind, rows, cols, count, 2);
    announce(call.form ? "form_q" : "apply_q", config, qr);
    if (!call.form) show("C before", c, config.kind);
    const Matrices results = run_q(config, qr, tau, c, call);
    show(call.form ? "Q" : "C", results, config.kind);
    for (const int b : {0, count - 1}) {
      Dense expected = lapack_q(qr[b], tau[b], call.form ? cols : m);
      if (call.op == Op::adjoint) expected = adjoint(expected);
      if (!call.form && call.side == Side::left) expected = support::product(expected, c[b]);
      if (!call.form && call.side == Side::right) {
        expected = call.as_vector ? transposed(support::product(transposed(c[b]), expected))
                                  : support::product(c[b], expected);
      }
      const Wide e = support::bounds_for(qr[b], config.kind).e;
      EXPECT_TRUE(Verdict().near("the product", results[b], expected, e).result())
          << "matrix " << b;
    }
  }
};

TEST_P(QrQ, EachKernelForced) {
  if (!GetParam().is_batch()) return;
  with_each_kernel([] {
    for (const auto& [m, n] : {std::pair{1, 1}, {3, 3}, {9, 6}, {12, 22}, {36, 34}}) {
      expect_qr(GetParam(), random_matrices(GetParam().kind, m, n, 3, m));
      expect(m, n, m, m, {true});
      expect(m, n, m, 5, {false, Side::left, Op::adjoint});
    }
  });
}

TEST_P(QrQ, EachKernelPast32) {
  if (!GetParam().is_batch()) return expect(49, 40, 49, 49, {});
  for (const auto& [m, n] : {std::pair{48, 48},
                             {49, 64},
                             {65, 65},
                             {130, 200},
                             {270, 260},
                             {600, 21},
                             {1100, 14},
                             {2100, 3}}) {
    expect_qr(GetParam().varied(m), random_matrices(GetParam().kind, m, n, 1, m));
    expect(m, n, m, std::min(m, n), {true});
    if (m > 200) continue;
    expect(m, n, m, 110, {false, Side::left, Op::adjoint});
    expect(m, n, 5, m, {false, Side::right, Op::adjoint});
  }
}

// Blocks of reflectors meet a tau of zero, and columns at both ends of the range.
TEST_P(QrQ, HardMatricesInBlocks) {
  if (GetParam().level != cpu_batch_level()) return;
  const int n = is_complex(GetParam().kind) ? 67 : 131;
  const Matrices hard = hard_matrices(GetParam().kind, n + 2, n, 1);
  expect_qr(GetParam(), {hard[11], hard[12], hard[15], hard[17], hard[24], hard[27]});
}

// At this size the layout picks the CPU's kernel, and the batch's length must not.
TEST_P(QrQ, LongColumnsDoNotDependOnTheLength) {
  for (const Layout layout : {Layout::right, Layout::left}) {
    const Config config = GetParam().with(layout);
    const Matrices a = random_matrices(config.kind, 260, 17, 2, 1);
    const auto last_q = [&](const Matrices& batch) {
      Matrices qr;
      Matrices tau;
      for (const QrResult& result : run_qr(config, batch)) {
        qr.push_back(result.qr);
        tau.push_back(result.tau);
      }
      return run_q(config, qr, tau, batch, {true}).back();
    };
    EXPECT_TRUE(same_bits(last_q(a), last_q({a.back()}))) << config;
  }
}

TEST_P(QrQ, AppliesFromEitherSide) {
  for (const auto& [m, n] : edges) {
    for (const Op op : {Op::none, Op::adjoint}) {
      for (const int width : {0, 3, 37}) {
        expect(m, n, m, width, {false, Side::left, op});
        expect(m, n, width, m, {false, Side::right, op});
      }
    }
    expect(m, n, m, 1, {false, Side::left, Op::adjoint, true});
    if (!GetParam().is_functor()) expect(m, n, m, 1, {false, Side::right, Op::none, true});
  }
}

KOBALT_TEST_LEVELS(Own, QrQ, own_levels);
KOBALT_TEST_LEVELS(Functors, QrQ, functor_levels);

using QrFormQ = QrQ;

TEST_P(QrFormQ, ThinAndFull) {
  for (int m = 0; m <= 34; ++m) {
    for (const int n : {0, 1, m / 2, m, m + 3}) {
      expect(m, n, m, std::min(m, n), {true});
      if (n < m) expect(m, n, m, m, {true});
    }
  }
}

KOBALT_TEST_LEVELS(Own, QrFormQ, own_levels);

using QrStatic = QrQ;

TEST_P(QrStatic, FactorsFormsAndApplies) {
  const int n = GetParam().side;
  const Matrices hard = hard_matrices(GetParam().kind, n, n, 1);
  expect_qr(GetParam(), hard);
  expect_qr(GetParam().with(Layout::strided), across_the_range(hard[10], GetParam().kind));
  expect(n, n, n, n, {true});
  expect(n, n, n, 1, {false, Side::left, Op::adjoint, true});
  expect(n, n, 3, n, {false, Side::right, Op::none});
}

KOBALT_TEST_STATIC(QrStatic);

TEST(QrJudge, RejectsAPlantedNanOrError) {
  const Config config{ScalarKind::float64, Level::batch};
  const Dense a = random_matrices(config.kind, 5, 4, 1, 1)[0];
  const QrResult good = run_qr(config, {a})[0];
  EXPECT_FALSE(
      is_qr(run_qr(config, {support::with_columns(a, run_qr(config, {a}, {true})[0].columns)})[0],
            a, config.kind, true));
  for (std::size_t i = 0; i < good.qr.entries.size(); ++i) {
    for (const double change : {std::nan(""), 1e-11}) {
      QrResult bad = good;
      bad.qr.entries[i] += change;
      EXPECT_FALSE(is_qr(bad, a, config.kind, false)) << "entry " << i << " + " << change;
    }
  }
}

}  // namespace
}  // namespace test
