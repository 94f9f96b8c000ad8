// A CPU takes a short batch one matrix at a time, and a long one in packs. No bit may show which.
#include <Kokkos_Core.hpp>

#include "harness/cases.hpp"
#include "solvers/calls.hpp"
#include "src/kernel_probe.hpp"

namespace test {
namespace {

using namespace solver_calls;

class SolverShortBatch : public WithConfig {
 protected:
  /// Each matrix alone, beside the same in a batch that is long for any width of pack.
  static void expect_alike(const Config& config, const Matrices& pool, const SolverCall& call) {
    const kobalt::impl::KernelProbe probe(kobalt::impl::Kernel::pack);
    SolverInputs all = with_right_sides(pool, config.kind, call);
    for (std::size_t b = 0; call.routine == lu_solve && b < pool.size(); ++b) {
      Dense& pivots = all.pivots.emplace_back(pool[b].rows, 1);
      for (int k = 0; k < pivots.rows; ++k)
        pivots(k, 0) = k + static_cast<int>(b + 5) % (pivots.rows - k);
    }
    const std::size_t count = std::size_t{9} * Kokkos::DefaultHostExecutionSpace().concurrency();
    for (Matrices* const x : {&all.a, &all.b, &all.pivots}) {
      while (!x->empty() && x->size() < count) x->push_back(Dense((*x)[x->size() - pool.size()]));
    }
    const SolverResults together = run_solver(config, all, call);
    for (std::size_t b = 0; b < pool.size(); ++b) {
      const auto one = [&](const Matrices& x) { return x.empty() ? x : Matrices{x[b]}; };
      const SolverResult alone =
          run_solver(config, {one(all.a), one(all.b), one(all.pivots)}, call)[0];
      // A substitution has no status to say that it met NaN, whose bits are not promised.
      const bool lost = call.substitutes() && !all_finite(alone.x) && !all_finite(together[b].x);
      EXPECT_TRUE(lost || same_bits(alone, together[b]))
          << name_of(call.routine) << " of matrix " << b << ", " << pool[b].rows << " x "
          << pool[b].cols << ", " << call.nrhs << " sides, in " << config;
    }
  }
};

TEST_P(SolverShortBatch, EverySize) {
  int turn = 0;
  for (int n = 12; n <= 64; n += n < 30 ? 1 : 17) {
    for (const Routine routine : {lu, lu_solve, cholesky, cholesky_solve, trsm}) {
      const Config config = GetParam().varied(++turn);
      SolverCall call = varied(config, routine, n, n, 7 * turn);
      if (!call.as_vectors) call.nrhs = 1 + turn * 5 % 53;
      expect_alike(config, suited(random_matrices(config.kind, n, n, 2, turn), config.kind, call),
                   call);
    }
    expect_alike(GetParam().varied(n), random_matrices(GetParam().kind, n, 76 - n, 2, n), {lu});
  }
}

TEST_P(SolverShortBatch, HardMatricesAndBothEndsOfTheRange) {
  const int n = 19;
  const Config config = GetParam();
  const Matrices hard = hard_matrices(config.kind, n, n, 1);
  const Dense definite = suited({hard[10]}, config.kind, {cholesky})[0];
  for (const Routine routine : {lu, lu_solve, cholesky, cholesky_solve, trsm}) {
    const Dense& sound = routine == cholesky ? definite : hard[10];
    for (const Matrices& batch :
         {hard, suited(hard, config.kind, {routine}), across_the_range(sound, config.kind),
          poisoned(sound, config.kind)})
      expect_alike(config, batch, {routine, 5});
  }
}

KOBALT_TEST_LEVELS(Own, SolverShortBatch, {cpu_batch_level()});

}  // namespace
}  // namespace test
