// The banded routines' forms of operand, and their refusals.
#include <kobalt/kobalt.hpp>

#include "harness/cases.hpp"
#include "harness/ragged.hpp"
#include "harness/refusal.hpp"
#include "support/band.hpp"

namespace test::banded {

using kobalt::Info;
using kobalt::Status;
using Kokkos::View;
using Space = Kokkos::DefaultExecutionSpace;
constexpr auto kind = ScalarKind::float64;

TEST(BandInterface, MixedSizes) {
  std::vector<support::BandMatrix> a;
  Matrices lower, diagonal, upper, for_lu, for_cholesky, b;
  for (const int n : {5, 1, 190, 0, 2, 190, 5}) {
    const auto& one = a.emplace_back(support::definite_band(kind, n, 1, a.size()));
    lower.push_back(one.diagonal(-1));
    diagonal.push_back(one.diagonal(0));
    upper.push_back(one.diagonal(1));
    for_lu.push_back(one.storage(2, NAN));
    for_cholesky.push_back(one.storage(0, NAN));
    b.push_back(random_matrices(kind, n, 1, 1, a.size())[0]);
  }
  const auto ragged = [](const Matrices& all) { return ragged_of<double>(all, true); };
  const std::array x{ragged(b), ragged(b), ragged(b)};
  const auto lu = ragged(for_lu);
  const auto l = ragged(for_cholesky);
  std::vector<kobalt::Shape> shapes;
  for (const Dense& one : b) shapes.push_back({one.rows, 1});
  const kobalt::RaggedBatch<std::int64_t> pivots("pivots", view_of(shapes));
  const View<Info*> info("info", a.size());
  kobalt::set_numerics_check(kobalt::NumericsCheck::fail);
  kobalt::tridiagonal_solve(Space{}, ragged(lower), ragged(diagonal), ragged(upper), ragged(b),
                            x[0], info);
  kobalt::band_lu(Space{}, {1, 1}, lu, pivots, info);
  kobalt::band_lu_solve(Space{}, {1, 1}, lu, pivots, x[1]);
  kobalt::band_cholesky(Space{}, l, info);
  kobalt::band_cholesky_solve(Space{}, l, x[2]);
  for (const auto& found : x) {
    const Matrices all = read(found);
    for (std::size_t i = 0; i < a.size(); ++i)
      EXPECT_LE(relative_residual(a[i], b[i], all[i], kind), 1);
  }

  for_lu[2](1, 7) = INFINITY;
  try {
    kobalt::band_lu(Space{}, {1, 1}, ragged(for_lu), pivots, info);
    ADD_FAILURE() << "the check missed an entry of the band";
  } catch (const std::exception& error) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "input AB has 0 NaN, 1 Inf", error.what());
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "matrix 2, row 1, column 7", error.what());
  }
  kobalt::set_numerics_check(kobalt::NumericsCheck::off);
}

TEST(BandInterface, MoreLeadingIndicesAndAMask) {
  const View<double***> beside("beside", 2, 3, 1), diagonal("diagonal", 2, 3, 2), x("x", 2, 3, 2);
  const View<Info**> info("info", 2, 3);
  Kokkos::deep_copy(beside, 1);
  Kokkos::deep_copy(diagonal, 3);
  Kokkos::deep_copy(x, 8);
  kobalt::tridiagonal_solve(Space{}, beside, diagonal, beside, x, x, info);
  const auto first = [](const View<double***>& all) {
    return Kokkos::subview(all, 0, Kokkos::ALL, Kokkos::ALL);
  };
  kobalt::tridiagonal_solve(kobalt::where(Space{}, view_of<int>({0, 1, 0})), first(beside),
                            first(diagonal), first(beside), first(x), first(x),
                            Kokkos::subview(info, 0, Kokkos::ALL));
  const auto found = support::on_host(x);
  for (int t = 0; t < 12; ++t)
    EXPECT_NEAR(found(t / 6, t / 2 % 3, t % 2), t / 2 == 1 ? 0.5 : 2, 1e-15);
}

TEST(BandInterface, StaticExtentsNeedNoWork) {
  const double beside[2] = {1, 1};
  const double diagonal[3] = {0, 0, 1};
  double x[3] = {2, 4, 5};
  EXPECT_EQ(kobalt::tridiagonal_solve(kobalt::ThisThread{}, beside, diagonal, beside, x, x).status,
            Status::success);
  EXPECT_EQ(std::vector(x, x + 3), (std::vector<double>{1, 2, 3}));
}

TEST(BandInterface, APivotOutsideTheBandLeavesNaN) {
  const View<double***> ab("AB", 2, 4, 300);
  const View<double**> b("B", 2, 300);
  const View<int**> pivots("pivots", 2, 300);
  Kokkos::deep_copy(ab, 1);
  Kokkos::deep_copy(pivots, 1 << 30);
  kobalt::band_lu_solve(Space{}, {1, 1}, ab, pivots, b);
  EXPECT_TRUE(std::isnan(support::on_host(b)(1, 0)));
}

TEST(BandInterface, RefusalsNameTheCause) {
  const View<double***> ab("AB", 2, 4, 5);
  const View<double**> five("five", 2, 5), four("four", 2, 4), x("X", 2, 5);
  const View<int**> pivots("pivots", 2, 5);
  const View<Info*> info("info", 2);
  EXPECT_EQ(refusal([&] { kobalt::band_lu(Space{}, {2, 0}, ab, pivots, info); }),
            "kobalt::band_lu: AB is 4 x 5, but must be at least 2 lower + upper + 1 tall");
  EXPECT_EQ(refusal([&] { kobalt::band_lu_solve(Space{}, {1, -1}, ab, pivots, x); }),
            "kobalt::band_lu_solve: AB is 4 x 5, but must be of a band whose lower and upper are "
            "not negative");
  EXPECT_EQ(refusal([&] { kobalt::band_cholesky_solve(Space{}, ab, four); }),
            "kobalt::band_cholesky_solve: B is 4 x 1, but must be n tall, where AB is 4 x 5");
  EXPECT_EQ(refusal([&] { kobalt::tridiagonal_solve(Space{}, four, five, five, five, x, info); }),
            "kobalt::tridiagonal_solve: upper is 5 long, but must be n - 1 long, where diagonal "
            "is 5 long");

  double small[3][2] = {};
  int places[2] = {};
  double two[2] = {1, 1};
  const double one[1] = {0};
  double work[3];
  EXPECT_EQ(kobalt::band_lu(kobalt::ThisThread{}, {1, 1}, small, places).status,
            Status::invalid_argument);
  EXPECT_EQ(kobalt::tridiagonal_solve(kobalt::ThisThread{}, one, two, one, two, two, work).status,
            Status::invalid_argument);
}

}  // namespace test::banded
