// The promises of the banded routines, at every level.
#include "banded/run.hpp"
#include "harness/cases.hpp"
#include "harness/each_kernel.hpp"
#include "harness/replay.hpp"
#include "harness/verdict.hpp"
#include "src/kernel_probe.hpp"
#include "support/lapack.hpp"

namespace test::banded {
namespace {

using kobalt::Status;
constexpr std::array methods{Method::tridiagonal, Method::tridiagonal_in_place, Method::lu,
                             Method::cholesky};

/// The well-conditioned ones are scaled so that most steps still exchange rows.
Bands systems(ScalarKind kind, Method method, int n, kobalt::Band band, int count) {
  Bands all;
  for (int seed = 0; seed < count; ++seed) {
    const int width = std::max(band.lower, band.upper);
    const BandMatrix dominant = support::definite_band(kind, n, width, seed);
    BandMatrix a = support::random_band(kind, n, band.lower, band.upper, seed);
    if (method == Method::cholesky || n > 40 || band.lower != band.upper) {
      a.each([&](int i, int j) {
        const bool scaled = method != Method::cholesky && (i + seed) % 3 == 0;
        a(i, j) = dominant(i, j) * (scaled ? 0x1p-6 : 1.0);
      });
    }
    all.push_back(a);
  }
  return all;
}

void expect_solved(const Config& config, const Bands& a, const Matrices& b, const Results& out) {
  Verdict verdict;
  for (const kobalt::Info& info : out.info) verdict.holds(info.status == Status::success, "failed");
  for (std::size_t i = 0; i < b.size(); ++i) {
    verdict.at_most("the residual of system " + std::to_string(i),
                    relative_residual(a[i % a.size()], b[i], out.x[i], config.kind), 1);
  }
  EXPECT_TRUE(verdict.result());
}

/// The factors are LAPACK's, and what lies outside the matrix is as it was.
void expect_lapacks_format(const Config& config, Method method, const BandMatrix& a,
                           const Results& out) {
  const int n = a.size();
  const int above = method == Method::lu ? a.lower + a.upper : 0;
  Dense ab = a.storage(above, 0);
  std::vector<lapack_int> pivots(n);
  ASSERT_EQ(method == Method::lu
                ? LAPACKE_zgbtrf(LAPACK_ROW_MAJOR, n, n, a.lower, a.upper, ab.entries.data(), n,
                                 pivots.data())
                : LAPACKE_zpbtrf(LAPACK_ROW_MAJOR, 'L', n, a.lower, ab.entries.data(), n),
            0);
  Dense ours = out.factors[0];
  for (int j = 0; j < n; ++j) {
    if (method == Method::lu) {
      EXPECT_EQ(out.pivots[0](j, 0).real(), pivots[j] - 1);
    }
    for (int r = 0; r < ab.rows; ++r) {
      if (const int i = j + r - above; i >= 0 && i < n) continue;
      EXPECT_TRUE(std::isnan(ours(r, j).real())) << "a corner of the storage has changed";
      ours(r, j) = ab(r, j) = 0;
    }
  }
  const double bound = 1e3 * limits_of(config.kind).epsilon * largest_part(ab);
  EXPECT_TRUE(Verdict().near("the factors", ours, ab, bound).result());
}

using BandShapes = WithConfig;

// The sizes lie on both sides of a GPU's changes of kernel, and of its windows' lengths.
TEST_P(BandShapes, Tridiagonal) {
  int turn = 0;
  for (const int n : {0, 1, 2, 3, 9, 32, 33, 64, 129, 161, 300}) {
    for (const int nrhs : {0, 1, 3}) {
      const Case one;
      const Config config = GetParam().varied(++turn + n);
      if (!one.wanted()) continue;
      const int count = config.is_batch() ? 37 : 3;
      const Bands a = systems(config.kind, Method::lu, n, {1, 1}, turn % 4 == 0 ? 1 : count);
      const Matrices b = random_matrices(config.kind, n, nrhs, count, 1);
      const Results out = run(config, Method::tridiagonal, a, b);
      expect_solved(config, a, b, out);
      const Results in_place = run(config, Method::tridiagonal_in_place, a, b);
      EXPECT_TRUE(same_bits(out.x.back(), in_place.x.back()));
    }
  }
}

TEST_P(BandShapes, LuAndCholesky) {
  constexpr std::array<kobalt::Band, 8> bands{
      {{0, 0}, {1, 1}, {2, 2}, {0, 3}, {3, 0}, {4, 1}, {8, 8}, {19, 23}}};
  int turn = 0;
  for (const int n : {0, 1, 2, 5, 17, 64, 131}) {
    for (const kobalt::Band band : bands) {
      for (const Method method : {Method::lu, Method::cholesky}) {
        const Case one;
        const Config config = GetParam().varied(++turn);
        if (!one.wanted() || (method == Method::cholesky && band.lower != band.upper) ||
            (n > 64 && !config.is_batch()))
          continue;
        const int count = config.is_batch() ? 35 : 2;
        const Bands a = systems(config.kind, method, n, band, turn % 5 == 0 ? 1 : count);
        const Matrices b = random_matrices(config.kind, n, turn % 7 < 2 ? 3 : 1, count, 1);
        const Results out = run(config, method, a, b);
        expect_solved(config, a, b, out);
        if (n > 0) expect_lapacks_format(config, method, a[0], out);
      }
    }
  }
}

TEST_P(BandShapes, EachKernelForced) {
  if (!GetParam().is_batch()) return;
  for (const Method method : methods) {
    with_each_kernel([&] {
      const int width = method < Method::lu ? 1 : 2;
      for (const int n : {1, 5, 140}) {
        for (const int matrices : {1, 5}) {
          const Config config = GetParam().varied(n + matrices);
          const Bands a = systems(config.kind, method, n, {width, width}, matrices);
          const Matrices b = random_matrices(config.kind, n, 2, 5, 1);
          expect_solved(config, a, b, run(config, method, a, b));
        }
      }
    });
  }
}

TEST_P(BandShapes, OneFactorisationServesALongBatchOfLongSystems) {
  const Config config = GetParam();
  if (!config.is_batch()) return;
  for (const Method method : methods) {
    const int width = method < Method::lu ? 1 : 3;
    const Bands a = systems(config.kind, method, 700, {width, width}, 1);
    const Matrices b = random_matrices(config.kind, 700, 1, 70, 1);
    expect_solved(config, a, b, run(config.with(Layout::left), method, a, b));
  }
}

// A CPU's packs take these through windows, whose last is short.
TEST_P(BandShapes, LongSystemsOfTheirOwn) {
  const Config config = GetParam();
  if (!config.is_batch()) return;
  int turn = 0;
  for (const auto& [method, n, band] : {std::tuple{Method::lu, 531, kobalt::Band{8, 5}},
                                        std::tuple{Method::cholesky, 2305, kobalt::Band{14, 14}}}) {
    const Config varied = config.varied(++turn);
    const Bands a = systems(varied.kind, method, n, band, 3);
    const Matrices b = random_matrices(varied.kind, n, turn, 3, 1);
    const Results out = run(varied, method, a, b);
    expect_solved(varied, a, b, out);
    expect_lapacks_format(varied, method, a[0], out);
  }
}

// A CPU takes these one at a time, in panels that reach outside the band.
TEST_P(BandShapes, WideBands) {
  if (GetParam().level != cpu_batch_level()) return;
  const kobalt::impl::KernelProbe probe(kobalt::impl::Kernel::along_columns);
  int turn = 0;
  for (const int n : {5, 30, 43, 101}) {
    for (const kobalt::Band band :
         {kobalt::Band{8, 8}, {8, 0}, {9, 1}, {2, 17}, {21, 21}, {37, 37}, {50, 12}}) {
      for (const Method method : {Method::lu, Method::cholesky}) {
        if (method == Method::cholesky && band.lower != band.upper) continue;
        const Config config = GetParam().varied(++turn);
        const Bands a = systems(config.kind, method, n, band, 4);
        const Matrices b = random_matrices(config.kind, n, turn % 2 == 0 ? 6 : 1, 4, 1);
        const Results out = run(config, method, a, b);
        expect_solved(config, a, b, out);
        expect_lapacks_format(config, method, a[0], out);
        EXPECT_TRUE(same_bits(out.x[3], run(config, method, {a[3]}, {b[3]}).x[0]));
      }
    }
  }
}

// A CPU takes a lone band by itself, and a long batch in packs, whole or through windows.
TEST_P(BandShapes, ALoneBandHasTheBitsOfOneInAPack) {
  if (GetParam().level != cpu_batch_level()) return;
  const int count = 9 * Kokkos::DefaultHostExecutionSpace().concurrency();
  int turn = 0;
  for (const int n : {10, 43, 300}) {
    for (const kobalt::Band band : {kobalt::Band{8, 4}, {11, 11}, {14, 0}, {26, 26}}) {
      for (const Method method : {Method::lu, Method::cholesky}) {
        if (method == Method::cholesky && band.lower != band.upper) continue;
        const Config config = GetParam().varied(++turn);
        Bands a = systems(config.kind, method, n, band, 3);
        a[1] = support::random_band(config.kind, n, band.lower, band.upper, turn);
        a[2].each([&](int i, int j) { a[2](i, j) *= j == 7 ? 0.0 : 1.0; });
        a.resize(count, a[0]);
        const Matrices b(count, Dense(n, 1, 1));
        const Results out = run(config, method, a, b);
        for (int t = 0; t < 3; ++t) {
          const Results alone = run(config, method, {a[t]}, {b[t]});
          EXPECT_EQ(alone.info[0].status, out.info[t].status);
          EXPECT_TRUE(same_bits(alone.factors[0], out.factors[t]) &&
                      same_bits(alone.pivots[0], out.pivots[t]))
              << config << ", n = " << n << ", " << band.lower << " and " << band.upper;
        }
      }
    }
  }
}

using Banded = WithConfig;

TEST_P(Banded, ReportedProblems) {
  const Config config = GetParam();
  const Dense exchange = dense({{1, 0, 0}, {0, 0, 1}, {0, 1, 0}});
  const std::vector<std::array<Dense, 3>> problems{
      // github.com/JuliaLang/LinearAlgebra.jl/issues/601: NaN for want of pivoting
      {exchange, support::identity(3), exchange},
      // github.com/scipy/scipy/pull/21321: one equation, read from the wrong row
      {dense({{2}}), dense({{3}}), dense({{1.5}})},
      // after github.com/cudpp/cudpp/issues/123: two equations, with an exchange
      {rounded(dense({{1e-20, 1}, {1, 1}}), config.kind), dense({{1}, {2}}), dense({{1}, {1}})}};
  for (const auto& [a, b, x] : problems) {
    for (const Method method : methods) {
      if (method == Method::cholesky && a.rows > 1) continue;
      const Results out = run(config, method, {support::band_of(a, 1, 1)}, {b});
      EXPECT_EQ(out.info[0].status, Status::success);
      EXPECT_TRUE(Verdict().near("X", out.x[0], x, 4 * limits_of(config.kind).epsilon).result());
    }
  }
}

TEST_P(Banded, EachFailureIsReportedAndStaysInItsMatrix) {
  const Config config = GetParam();
  for (const Method method : methods) {
    for (const int n : {1, 7, config.is_batch() ? 200 : 20, 70}) {
      if (n == 70 && !config.is_batch()) continue;
      const int width = method < Method::lu ? 1 : (n == 70 ? 50 : 2);
      const Bands sound = systems(config.kind, method, n, {width, width}, 9);
      const Matrices b = random_matrices(config.kind, n, 1, 9, 1);
      Bands a = sound;
      a[1].each([&](int i, int j) { a[1](i, j) *= j == n / 2 ? 0 : 1; });
      a[3](n - 1, n - 1) = NAN;
      a[4](std::min(1, n - 1), 0) = INFINITY;
      a[6](method == Method::cholesky ? n - 1 : std::max(n - 2, 0), n - 1) = -INFINITY;
      const Status zero =
          method == Method::cholesky ? Status::not_positive_definite : Status::singular;
      const Results before = run(config, method, sound, b);
      const Results after = run(config, method, a, b);
      for (int i = 0; i < 9; ++i) {
        const bool bad = i == 1 || i == 3 || i == 4 || i == 6;
        EXPECT_EQ(after.info[i].status,
                  i == 1 ? zero : (bad ? Status::non_finite : Status::success))
            << "matrix " << i << " of size " << n;
        if (!bad) {
          EXPECT_TRUE(same_bits(before.x[i], after.x[i]));
        } else if (method < Method::lu) {
          EXPECT_TRUE(all_nan(after.x[i]));
        }
      }
    }
  }
}

TEST_P(Banded, NeighboursThatExchangeRowsChangeNoBit) {
  const Config config = GetParam();
  const Bands calm{support::band_of(rounded(dense({{9, 0.3, 0, 0},
                                                   {{0.7, 0.1}, 8, {0.1, 0.9}, 0},
                                                   {0.9, {0.3, 0.7}, 7, 0.3},
                                                   {0, 0.7, 0.1, 9}}),
                                            config.kind),
                                    2, 1)};
  const Matrices b = random_matrices(config.kind, 4, 1, 2, 1);
  const Results alone = run(config, Method::lu, {calm[0], calm[0]}, b);
  const Results beside =
      run(config, Method::lu, {calm[0], support::random_band(config.kind, 4, 2, 1, 5)}, b);
  const Results shared = run(config, Method::lu, calm, b);
  EXPECT_TRUE(same_bits(alone.x[0], beside.x[0]));
  EXPECT_TRUE(same_bits(alone.x[0], run(config, Method::lu, calm, {b[0]}).x[0]));
  EXPECT_TRUE(same_bits(alone.x[0], shared.x[0]));
}

TEST_P(Banded, ATridiagonalMatrixThatOnlyRoundingKeepsRegularIsSingular) {
  const Config config = GetParam();
  for (const int n : {2, 10, 200}) {
    Bands a(3, {1, 1, Dense(3, n)});  // diffusion with closed ends, and then with one end open
    for (int b = 0; b < 3; ++b) {
      for (int i = 0; i + 1 < n; ++i) {
        const double flow = b == 0 ? 49 : 0.1 * (1 + i % 3);
        a[b](i, i) += flow;
        a[b](i + 1, i + 1) += flow;
        a[b](i, i + 1) = a[b](i + 1, i) = -flow;
      }
      if (b == 2) a[b](0, 0) += 0.1;
      a[b].diagonals = rounded(a[b].diagonals, config.kind);
    }
    const Results out =
        run(config, Method::tridiagonal, a, random_matrices(config.kind, n, 1, 3, 1));
    for (int b = 0; b < 3; ++b)
      EXPECT_EQ(out.info[b].status, b < 2 ? Status::singular : Status::success) << n << ", " << b;
  }
}

TEST_P(Banded, ASolutionThatIsNotFiniteIsReported) {
  const Config config = GetParam();
  const int n = 150;
  Bands a = systems(config.kind, Method::cholesky, n, {1, 1}, 3);
  Matrices b = random_matrices(config.kind, n, 2, 3, 1);
  b[0](n / 2, 1) = NAN;
  a[1].diagonals = scaled(a[1].diagonals, -8);
  b[1](n - 1, 0) = limits_of(config.kind).max;
  const Results out = run(config, Method::tridiagonal, a, b);
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(out.info[i].status, i < 2 ? Status::non_finite : Status::success);
    EXPECT_EQ(all_nan(out.x[i]), i < 2);
  }
}

TEST_P(Banded, AnyScale) {
  const Config config = GetParam();
  const bool single = is_single(config.kind);
  for (const Method method : methods) {
    Bands a;
    Matrices b;
    for (const int exponent : {single ? 120 : 1016, single ? -120 : -1016, single ? -134 : -1040}) {
      a.push_back(support::definite_band(config.kind, 6, 1, 1));
      a.back().diagonals = rounded(scaled(a.back().diagonals, exponent), config.kind);
      b.push_back(
          rounded(scaled(random_matrices(config.kind, 6, 1, 1, 1)[0], exponent + 3), config.kind));
    }
    expect_solved(config, a, b, run(config, method, a, b));
  }
}

std::vector<Config> every_level() {
  std::vector<Config> all = configs(own_levels);
  for (const Config& config : configs({Level::serial})) {
    all.push_back({config.kind, Level::lanes, Layout::right, 4});
    all.push_back({config.kind, Level::packs});
  }
  return all;
}

INSTANTIATE_TEST_SUITE_P(Levels, BandShapes, testing::ValuesIn(every_level()), NameOfConfig{});
INSTANTIATE_TEST_SUITE_P(Levels, Banded, testing::ValuesIn(every_level()), NameOfConfig{});

}  // namespace
}  // namespace test::banded
