// The batch level's kernels for one large matrix, whose blocks, panels and spans all have edges.
#include <kobalt/trsm.hpp>

#include "harness/cases.hpp"
#include "harness/verdict.hpp"
#include "solvers/calls.hpp"
#include "src/kernel_probe.hpp"
#include "support/families.hpp"
#include "support/lapack.hpp"

namespace test {
namespace {

using namespace solver_calls;

/// Each routine runs this kernel or its last resort, so that sizes which are quick to judge reach
/// those.
class SolverBlocked : public WithConfig {
 protected:
  /// A size that has several blocks on a CPU, or else one that has several panels on a GPU.
  static int grown(int n) { return GetParam().level == cpu_batch_level() ? n : n + 48; }

 private:
  kobalt::impl::KernelProbe probe_{kobalt::impl::Kernel::unstaged_panels};
};

TEST_P(SolverBlocked, EveryRemainderOfABlock) {
  for (int n = grown(11); n <= grown(35); ++n) {
    const Config config = GetParam().varied(n);
    for (const Routine routine : all_routines) {
      const SolverCall call = varied(config, routine, n, n, n);
      expect_solved(config, suited(random_matrices(config.kind, n, n, 2, n), config.kind, call),
                    call);
    }
    expect_solved(config, random_matrices(config.kind, n, 2 * grown(23) - n, 1, n), {lu});
  }
}

// A GPU's block then has fewer threads than a panel has rows, or than lie beside it.
TEST_P(SolverBlocked, LuOfVeryTallAndVeryWideMatrices) {
  const Config config = GetParam();
  expect_solved(config, random_matrices(config.kind, 530, 37, 2, 1), {lu});
  expect_solved(config.varied(1), random_matrices(config.kind, 37, 530, 2, 1), {lu});
}

TEST_P(SolverBlocked, OnCopiesOfTheOperands) {
  const kobalt::impl::KernelProbe staged(kobalt::impl::Kernel::panels);
  const int n = grown(22);
  int turn = 0;
  for (const Routine routine : {lu, lu_solve, cholesky, cholesky_solve, trsm}) {
    for (const int sides : {1, n}) {
      const Config config = GetParam().varied(++turn);
      const SolverCall call{routine, sides};
      expect_solved(config, suited(random_matrices(config.kind, n, n, 3, turn), config.kind, call),
                    call);
    }
  }
}

TEST_P(SolverBlocked, APivotThatIsNoRowSpoilsOnlyItsOwnSystem) {
  const int n = grown(22);
  const Config config = GetParam();
  const SolverCall call{lu_solve, 3};
  SolverInputs all = with_right_sides(
      suited(random_matrices(config.kind, n, n, 3, 1), config.kind, {cholesky}), config.kind, call);
  all.pivots = Matrices(3, Dense(n, 1, n - 1));
  const SolverResults sound = run_solver(config, all, call);
  all.pivots[0](n - 1, 0) = n;
  all.pivots[2](1, 0) = -1;
  const SolverResults results = run_solver(config, all, call);
  EXPECT_TRUE(same_bits(results[1], sound[1]));
  for (const int b : {0, 2}) {
    for (const auto& entry : results[b].x.entries) ASSERT_TRUE(std::isnan(entry.real()));
  }
}

TEST_P(SolverBlocked, EveryFormOfTrsmWithFewOrManySides) {
  const int n = grown(21);
  for (int turn = 0; turn < 48; turn += 2) {
    for (const int sides : {1, 2, 7, turn % 6 == 0 ? 401 : 19}) {
      SolverCall call = varied(GetParam(), trsm, n, n, turn);
      call.nrhs = sides;
      expect_solved(GetParam().varied(turn / 2 + sides),
                    suited(random_matrices(GetParam().kind, n, n, 2, turn), GetParam().kind, call),
                    call);
    }
  }
}

TEST_P(SolverBlocked, HardMatricesAndBothEndsOfTheRange) {
  const int n = grown(27);
  const Config config = GetParam();
  const Matrices hard = hard_matrices(config.kind, n, n, 1);
  for (const Routine routine : with_info) {
    for (const Matrices& batch :
         {hard, across_the_range(hard[10], config.kind), poisoned(hard[10], config.kind)})
      expect_solved(config, batch, {routine, 5});
  }
  Matrices gram = hard;
  for (Dense& a : gram) a = rounded(support::product(a, adjoint(a)), config.kind);
  for (const Routine routine : {eigh, cholesky}) expect_solved(config, gram, {routine});
}

TEST_P(SolverBlocked, PivotsAreLapacks) {
  const int n = grown(53);
  Matrices a = random_matrices(GetParam().kind, n, n, 2, 1);
  for (int i = 0; i < n; ++i)
    a[1](i, 0) = i < 19 ? 1 : (i % 2 == 0 ? 2 : -2);  // The first of equals wins.
  const SolverResults results = run_solver(GetParam(), {a, {}, {}}, {lu});
  for (int b = 0; b < 2; ++b)
    EXPECT_TRUE(
        Verdict().near("pivots", results[b].pivots, support::lapack_lu(a[b]).second, 0).result());
}

TEST_P(SolverBlocked, CholeskyKeepsTheColumnsBeforeAFailure) {
  const int n = grown(29);
  const Config config = GetParam();
  const Dense sound = suited(random_matrices(config.kind, n, n, 1, 1), config.kind, {cholesky})[0];
  const Dense whole = run_solver(config, {{sound}, {}, {}}, {cholesky})[0].a;
  for (int failed = 0; failed < n; ++failed) {
    Dense a = sound;
    Dense expected = whole;
    a(failed, failed) = -1;
    for (int j = failed; j < n; ++j) {
      for (int i = j; i < n; ++i) expected(i, j) = 0;
    }
    const SolverResult result = run_solver(config, {{a}, {}, {}}, {cholesky})[0];
    EXPECT_EQ(result.info.status, Status::not_positive_definite);
    EXPECT_TRUE(same_bits(result.a, expected)) << "pivot " << failed;
  }
}

// The columns of X are refined together, and each must be right in every row, whatever its units.
TEST_P(SolverBlocked, ManySidesInMixedUnitsHaveSmallResidualsRowByRow) {
  const int n = grown(40);
  const Config config = GetParam();
  support::Sampler sampler(config.kind, 1);
  for (const auto family :
       {support::Family::both_units, support::Family::sparse_units, support::Family::kinetics}) {
    const Dense a = draw(family, sampler, n, n);
    const Dense b = rounded(support::product(a, sampler.random(n, n)), config.kind);
    const Dense x = run_solver(config, {{a}, {b}, {}}, {solve, n})[0].x;
    const Dense found = support::product(a, x);
    support::Wide worst = 0;
    for (int t = 0; t < n * n; ++t) {
      double sizes = std::abs(b.entries[t]);
      for (int k = 0; k < n; ++k) sizes += std::abs(a(t / n, k) * x(k, t % n));
      worst = support::worse(worst, std::abs(found.entries[t] - b.entries[t]) / sizes);
    }
    EXPECT_LE(worst, 16 * limits_of(config.kind).epsilon) << name_of(family);
  }
}

// In LayoutLeft, a lone matrix is contiguous, and those of a batch are taken apart first.
TEST_P(SolverBlocked, NoBitDependsOnTheLength) {
  const int n = grown(26);
  for (int turn = 0; turn < 6; ++turn) {
    const Config config = GetParam().varied(turn);
    support::Sampler sampler(config.kind, turn);
    Matrices pool = random_matrices(config.kind, n, n, 37, turn);
    pool.back() = draw(support::Family::both_units, sampler, n, n);
    for (const Routine routine : all_routines) {
      const SolverCall call{routine, turn < 3 ? 1 : 9};
      SolverInputs all = with_right_sides(
          suited(pool, config.kind, {routine == trsm ? trsm : cholesky}), config.kind, call);
      if (routine != trsm && routine != cholesky)
        all.a = routine == cholesky_solve ? suited(pool, config.kind, {trsm}) : pool;
      if (routine == lu_solve) all.pivots = Matrices(pool.size(), Dense(n, 1, n - 1));
      const SolverResults together = run_solver(config, all, call);
      for (const std::size_t b : {std::size_t{0}, pool.size() - 1}) {
        const auto one = [&](const Matrices& x) { return x.empty() ? x : Matrices{x[b]}; };
        EXPECT_TRUE(same_bits(
            run_solver(config, {one(all.a), one(all.b), one(all.pivots)}, call)[0], together[b]))
            << name_of(routine) << " of matrix " << b << " in " << config;
      }
    }
  }
}

KOBALT_TEST_LEVELS(Own, SolverBlocked, batch_levels);

TEST(SolverEmpty, MatricesWithoutEntriesLaunchNothing) {
  using Matrices = Kokkos::View<double***, Kokkos::LayoutRight>;
  const kobalt::impl::KernelProbe probe;
  const Matrices a("A", std::int64_t{1} << 30, 0, 0);
  const Matrices b("B", a.extent(0), 0, 5);
  kobalt::trsm(Kokkos::DefaultExecutionSpace{}, kobalt::Side::left, kobalt::Triangle::lower,
               kobalt::Diagonal::unit, 1, a, b);
  EXPECT_TRUE(probe.launched().empty());
}

}  // namespace
}  // namespace test
