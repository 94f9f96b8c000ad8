// Every solver against its promises: at each kernel's sizes, on hard and reported matrices, at both
// ends of the range, and among bad neighbours.
#include <kobalt/summary.hpp>

#include "harness/cases.hpp"
#include "harness/each_kernel.hpp"
#include "harness/verdict.hpp"
#include "solvers/calls.hpp"
#include "support/lapack.hpp"
#include "support/reported_matrices.hpp"
#include "support/samples.hpp"

namespace test {
namespace {

using namespace solver_calls;

using SolverShapes = WithConfig;

TEST_P(SolverShapes, BothSidesOfEachKernelsLimits) {
  int turn = 0;
  for (const int m :
       {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 13, 16, 17, 20, 21, 25, 32, 33, 40, 48, 50, 64, 65}) {
    for (const int n : {m, m, 0, 1, 3, 10, 35}) {
      const Config config = GetParam().varied(++turn / 2);
      for (const Routine routine : all_routines) {
        if (!takes(routine, m, n)) continue;
        const SolverCall call = varied(config, routine, m, n, turn);
        const int count = config.is_batch() && m * n < 100 ? 11 : 2;
        expect_solved(config,
                      suited(random_matrices(config.kind, m, n, count, turn), config.kind, call),
                      call);
      }
    }
  }
}

TEST_P(SolverShapes, EveryFormOfTrsm) {
  for (int turn = 0; turn < 48; ++turn) {
    const SolverCall call = varied(GetParam(), trsm, 6, 6, turn);
    expect_solved(GetParam().varied(turn),
                  suited(random_matrices(GetParam().kind, 6, 6, 3, turn), GetParam().kind, call),
                  call);
  }
}

// A GPU's team then forms Q, and must follow the exchanges of rows that small ones call for.
TEST_P(SolverShapes, LeastSquaresWithManySides) {
  if (GetParam().is_variant()) GTEST_SKIP() << "they have no other way with these";
  int turn = 0;
  for (const auto& [m, n, sides] : {std::array{20, 9, 35}, {7, 2, 32}}) {
    const Config config = GetParam().varied(++turn);
    const SolverCall call{.routine = lstsq, .nrhs = sides, .aliased = turn == 2};
    Matrices all = hard_matrices(config.kind, m, n, turn);
    for (const Dense& a : across_the_range(all[10], config.kind)) all.push_back(a);
    Dense small_first = random_matrices(config.kind, m, n, 1, turn)[0];
    for (int t = 0; t < 3 * n; ++t) small_first.entries[t] *= 0x1p-12;
    all.push_back(small_first);
    expect_solved(config, all, call);
  }
  expect_solved(GetParam(), random_matrices(GetParam().kind, 270, 17, 1, 3), {lstsq, 40});
}

KOBALT_TEST_LEVELS(Own, SolverShapes, own_levels);

using SolverLarge = WithConfig;

TEST_P(SolverLarge, EachKernelForced) {
  for (const Routine routine : all_routines) {
    with_each_kernel([&] {
      for (const int n : {1, 2, 3, 7, 19, 36}) {
        for (const int nrhs : {1, 3}) {
          const SolverCall call{routine, nrhs};
          const Config config = nrhs == 1 ? GetParam() : GetParam().varied(n);
          expect_solved(config, suited(random_matrices(config.kind, n, n, 3, n), config.kind, call),
                        call);
        }
      }
    });
  }
}

// Past a GPU's shared memory, and then past a CPU's packs.
TEST_P(SolverLarge, OneMatrix) {
  const Config config = GetParam();
  const int n = config.kind == ScalarKind::float64 ? 258 : (is_complex(config.kind) ? 182 : 130);
  for (const Routine routine :
       {lu_solve, cholesky_solve, trsm, solve, inverse, slogdet, lstsq, polar, eigh}) {
    const SolverCall call{routine, 2};
    expect_solved(config, suited(random_matrices(config.kind, n, n, 1, 1), config.kind, call),
                  call);
  }
  expect_solved(config, random_matrices(config.kind, 700, 6, 2, 1), {lstsq, 70});
}

// A GPU's warp moves its matrices together only if all of its block's groups of lanes have one.
TEST_P(SolverLarge, MoreThanFillABlock) {
  int turn = 0;
  for (const auto& [m, n] :
       {std::pair{7, 7}, {8, 8}, {8, 5}, {5, 11}, {12, 12}, {15, 15}, {24, 24}}) {
    for (const Routine routine :
         {lu, lu_solve, cholesky, trsm, solve, inverse, determinant, lstsq}) {
      if (!takes(routine, m, n)) continue;
      const SolverCall call{routine, m == 8 ? 5 : 1};
      expect_solved(GetParam(),
                    suited(random_matrices(GetParam().kind, m, n, m < 12 ? 35 : 17, ++turn),
                           GetParam().kind, call),
                    call);
    }
  }
}

KOBALT_TEST_LEVELS(Own, SolverLarge, batch_levels);

using SolverHard = WithConfig;

TEST_P(SolverHard, SpectraAndRanks) {
  int turn = 0;
  for (const auto& [m, n] : {std::pair{2, 2},
                             {3, 3},
                             {3, 3},
                             {4, 4},
                             {5, 5},
                             {8, 8},
                             {7, 4},
                             {3, 6},
                             {15, 15},
                             {30, 10},
                             {34, 34}}) {
    const Config config = GetParam().varied(++turn);
    if (m > 30 && !config.is_batch() && config.width != 32) break;
    const Matrices hard = hard_matrices(config.kind, m, n, turn);
    for (const Routine routine : with_info) {
      if (takes(routine, m, n)) expect_solved(config, hard, varied(config, routine, m, n, turn));
    }
    if (m != n) continue;
    // Their Gram matrices have the same clusters and repeated values, as eigenvalues.
    Matrices gram = hard;
    for (Dense& a : gram) a = rounded(support::product(a, adjoint(a)), config.kind);
    for (const Routine routine : {eigh, cholesky}) expect_solved(config, gram, {routine});
  }
}

/// Each takes another path through the factorisation and the sweeps of a graded `eigh`.
Matrices graded_hermitian_matrices(ScalarKind kind, int n) {
  support::Sampler sampler(kind, n);
  const auto with_signs = [](const Dense& root) {
    Dense signs = support::identity(root.rows);
    for (int i = 0; i < root.rows; i += 2) signs(i, i) = -1;
    return support::product(adjoint(root), support::product(signs, root));
  };
  Dense hollow = support::hermitian(sampler.random(n, n));
  Dense saddle = hollow;
  Dense zero_row = hollow;
  Dense nearly_parallel = support::identity(n);
  for (int i = 0; i < n; ++i) {
    hollow(i, i) = zero_row(i, 1) = zero_row(1, i) = 0;
    for (int j = 0; j < n; ++j) {
      if ((i < n / 3 + 1) == (j < n / 3 + 1)) saddle(i, j) = 0;
      if (j > i) nearly_parallel(i, j) = -1;
    }
  }
  const Dense thin = sampler.random(n / 2, n);
  Matrices all{hollow,
               saddle,
               zero_row,
               with_signs(thin),
               support::product(adjoint(thin), thin),
               with_signs(nearly_parallel),
               Dense(n, n, 1)};
  for (Dense& a : all) {
    for (int t = 0; t < n * n; ++t) a.entries[t] *= std::pow(0.03, t / n % 3 + t % n % 3);
    a = rounded(support::hermitian(a), kind);
  }
  return all;
}

TEST_P(SolverHard, GradedHermitianMatrices) {
  int turn = 0;
  for (const int n : {4, 5, 8, 9, 15, 24, 34, 64}) {
    const Config config = GetParam().varied(++turn);
    if (n > 30 && !config.is_batch() && config.width != 32) break;
    for (const Routine routine : {eigh, eigh_values})
      expect_solved(config, graded_hermitian_matrices(config.kind, n), {routine});
  }
}

TEST_P(SolverHard, GradedMatricesWhosePivotsEndInRoundingErrors) {
  const ScalarKind kind = GetParam().kind;
  for (const int n : {5, 8}) {
    support::Sampler sampler(kind, n);
    Matrices gram;
    for (int count = 0; count < 100; ++count) {
      Dense root = sampler.random(n, n);
      for (Complex& x : root.entries) x *= std::pow(limits_of(kind).epsilon, sampler.below(12));
      gram.push_back(rounded(support::product(root, adjoint(root)), kind));
    }
    expect_solved(GetParam(), gram, {eigh});
  }
}

TEST_P(SolverHard, AGradedDiagonalIsItsOwnEigenvalues) {
  const int n = 12;
  Dense a(n, n);
  Dense ascending(n, 1);
  for (int i = 0; i < n; ++i) a(5 * i % n, 5 * i % n) = ascending(i, 0) = 7 * std::pow(i - 4, 5);
  EXPECT_EQ(run_solver(GetParam(), {{a}, {}, {}}, {eigh})[0].w.entries, ascending.entries);
}

TEST_P(SolverHard, ReportedMatricesAcrossTheRange) {
  int turn = 0;
  for (const support::ReportedMatrix& reported : support::reported_matrices()) {
    if (is_complex(reported.kind) && !is_complex(GetParam().kind)) continue;
    SCOPED_TRACE(reported.name + " from " + reported.source);
    const Config config = GetParam().varied(++turn);
    const Dense a = rounded(reported.a, config.kind);
    const Matrices batch = all_finite(a) ? across_the_range(reported.a, config.kind) : Matrices{a};
    for (const Routine routine : with_info) {
      if (takes(routine, a.rows, a.cols))
        expect_solved(config, batch, varied(config, routine, a.rows, a.cols, turn));
    }
  }
}

TEST_P(SolverHard, SoundMatricesNearBothEnds) {
  const Config config = GetParam();
  for (const int n : {3, 9}) {
    for (const Routine routine : all_routines) {
      const SolverCall call{routine};
      const Dense a =
          suited({support::Sampler(config.kind, 1).graded(n, n, 10)}, config.kind, call)[0];
      const int end = is_single(config.kind) ? 100 : 996;
      expect_solved(config,
                    {rounded(scaled(a, end), config.kind), rounded(scaled(a, -end), config.kind)},
                    call);
    }
  }
}

KOBALT_TEST_LEVELS(Own, SolverHard, own_levels);

using Solvers = WithConfig;

TEST_P(Solvers, BadNeighboursAreReportedAndChangeNothing) {
  for (const int n : {3, 7, 12, 33}) {
    const Config config = GetParam().varied(n);
    const Matrices hard = hard_matrices(config.kind, n, n, 5);
    Matrices pool = poisoned(hard[10], config.kind);
    for (const Routine routine : with_info) {
      const SolverCall call{routine, 1};
      expect_solved(config, poisoned(hard[10], config.kind), call);
      pool.resize(4);
      for (const int kind : {0, 5, 7, 11, 12, 15, 22}) pool.push_back(hard[kind]);
      pool.push_back(suited({hard[10]}, config.kind, call)[0]);
      const SolverResults together =
          run_solver(config, with_right_sides(pool, config.kind, call), call);
      for (std::size_t b = 0; b < pool.size(); ++b) {
        EXPECT_TRUE(
            same_bits(run_solver(config, with_right_sides({pool[b]}, config.kind, call), call)[0],
                      together[b]))
            << "matrix " << b;
      }
    }
  }
}

TEST_P(Solvers, NanInBIsReported) {
  for (const Routine routine : {solve, lstsq}) {
    const Dense a = support::identity(5);
    for (const Dense& b : poisoned(Dense(5, 1, 1), GetParam().kind))
      EXPECT_TRUE(is_solved(run_solver(GetParam(), {{a}, {b}, {}}, {routine})[0], a, b,
                            GetParam().kind, {routine}));
  }
}

TEST_P(Solvers, EqualRowsAreSingularAndIndefiniteIsSaid) {
  for (const int n : {2, 5, 12, 40}) {
    const auto result = [&](Routine routine, const Dense& a) {
      return run_solver(GetParam(), with_right_sides({a}, GetParam().kind, {routine, 1}),
                        {routine, 1})[0];
    };
    const Dense equal(n, n, 49);  // 49 times its reciprocal is not 1
    for (const Routine routine : {lu, solve, inverse})
      EXPECT_EQ(result(routine, equal).info.status, Status::singular);
    EXPECT_EQ(result(determinant, equal).info.status, Status::success);
    EXPECT_EQ(result(determinant, equal).x(0, 0), 0.0);
    Dense indefinite = support::identity(n);
    indefinite(n - 1, 0) = 2;
    EXPECT_EQ(result(cholesky, indefinite).info.status, Status::not_positive_definite);
    EXPECT_EQ(result(cholesky, Dense(n, n)).info.status, Status::not_positive_definite);
  }
}

TEST_P(Solvers, PivotsAreLapacks) {
  for (const int n : {4, 6, 8, 15, 21, 40}) {
    Matrices a = random_matrices(GetParam().kind, n, n, 3, n);
    for (int i = 0; i < n; ++i) {
      a[1](i, 0) = i == 0 ? 0 : (i % 2 == 0 ? 2 : -2);  // The first of equals wins.
      a[2](i, 0) = 1 + (i + 1) % 4 * 0x1p-22;           // The last bits decide.
    }
    const SolverResults results = run_solver(GetParam(), {a, {}, {}}, {lu});
    for (int b = 0; b < 3; ++b)
      EXPECT_TRUE(
          Verdict().near("pivots", results[b].pivots, support::lapack_lu(a[b]).second, 0).result());
  }
}

TEST_P(Solvers, APivotOutOfRangeGivesNanAndTouchesNothingElse) {
  const Matrices a(3, support::identity(3));
  Matrices pivots(3, Dense(3, 1, 2));
  pivots[0](1, 0) = 3;
  pivots[2](0, 0) = -1000000;
  const SolverResults results = run_solver(GetParam(), {a, a, pivots}, {lu_solve});
  EXPECT_TRUE(all_nan(results[0].x) && all_finite(results[1].x) && all_nan(results[2].x));
}

TEST_P(Solvers, EighObeysItsOptions) {
  for (const int n : {4, 12, 34}) {
    const SolverInputs inputs{random_matrices(GetParam().kind, n, n, 8, 3), {}, {}};
    const auto with = [&](kobalt::IterationOptions options) {
      return run_solver(GetParam(), inputs, {.routine = eigh, .iteration = options});
    };
    const auto sweeps = [&](double tolerance) {
      int total = 0;
      for (const SolverResult& result : with({tolerance})) total += result.info.sweeps;
      return total;
    };
    const SolverResult capped = with({0, 1})[0];
    EXPECT_EQ(capped.info.status, Status::not_converged);
    EXPECT_TRUE(all_finite(capped.x) && all_finite(capped.w));
    EXPECT_LT(sweeps(0.1), sweeps(0));
  }
}

KOBALT_TEST_LEVELS(Own, Solvers, own_levels);

using SolversInKernel = WithConfig;

TEST_P(SolversInKernel, ARefusedCallWritesNothing) {
  const auto expect_refused = [](const Dense& a, const SolverCall& call) {
    const SolverResult result =
        run_solver(GetParam(), with_right_sides({a}, GetParam().kind, call), call)[0];
    EXPECT_EQ(result.info.status, Status::invalid_argument);
    EXPECT_TRUE(same_bits(result.a, a) && all_nan(result.x) && all_nan(result.p) &&
                all_nan(result.w));
  };
  for (const Routine routine :
       {solve, inverse, determinant, slogdet, rcond, lstsq, pinv, polar, eigh, eigh_values})
    expect_refused(support::identity(5), {.routine = routine, .missing_work = 1});
  for (const Routine routine : {solve, inverse, determinant, slogdet, rcond, eigh})
    expect_refused(Dense(3, 4, 1), {routine});
  expect_refused(Dense(3, 4, 1), {.routine = polar, .polar = {true}});
  expect_refused(Dense(3, 4, 1), {.routine = lstsq, .rank = {NAN}});
  expect_refused(Dense(3, 4, 1), {.routine = pinv, .rank = {INFINITY}});
  expect_refused(Dense(3, 3, 1), {.routine = eigh, .iteration = {-1}});
}

KOBALT_TEST_LEVELS(Own, SolversInKernel, kernel_levels);

using SolverStatic = WithConfig;

TEST_P(SolverStatic, SoundHardAndBadMatrices) {
  const int n = GetParam().side;
  const ScalarKind kind = GetParam().kind;
  const Matrices hard = hard_matrices(kind, n, n, 1);
  for (int turn = 0; turn < 6; ++turn) {
    const Config config = GetParam().varied(turn);
    for (const Routine routine : all_routines) {
      const SolverCall call = varied(config, routine, n, n, turn);
      expect_solved(config, suited(random_matrices(kind, n, n, 3, turn), kind, call), call);
    }
  }
  for (const Routine routine : with_info) {
    for (const Matrices& a : {hard, across_the_range(hard[10], kind), poisoned(hard[10], kind)})
      expect_solved(GetParam(), a, {routine, 1});
  }
}

KOBALT_TEST_STATIC(SolverStatic);

TEST(SolverJudge, RejectsAPlantedError) {
  const Config config{ScalarKind::float64, Level::batch};
  for (const Routine routine : {lu, cholesky, trsm, solve, inverse, determinant, slogdet, rcond,
                                lstsq, pinv, polar, eigh, eigh_values}) {
    const SolverCall call{routine};
    const SolverInputs inputs = with_right_sides(
        suited(random_matrices(config.kind, 4, 4, 1, 1), config.kind, call), config.kind, call);
    const Dense b = inputs.b.empty() ? Dense() : inputs.b[0];
    SolverResult result = run_solver(config, inputs, call)[0];
    ASSERT_TRUE(is_solved(result, inputs.a[0], b, config.kind, call));
    (result.w.rows > 0 && routine != eigh ? result.w : (result.x.rows == 0 ? result.a : result.x))(
        0, 0) += 1e-9;
    EXPECT_FALSE(is_solved(result, inputs.a[0], b, config.kind, call)) << name_of(routine);
  }
}

}  // namespace
}  // namespace test
