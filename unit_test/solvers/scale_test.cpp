// Entries of very different sizes in one matrix, where the right answer is known.
#include <kobalt/summary.hpp>

#include "harness/cases.hpp"
#include "harness/verdict.hpp"
#include "solvers/run.hpp"

namespace test {
namespace {

using enum Routine;
using kobalt::Status;
using SolverScale = WithConfig;

TEST_P(SolverScale, WithoutAThresholdATinyColumnCounts) {
  const ScalarKind kind = GetParam().kind;
  for (const double t : is_single(kind) ? std::array{1e-16, 1e-30} : std::array{1e-150, 1e-250}) {
    const auto expect = [&](const Dense& a, const Dense& b, const Dense& x, int tiny) {
      SolverResult result =
          run_solver(GetParam(), {{rounded(a, kind)}, {b}, {}}, {.routine = lstsq, .rank = {0}})[0];
      for (int i = tiny; i < x.rows; ++i) result.x(i, 0) *= t;
      EXPECT_EQ(result.info.rank, 2);
      EXPECT_TRUE(Verdict().near("X", result.x, x, 100 * limits_of(kind).epsilon).result()) << t;
    };
    const Dense b = dense({{2}, {3}, {5}});
    expect(dense({{1, t}, {1, 2 * t}, {1, 3 * t}}), b, dense({{1 / 3.0}, {1.5}}), 1);
    // A zero column must not be taken before it, though the squares of both are zero.
    expect(dense({{1, 0, 0}, {0, 0, t}, {0, 0, 2 * t}}), b, dense({{2}, {0}, {2.6}}), 1);
    expect(dense({{1, 0, 0}, {0, t, 2 * t}}), dense({{1}, {5}}), dense({{1}, {1}, {2}}), 1);
  }
}

TEST_P(SolverScale, ABadlyScaledMatrixKeepsItsSmallEntries) {
  const int end = is_single(GetParam().kind) ? 100 : 996;
  Dense a(4, 4);
  Dense expected(4, 4);
  for (int i = 0; i < 4; ++i)
    expected(i, i) = 1.0 / (a(i, i) = std::ldexp(1, i < 2 ? end : -end)).real();
  EXPECT_TRUE(Verdict()
                  .near("X", run_solver(GetParam(), {{a}, {}, {}}, {inverse})[0].x, expected, 0)
                  .result());
  EXPECT_EQ(run_solver(GetParam(), {{a}, {}, {}}, {determinant})[0].x(0, 0), 1.0);
}

/// Each entry of X is right relative to itself, also where X is in an input's place.
void expect_entries(const Config& config, const Dense& a, const Dense& b, const Dense& x) {
  const bool inverts = b.rows == 0;
  for (const bool in_place : {false, true}) {
    const SolverInputs inputs{
        {rounded(a, config.kind)}, Matrices(inverts ? 0 : 1, rounded(b, config.kind)), {}};
    const SolverResult result = run_solver(
        config, inputs, {inverts ? inverse : solve, 1, in_place && b.cols == 1, in_place})[0];
    EXPECT_EQ(result.info.status, Status::success);
    for (std::size_t t = 0; t < x.entries.size(); ++t)
      EXPECT_LE(std::abs(result.x.entries[t] - x.entries[t]),
                16 * limits_of(config.kind).epsilon * std::abs(x.entries[t]))
          << t;
  }
}

TEST_P(SolverScale, EquationsOfAnySizeCount) {
  const Config config = GetParam();
  expect_entries(config, dense({{1, 2e20}, {1, 1}}), dense({{1e20}, {1}}), dense({{0.5}, {0.5}}));
  expect_entries(config, dense({{1, 2}, {1e-30, 1e-30}}), dense({{3}, {2e-30}}), dense({{1}, {1}}));
  const bool single = is_single(config.kind);
  // A complex division needs three bits of room above its quotient.
  const double top = is_complex(config.kind) ? 1e307 : 1e308;
  for (const double t : single ? std::array{1e35, 1e38} : std::array{1e305, top}) {
    expect_entries(config, dense({{t, 0}, {0, 2 / t}}), dense({{t}, {1 / t}}), dense({{1}, {0.5}}));
    expect_entries(config, dense({{t, 0}, {0, 1 / t}}), {}, dense({{1 / t, 0}, {0, t}}));
    expect_entries(config, dense({{t, t}, {1 / t, -1 / t}}), {},
                   dense({{0.5 / t, 0.5 * t}, {0.5 / t, -0.5 * t}}));
    expect_entries(config, support::identity(2), dense({{t}, {1 / t}}), dense({{t}, {1 / t}}));
    // Only the last column comes near overflow, when the others may have been stored.
    Dense x(2, 9, 1);
    x(0, 8) = 1.5 * t, x(1, 8) = -0.75 * t;
    const Dense a = dense({{1, 1}, {-1, -0.5}});
    expect_entries(config, a, support::product(a, x), x);
  }
}

TEST_P(SolverScale, CholeskyLeavesZerosAfterAnOverflow) {
  const double large = is_single(GetParam().kind) ? 1e30 : 1e300;
  for (const int n : {3, 7, 20, 40}) {
    Dense a(n, n, 1);
    for (int i = 0; i < n; ++i) a(i, 0) = i == 0 ? 1 / large : large;
    const SolverResult result =
        run_solver(GetParam(), {{rounded(a, GetParam().kind)}, {}, {}}, {cholesky})[0];
    Dense rest = lower_triangle(result.a);
    for (int i = 0; i < n; ++i) rest(i, 0) = 0;
    EXPECT_EQ(result.info.status, Status::not_positive_definite);
    EXPECT_TRUE(Verdict().near("the later columns", rest, Dense(n, n), 0).result()) << n;
  }
}

void expect_diagonal_real(const Config& config, int n) {
  const Matrices plain = random_matrices(config.kind, n, n, 1, n);
  Matrices tainted = plain;
  for (int i = 0; i < n; ++i) tainted[0](i, i).imag(0x1p100);
  const SolverResult expected = run_solver(config, {plain, {}, {}}, {eigh})[0];
  const SolverResult result = run_solver(config, {tainted, {}, {}}, {eigh})[0];
  EXPECT_TRUE(same_bits(result.w, expected.w) && same_bits(result.x, expected.x)) << n;
  EXPECT_TRUE(is_solved(result, plain[0], {}, config.kind, {eigh}));
}

TEST_P(SolverScale, EighIgnoresTheDiagonalsImaginaryPart) {
  if (!is_complex(GetParam().kind)) GTEST_SKIP() << "there is none";
  const Dense a = dense({{Complex(1, 1e8), 0}, {1, 1}});
  EXPECT_TRUE(Verdict()
                  .near("w", run_solver(GetParam(), {{a}, {}, {}}, {eigh})[0].w, dense({{0}, {2}}),
                        10 * limits_of(GetParam().kind).epsilon)
                  .result());
  for (const int n : {3, 4, 7, 20, 40}) expect_diagonal_real(GetParam(), n);
}

KOBALT_TEST_LEVELS(Own, SolverScale, own_levels);

}  // namespace
}  // namespace test
