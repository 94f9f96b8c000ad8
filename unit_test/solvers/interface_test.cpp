// The solvers on C arrays, shared and ragged operands, and what they refuse.
#include <kobalt/kobalt.hpp>

#include "harness/ragged.hpp"
#include "harness/refusal.hpp"
#include "harness/verdict.hpp"
#include "support/lapack.hpp"
#include "support/samples.hpp"

namespace test {

using Space = Kokkos::DefaultExecutionSpace;
using Cube = Kokkos::View<double***>;
using Vectors = Kokkos::View<double**>;

/// The worst error of each routine on one 3 x 3 C array, inside a kernel.
double worst_on_arrays() {
  double worst = 0;
  Kokkos::parallel_reduce(
      "arrays", 1,
      KOKKOS_LAMBDA(int, double& error) {
        const kobalt::ThisThread me;
        const auto expect = [&](double x, double y) { error += Kokkos::abs(x - y); };
        const auto succeeds = [&](kobalt::Info info) { expect(static_cast<int>(info.status), 0); };
        const double swap[3][3] = {{0, 2, 0}, {4, 0, 0}, {0, 0, 1}};
        double work[kobalt::polar_workspace<double>(3, 3)];
        double x[3] = {2, 8, 3};
        succeeds(kobalt::solve(me, swap, x, x, work));
        expect(100 * x[0] + 10 * x[1] + x[2], 213);
        double factors[2][2] = {{1, 2}, {4, 1}};
        int pivots[2];
        double y[2] = {9, 4};
        succeeds(kobalt::lu(me, factors, pivots));
        kobalt::lu_solve(me, kobalt::Op::adjoint, factors, pivots, y);
        expect(10 * y[0] + y[1], 12);
        kobalt::lu_solve(me, factors, pivots, y);
        expect(7 * (10 * y[0] + y[1]), 32);
        double d = 0;
        succeeds(kobalt::determinant(me, swap, d, work));
        expect(d, -8);
        double r[3][3];
        double p[3][3];
        succeeds(kobalt::inverse(me, swap, r, work));
        expect(r[0][1], 0.25);
        succeeds(kobalt::polar(me, swap, r, p, work, {.proper = true}));
        expect(p[0][0] + p[1][1] + p[2][2], 5);
        double a[3][3] = {{4, 99, 99}, {2, 4, 99}, {0, 0, 9}};
        succeeds(kobalt::eigh(me, a, x, r, work));
        expect(100 * x[0] + 10 * x[1] + x[2], 269);
        succeeds(kobalt::cholesky(me, a));
        expect(a[1][0] + a[1][1] * a[1][1] + a[0][1], 103);
      },
      worst);
  return worst;
}

namespace {

TEST(SolverInterface, CArraysInRegisters) { EXPECT_LT(worst_on_arrays(), 1e-12); }

TEST(SolverInterface, RaggedSystemsWithAPlainSolution) {
  support::Sampler sampler(ScalarKind::float64, 1);
  Matrices a;
  Matrices b;
  for (int i = 0; i < 300; ++i) {
    a.push_back(sampler.graded(i % 41, 6, 10));
    b.push_back(sampler.random(i % 41, 1));
  }
  const Vectors x("X", 300, 6);
  const Kokkos::View<kobalt::Info*> info("info", 300);
  kobalt::lstsq(Space{}, ragged_of<double>(a, true), ragged_of<double>(b), x, info);
  const auto host = support::on_host(x);
  const std::vector<kobalt::Info> outcomes = list_of(info);
  for (int i = 0; i < 300; ++i) {
    const Dense expected = support::lapack_least_squares(a[i], b[i], 1e-10);
    ASSERT_TRUE(Verdict()
                    .holds(outcomes[i].rank == std::min(i % 41, 6), "the rank is wrong")
                    .near("X", support::dense_at(host, i), expected, 1e-12)
                    .result())
        << "matrix " << i;
  }
}

TEST(SolverInterface, RaggedSquares) {
  support::Sampler sampler(ScalarKind::float64, 2);
  Matrices all;
  for (int i = 0; i < 120; ++i) all.push_back(support::hermitian(sampler.random(i % 37, i % 37)));
  const kobalt::RaggedBatch<double> a = ragged_of<double>(all);
  const kobalt::RaggedBatch<double> v("V", a.shapes()), x("X", a.shapes()), y("Y", a.shapes());
  const kobalt::RaggedBatch<double> w("w", a.shapes(), kobalt::diagonal_shape);
  const Kokkos::View<kobalt::Info*> info("info", 120);
  kobalt::eigh(Space{}, a, w, v, info);
  kobalt::inverse(Space{}, a, x, info);
  kobalt::pinv(Space{}, a, y, info);
  const std::array<Matrices, 4> out{read(v), read(w), read(x), read(y)};
  for (int i = 0; i < 120; ++i) {
    const Wide d = support::bounds_for(all[i], ScalarKind::float64).d;
    const Dense identity = support::identity(i % 37);
    ASSERT_TRUE(
        Verdict()
            .factors("V w V^H", all[i], out[0][i], out[1][i], adjoint(out[0][i]), d)
            .product("A inverse(A)", identity, all[i], out[2][i], d * frobenius_norm(out[2][i]))
            .product("A pinv(A)", identity, all[i], out[3][i], d * frobenius_norm(out[3][i]))
            .result())
        << "matrix " << i;
  }
}

// More matrices than pass through the workspace at once on a CPU.
TEST(SolverInterface, OneMatrixServesALongBatch) {
  const int count = 65539;
  const Cube a("A", 1, 2, 2);
  Kokkos::deep_copy(a, 0.25);
  const Cube x("X", count, 2, 2);
  const Kokkos::View<kobalt::Info*> info("info", count);
  kobalt::pinv(Space{}, a, x, info);
  const auto host = support::on_host(x);
  EXPECT_TRUE(std::all_of(host.data(), host.data() + host.size(),
                          [](double entry) { return std::abs(entry - 1) < 1e-14; }));
  kobalt::solve(Space{}, a, x, x, info);
  EXPECT_EQ(kobalt::summarize(Space{}, info).singular, count);
  kobalt::trsm(Space{}, kobalt::Side::left, kobalt::Triangle::upper, kobalt::Diagonal::unit, 0, a,
               x);
  EXPECT_EQ(kobalt::check_numerics(Space{}, x).zero, 4 * count);
}

TEST(SolverInterface, RefusalsNameTheOperand) {
  const Space space;
  const Cube square("A", 2, 3, 3);
  const Cube tall("A", 2, 4, 3);
  const Vectors three("x", 2, 3);
  const Vectors four("x", 2, 4);
  const Kokkos::View<int**> pivots("pivots", 2, 4);
  const Kokkos::View<kobalt::Info*> info("info", 2);
  const auto trsm = [&](kobalt::Side side) {
    kobalt::trsm(space, side, kobalt::Triangle::lower, kobalt::Diagonal::unit, 1, square, four);
  };
  const std::vector<std::pair<std::function<void()>, std::string>> cases{
      {[&] { kobalt::lu(space, tall, pivots, info); },
       "lu: pivots is 4 long, but must be min(m, n) long, where A is 4 x 3"},
      {[&] { kobalt::lu_solve(space, square, pivots, three); },
       "lu_solve: pivots is 4 long, but must be min(m, n) long, where LU is 3 x 3"},
      {[&] { kobalt::lu_solve(space, static_cast<kobalt::Op>(7), square, pivots, three); },
       "lu_solve: op is no enumerator"},
      {[&] { kobalt::cholesky(space, tall, info); }, "cholesky: A is 4 x 3, but must be square"},
      {[&] { kobalt::cholesky_solve(space, square, four); },
       "cholesky_solve: B is 4 x 1, but must be n tall, where L is 3 x 3"},
      {[&] { trsm(kobalt::Side::right); },
       "trsm: B is 1 x 4, but must be n wide, where A is 3 x 3"},
      {[&] { trsm(static_cast<kobalt::Side>(7)); },
       "trsm: side, triangle or diagonal is no enumerator"},
      {[&] { kobalt::solve(space, square, three, square, info); },
       "solve: X is 3 x 3, but must be as wide as B, where B is 3 x 1"},
      {[&] { kobalt::inverse(space, square, tall, info); },
       "inverse: X is 4 x 3, but must be n x n, where A is 3 x 3"},
      {[&] { kobalt::determinant(space, square, Kokkos::View<double*>("d", 3), info); },
       "determinant: A has batch extent 2, but d has 3"},
      {[&] { kobalt::lstsq(space, tall, four, four, info); },
       "lstsq: X is 4 x 1, but must be as tall as A is wide, where A is 4 x 3"},
      {[&] { kobalt::lstsq(space, tall, four, three, info, {INFINITY}); },
       "lstsq: rcond is inf, but must be finite"},
      {[&] { kobalt::pinv(space, tall, tall, info); },
       "pinv: X is 4 x 3, but must be n x m, where A is 4 x 3"},
      {[&] { kobalt::polar(space, tall, tall, square, info, {true}); },
       "polar: A is 4 x 3, but must be real and square for a proper rotation"},
      {[&] { kobalt::eigh_values(space, square, four, info); },
       "eigh_values: w is 4 long, but must be n long, where A is 3 x 3"},
      {[&] { kobalt::lstsq_workspace<double>(2, 2, -1); }, ""}};
  for (const auto& [call, words] : cases)
    EXPECT_EQ(refusal(call), words.empty() ? "kobalt: a workspace query was given a negative extent"
                                           : "kobalt::" + words);
}

TEST(SolverInterface, QueriesNeverShrinkAndAreScanned) {
  const auto all = [](int m, int n, int nrhs) {
    return std::array{kobalt::solve_workspace<double>(m, n, nrhs),
                      kobalt::lstsq_workspace<double>(m, n, nrhs),
                      kobalt::pinv_workspace<double>(m, n), kobalt::eigh_workspace<double>(m, n)};
  };
  for (int t = 0; t < 20 * 20 * 4; ++t) {
    const auto here = all(t % 20, t / 20 % 20, t / 400);
    for (const auto& next :
         {all(t % 20 + 1, t / 20 % 20, t / 400), all(t % 20, t / 20 % 20 + 1, t / 400),
          all(t % 20, t / 20 % 20, t / 400 + 1)})
      ASSERT_TRUE(std::ranges::equal(here, next, [](std::size_t x, std::size_t y) {
        return x >= 1 && x <= y;
      })) << t;
  }
  const Kokkos::View<std::size_t*> offsets("offsets", 2);
  const auto shapes = view_of<kobalt::Shape>({{9, 4}, {2, 5}});
  EXPECT_EQ(kobalt::lstsq_workspace<double>(Space{}, shapes, 3, offsets).total,
            all(9, 4, 3)[1] + all(2, 5, 3)[1]);
  EXPECT_EQ(list_of(offsets)[1], all(9, 4, 3)[1]);
  EXPECT_EQ(kobalt::solve_workspace<double>(Space{}, shapes, 3).largest, all(9, 4, 3)[0]);
}

}  // namespace
}  // namespace test
