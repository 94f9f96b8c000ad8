// The kernels that a GPU's batch level chooses by itself past 32 x 32: the streamed substitution,
// the first try at least squares, and the phases of `eigh`. A CPU must pass the same tests.
#include "harness/cases.hpp"
#include "harness/verdict.hpp"
#include "solvers/calls.hpp"
#include "support/lapack.hpp"
#include "support/samples.hpp"

namespace test {
namespace {

using namespace solver_calls;

using SolverUnforced = WithConfig;

/// The first and the last problem have the same bits alone as among `count` of them in turn.
void expect_independent(const Config& config, const SolverInputs& pool, const SolverCall& call,
                        std::size_t count) {
  const auto repeated = [](const Matrices& x, std::size_t first, std::size_t length) {
    Matrices all;
    for (std::size_t b = 0; b < length && !x.empty(); ++b) all.push_back(x[(first + b) % x.size()]);
    return all;
  };
  const auto run = [&](std::size_t first, std::size_t length) {
    return run_solver(config,
                      {repeated(pool.a, first, length), repeated(pool.b, first, length),
                       repeated(pool.pivots, first, length)},
                      call);
  };
  const SolverResults together = run(0, count);
  for (const std::size_t b : {std::size_t{0}, count - 1})
    EXPECT_TRUE(same_bits(run(b, 1)[0], together[b])) << name_of(call.routine) << " in " << config;
}

/// Enough for a GPU to give each matrix as few threads as it can.
std::size_t long_batch(const Config& config) { return config.level == cpu_batch_level() ? 9 : 901; }

TEST_P(SolverUnforced, EveryFormOfSubstitutionWithFewSides) {
  for (int turn = 0; turn < 48; turn += 2) {
    for (const Routine routine : {trsm, turn % 6 == 0 ? cholesky_solve : lu_solve}) {
      const int n = std::array{33, 64, 65, 47, 99}.at(turn / 2 % 5);
      SolverCall call = varied(GetParam(), routine, n, n, turn);
      call.nrhs = std::array{1, 2, 4, 5, 8, 1, 3}.at(turn / 2 % 7);
      const Config config = GetParam().varied(turn / 2);
      expect_solved(config, suited(random_matrices(config.kind, n, n, 2, turn), config.kind, call),
                    call);
    }
  }
}

TEST_P(SolverUnforced, ASubstitutionDoesNotDependOnTheLengthOrOnABadPivotElsewhere) {
  const int n = 40;
  for (const Flip flip : {Flip::none, Flip::adjoint}) {
    const Config config = GetParam().with(flip == Flip::none ? Layout::right : Layout::left);
    const SolverCall call{.routine = lu_solve, .nrhs = flip == Flip::none ? 1 : 3, .flip = flip};
    SolverInputs pool = with_right_sides(
        suited(random_matrices(config.kind, n, n, 4, 1), config.kind, {.routine = trsm}),
        config.kind, call);
    pool.a = random_matrices(config.kind, n, n, 4, 1);
    pool.pivots = Matrices(4, Dense(n, 1, n - 1));
    pool.pivots[1](n - 1, 0) = n;
    pool.pivots[2](1, 0) = -1;
    expect_independent(config, pool, call, long_batch(config));
    const SolverResults results = run_solver(config, pool, call);
    EXPECT_TRUE(all_finite(results[0].x) && all_nan(results[1].x) && all_nan(results[2].x));
  }
}

// Hard matrices of every rank stand among those that a first try is sure of.
TEST_P(SolverUnforced, LeastSquaresAtEachKernelsEdge) {
  int turn = 0;
  for (const auto& [m, n] :
       {std::pair{4, 3}, {9, 2}, {64, 17}, {65, 6}, {257, 3}, {512, 5}, {513, 2}}) {
    const Config config = GetParam().varied(++turn);
    const SolverCall call{.routine = lstsq, .nrhs = turn % 2 == 0 ? 1 : 7, .aliased = turn == 3};
    const Matrices hard = hard_matrices(config.kind, m, n, turn);
    expect_solved(config, hard, call);
    expect_solved(config, across_the_range(hard[10], config.kind), call);
    if (m > 100) continue;
    const Matrices pool{hard[10], hard[0], hard[7], random_matrices(config.kind, m, n, 1, turn)[0]};
    expect_independent(config, with_right_sides(pool, config.kind, call), call,
                       m < 10 ? 12 * long_batch(config) : long_batch(config));
  }
}

// The vectors of close values must be made orthogonal, or else be found together.
TEST_P(SolverUnforced, EighWithTwoValuesAtAnyDistance) {
  const Config config = GetParam();
  support::Sampler sampler(config.kind, 1);
  for (const int n : {33, 70}) {
    Matrices all;
    for (int bits = 6; bits <= 54; bits += 6) {
      std::vector<double> roots(n);
      for (int i = 0; i < n; ++i) roots[i] = 1 + static_cast<double>(i) / n;
      roots[n / 2] = roots[n / 2 + 1] - std::ldexp(1.0, -bits);
      const Dense root = sampler.with_spectrum(n, n, roots);
      all.push_back(support::product(root, adjoint(root)));
    }
    for (const Routine routine : {eigh, eigh_values})
      expect_solved(config.varied(n), suited(all, config.kind, {routine}), {routine});
  }
}

TEST_P(SolverUnforced, EighAtEachKernelsEdge) {
  int turn = 0;
  for (const int n : {16, 17, 25, 33, 49, 64, 65, 97, 129}) {
    for (const Routine routine : {eigh, eigh_values}) {
      const Config config = GetParam().varied(++turn);
      const Matrices a = random_matrices(config.kind, n, n, n < 40 ? 11 : 2, turn);
      expect_solved(config, suited(a, config.kind, {routine}), {routine});
    }
  }
}

// A = D M D has the determinant of M times that of D twice, and so must the product of its values.
TEST_P(SolverUnforced, EighInMixedUnitsKeepsItsSmallValues) {
  const Config config = GetParam();
  support::Sampler sampler(config.kind, 2);
  for (const int n : {20, 45, 131}) {
    const Dense root = sampler.graded(n, n, 3);
    const Dense plain = rounded(support::product(root, adjoint(root)), config.kind);
    Dense a = plain;
    const auto bits = [&](int i) { return i * 7 % n * (is_single(config.kind) ? 12 : 30) / n; };
    const Dense values = support::lapack_eigenvalues(plain);
    support::Wide expected = 0;
    for (int i = 0; i < n; ++i) {
      expected += std::log2(support::Wide{values(i, 0).real()}) - 2 * bits(i);
      for (int j = 0; j < n; ++j) a(i, j) *= std::ldexp(1.0, -bits(i) - bits(j));
    }
    for (const Routine routine : {eigh, eigh_values}) {
      const Matrices given = suited({a}, config.kind, {routine});
      const SolverResult result = run_solver(config.varied(n), {given, {}, {}}, {routine})[0];
      EXPECT_TRUE(is_solved(result, given[0], {}, config.kind, {routine}));
      support::Wide found = 0;
      for (const Complex& value : result.w.entries) found += std::log2(support::Wide{value.real()});
      EXPECT_LE(std::abs(found - expected), 100 * n * limits_of(config.kind).epsilon) << n;
    }
  }
}

KOBALT_TEST_LEVELS(Own, SolverUnforced, batch_levels);

}  // namespace
}  // namespace test
