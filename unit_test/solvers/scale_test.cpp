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
