// The SVD meets its bounds: on the reported matrices, at every shape, and on hard spectra.
#include "support/accuracy.hpp"

#include "harness/cases.hpp"
#include "harness/each_kernel.hpp"
#include "support/lapack.hpp"
#include "support/reported_matrices.hpp"
#include "support/samples.hpp"
#include "svd/run.hpp"

namespace test {
namespace {

using enum Factor;
constexpr std::array<SvdCall, 7> jobs{{{thin, thin},
                                       {full, full},
                                       {none, none},
                                       {thin, none},
                                       {none, thin},
                                       {full, none},
                                       {thin, full}}};

SvdCall varied_job(const Config& config, int turn) {
  SvdCall call = jobs.at(turn % jobs.size());
  call.overwrite = !config.is_batch() && turn % 2 == 1;
  return call;
}

using SvdReported = WithConfig;

TEST_P(SvdReported, GiveTheirExactValues) {
  const Config config = GetParam();
  for (const support::ReportedMatrix& reported : support::reported_matrices()) {
    if (reported.kind != config.kind &&
        (is_complex(reported.kind) || is_single(config.kind) != is_single(reported.kind)))
      continue;
    SCOPED_TRACE(reported.name + " from " + reported.source);
    for (const Dense& a : {reported.a, transposed(reported.a)}) {
      for (const SvdCall& call : {jobs[0], jobs[1], jobs[2]}) {
        const SvdResult result = run_svd(config, {a}, call).at(0);
        EXPECT_TRUE(all_finite(a) ? is_svd(result, a, config.kind, reported.singular_values)
                                  : is_reported_non_finite(result));
      }
    }
  }
}

TEST_P(SvdReported, HoldAtBothEndsOfTheRange) {
  const Config config = GetParam();
  int turn = 0;
  for (const support::ReportedMatrix& reported : support::reported_matrices()) {
    if (!all_finite(reported.a)) continue;
    SCOPED_TRACE(reported.name + " from " + reported.source);
    for (const Dense& a : {reported.a, transposed(reported.a)}) {
      const Matrices batch = across_the_range(a, config.kind);
      expect_svd(config.varied(++turn), batch);
      // A functor's tolerance is absolute, so it suits only the matrix at its own scale.
      const double tolerance = is_single(config.kind) ? 1e-5 : 1e-12;
      const double unit = config.is_functor() ? largest_part(batch[0]) : 1;
      expect_svd(config, config.is_functor() ? Matrices{batch[0]} : batch,
                 {.options = {tolerance * unit}}, tolerance * std::max(a.rows, a.cols));
    }
  }
}

KOBALT_TEST_LEVELS(Own, SvdReported,
                   {Level::batch, Level::host_batch, Level::serial, Level::team, Level::shuffled,
                    Level::lanes, Level::packs, Level::serial_functor, Level::team_functor,
                    Level::team_vector_functor});

using SvdShapes = WithConfig;

TEST_P(SvdShapes, EveryShapeTo33) {
  int turn = 0;
  for (int m = 0; m <= 33; ++m) {
    for (int n = 0; n <= 33; ++n, ++turn) {
      if (GetParam().is_variant() && (m + 3 * n) % 5 != GetParam().width % 5)
        continue;  // The widths share them out.
      const Config config = GetParam().varied(turn);
      const Matrices a = random_matrices(config.kind, m, n, config.is_batch() ? 3 : 1, turn);
      expect_svd(config, a,
                 config.is_batch() || turn % 2 == 0 ? jobs[0] : varied_job(config, turn / 2));
      if (config.is_batch()) expect_svd(config, {a[0]}, jobs.at(1 + turn % 6));
    }
  }
}

TEST_P(SvdShapes, LargeAndVeryTall) {
  int turn = 0;
  for (const auto& [m, n] :
       {std::pair{64, 64}, {47, 90}, {130, 129}, {700, 9}, {3, 300}, {80, 36}}) {
    const Config config = GetParam().varied(turn);
    expect_svd(config, random_matrices(config.kind, m, n, 2, turn));
    ++turn;
    expect_svd(config, random_matrices(config.kind, m, n, 1, turn), varied_job(config, turn));
  }
}

KOBALT_TEST_LEVELS(Own, SvdShapes, own_levels);

using SvdLarge = WithConfig;

TEST_P(SvdLarge, EachKernelPast32) {
  int turn = 0;
  for (const auto& [m, n] :
       {std::pair{49, 49}, {97, 97}, {170, 165}, {258, 257}, {2100, 5}, {300, 290}, {2001, 19}}) {
    const Config config = GetParam().varied(++turn);
    expect_svd(config, random_matrices(config.kind, m, n, 1, turn),
               jobs.at(m > 1000 ? 0 : turn % 2));
  }
}

// A GPU reduces these in registers, in memory and then in registers, and by the general code.
TEST_P(SvdLarge, ValuesAtEachReductionsEdge) {
  int turn = 0;
  for (const auto& [m, n] :
       {std::pair{64, 17}, {65, 33}, {96, 96}, {128, 65}, {129, 128}, {515, 513}}) {
    const Config config = GetParam().varied(++turn);
    if (m < 500 || config.kind == ScalarKind::float64)
      expect_svd(config, random_matrices(config.kind, m, n, 1, turn), {none, none});
  }
}

// The vectors of close values must be made orthogonal, or else be found together. So must those of
// a value that is close to its own negative.
TEST_P(SvdLarge, TwoValuesAtAnyDistance) {
  support::Sampler sampler(GetParam().kind, 1);
  const int n = 37;
  Matrices all;
  for (int bits = 6; bits <= 54; bits += 6) {
    std::vector<double> values(n);
    for (int i = 0; i < n; ++i) values[i] = 2 - static_cast<double>(i) / n;
    values[bits % 12 == 0 ? 9 : n - 1] = (bits % 12 == 0 ? values[10] : 0) + std::ldexp(1.0, -bits);
    all.push_back(sampler.with_spectrum(45, n, values));
  }
  for (const int job : {0, 1, 3, 4}) expect_svd(GetParam().varied(job), all, jobs.at(job));
}

TEST_P(SvdLarge, EachKernelForced) {
  for (const SvdCall& call : {SvdCall{}, SvdCall{none, none}, SvdCall{.graded = true}}) {
    with_each_kernel([&] {
      for (const auto& [m, n] : {std::pair{1, 1}, {3, 3}, {8, 5}, {13, 20}, {36, 34}, {100, 6}})
        expect_svd(GetParam().varied(m), random_matrices(GetParam().kind, m, n, 3, m), call);
    });
  }
}

TEST_P(SvdLarge, HardMatrices) {
  for (const auto& [m, n] : {std::pair{50, 44}, {90, 12}, {70, 66}, {129, 16}, {1000, 18}}) {
    const Matrices a = hard_matrices(GetParam().kind, m, n, m);
    expect_svd(GetParam(), a);
    expect_svd(GetParam(), across_the_range(a[10], GetParam().kind), jobs.at(m < 100 ? 1 : 0));
  }
}

TEST_P(SvdLarge, ATallMatrixReportsNanOrInfInAnyRow) {
  const Config config = GetParam();
  for (const Factor u : {thin, none}) {
    const Dense a = random_matrices(config.kind, 300, 5, 1, 1)[0];
    for (const SvdResult& result : run_svd(config, poisoned(a, config.kind), {u, thin}))
      EXPECT_TRUE(is_reported_non_finite(result));
  }
}

KOBALT_TEST_LEVELS(Own, SvdLarge, batch_levels);

using SvdSpectra = WithConfig;

TEST_P(SvdSpectra, HardMatricesOfSmallShapes) {
  const int largest = GetParam().level == Level::lanes ? 5 : 6;
  int turn = 0;
  for (int m = 1; m <= largest; ++m) {
    for (int n = 1; n <= largest; ++n) {
      for (int round = 0; round < (m == n && GetParam().level != Level::lanes ? 21 : 3);
           ++round, ++turn) {
        SCOPED_TRACE("seed " + std::to_string(turn));
        const Config config = GetParam().varied(turn / 7);
        expect_svd(config, hard_matrices(config.kind, m, n, turn),
                   varied_job(config, round == 0 ? 0 : turn));
      }
    }
  }
}

TEST_P(SvdSpectra, HardMatricesAtTheKernelsEdges) {
  int turn = 0;
  for (const auto& [m, n] : {std::pair{8, 8},
                             {7, 8},
                             {9, 9},
                             {12, 11},
                             {16, 3},
                             {4, 32},
                             {16, 8},
                             {31, 7},
                             {16, 16},
                             {17, 17},
                             {20, 20},
                             {27, 22},
                             {30, 10},
                             {32, 32},
                             {33, 31}}) {
    const Config config = GetParam().varied(++turn);
    SCOPED_TRACE("seed " + std::to_string(turn));
    const Matrices a = hard_matrices(config.kind, m, n, turn);
    expect_svd(config, a);
    expect_svd(config, a, varied_job(config, turn));
  }
}

KOBALT_TEST_LEVELS(Own, SvdSpectra,
                   {Level::batch, Level::host_batch, Level::serial, Level::team, Level::shuffled,
                    Level::lanes, Level::packs, Level::serial_functor, Level::team_functor,
                    Level::team_vector_functor});

using SvdStatic = WithConfig;

TEST_P(SvdStatic, HardAndBadMatrices) {
  const Config config = GetParam();
  const Matrices hard = hard_matrices(config.kind, config.side, config.side, 1);
  for (const Factor factor : {Factor::thin, Factor::none}) {
    expect_svd(config, hard, {factor, factor});
    expect_svd(config.with(Layout::left), across_the_range(hard[10], config.kind),
               {factor, factor});
    for (const SvdResult& result :
         run_svd(config, poisoned(hard[10], config.kind), {factor, factor}))
      EXPECT_TRUE(is_reported_non_finite(result));
  }
}

KOBALT_TEST_STATIC(SvdStatic);

TEST(SvdJudge, RejectsAPlantedNanOrError) {
  const Config config{ScalarKind::float64, Level::batch};
  const Dense a = random_matrices(config.kind, 5, 4, 1, 1)[0];
  const Dense values = support::lapack_singular_values(a);
  for (const SvdCall& call : jobs) {
    const SvdResult good = run_svd(config, {a}, call)[0];
    ASSERT_TRUE(is_svd(good, a, config.kind, values));
    for (const auto part : {&SvdResult::u, &SvdResult::s, &SvdResult::vh}) {
      for (std::size_t i = 0; i < (good.*part).entries.size(); ++i) {
        for (const double change : {std::nan(""), 1e-11}) {
          SvdResult bad = good;
          (bad.*part).entries[i] += change;
          EXPECT_FALSE(is_svd(bad, a, config.kind, values)) << "entry " << i << " + " << change;
        }
      }
    }
  }
}

}  // namespace
}  // namespace test
