// The forms of operand of the eigenvalue problems and the functions, and their refusals.
#include <kobalt/kobalt.hpp>

#include "harness/cases.hpp"
#include "harness/ragged.hpp"
#include "harness/refusal.hpp"
#include "support/spectral.hpp"

namespace test::functions {

using kobalt::Function;
using kobalt::Info;
using kobalt::Status;
using Kokkos::View;
using Space = Kokkos::DefaultExecutionSpace;
using Z = Kokkos::complex<double>;
constexpr auto kind = ScalarKind::float64;

TEST(FunctionInterface, MixedSizes) {
  Matrices a, b, columns;
  for (const int n : {5, 1, 30, 0, 2, 3, 5}) {
    a.push_back(random_matrices(kind, n, n, 1, a.size())[0]);
    b.push_back(definite_from(a.back(), kind));
    columns.emplace_back(n, 1);
  }
  const auto ragged = [](const Matrices& all) { return ragged_of<double>(all, true); };
  const std::array x{ragged(a), ragged(a), ragged(a), ragged(a), ragged(a), ragged(columns)};
  const auto w = ragged_of<Z>(columns);
  const auto v = ragged_of<Z>(a);
  const View<Info*> info("info", a.size());
  kobalt::set_numerics_check(kobalt::NumericsCheck::fail);
  kobalt::eig(Space{}, ragged(a), w, v, info);
  kobalt::schur(Space{}, ragged(a), x[0], x[1], info);
  kobalt::expm(Space{}, ragged(a), x[2], info);
  kobalt::hermitian_function(Space{}, Function::sqrt, ragged(b), x[3], info);
  kobalt::eigh_generalized(Space{}, ragged(a), ragged(b), x[5], x[4], info);
  kobalt::set_numerics_check(kobalt::NumericsCheck::off);
  for (std::size_t i = 0; i < a.size(); ++i) {
    const auto at = [&](const auto& batch) { return read(batch)[i]; };
    const support::Wide e = bounds_for(a[i], kind).e;
    EXPECT_LE(eigenpair_error(a[i], at(w), at(v), kind), 1);
    EXPECT_LE(relative_error(product(at(x[1]), at(x[0])), product(a[i], at(x[1]))), e);
    EXPECT_LE(relative_error(at(x[2]), exponential(a[i])), e);
    EXPECT_LE(relative_error(product(at(x[3]), at(x[3])), b[i]), e);
    if (a[i].rows == 0) continue;
    EXPECT_LE(pencil_error(hermitian(a[i]), b[i], at(x[5]), at(x[4]), kind), 1);
  }
}

TEST(FunctionInterface, InPlaceUnderAMask) {
  const View<double***> a("A", 2, 2, 2);
  const View<Info*> info("info", 2);
  const View<bool*> mask("mask", 2);
  Kokkos::deep_copy(a, 0.5);
  Kokkos::deep_copy(Kokkos::subview(mask, 1), true);
  kobalt::expm(kobalt::where(Space{}, mask), a, a, info);
  EXPECT_NEAR(support::on_host(a)(1, 0, 1), std::expm1(1) / 2, 1e-15);
  kobalt::hermitian_function(kobalt::where(Space{}, mask), Function::log, a, a, info);
  EXPECT_NEAR(support::on_host(a)(1, 0, 1), 0.5, 1e-15);
  EXPECT_EQ(support::on_host(a)(0, 0, 1), 0.5);
}

TEST(FunctionInterface, ABatchIsRefusedWithTheCause) {
  const View<double***> a("A", 2, 3, 3), x("X", 2, 3, 3), wide("wide", 2, 3, 4);
  const View<Z**> w("w", 2, 2);
  const View<double**> real_w("w", 2, 3);
  const View<Info*> info("info", 2);
  const Space s;
  const auto expect = [](const char* words, const std::function<void()>& call) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, words, refusal(call));
  };
  expect("kobalt::eig_values: w is 2 long", [&] { kobalt::eig_values(s, a, w, info); });
  expect("kobalt::schur: Q is 3 x 4", [&] { kobalt::schur(s, a, x, wide, info); });
  expect("max_sweeps", [&] { kobalt::schur(s, a, x, kobalt::none, info, {0, -1}); });
  expect("kobalt::expm: A is 3 x 4, but must be square", [&] { kobalt::expm(s, wide, x, info); });
  expect("kobalt::eigh_generalized: B is 3 x 4",
         [&] { kobalt::eigh_generalized(s, a, wide, real_w, x, info); });
  expect("enumerator",
         [&] { kobalt::hermitian_function(s, static_cast<Function>(4), a, x, info); });
}

TEST(FunctionInterface, ArraysNeedNoWork) {
  const double a[2][2] = {{0, -2}, {2, 0}};
  std::complex<double> w[2];
  std::complex<double> v[2][2];
  EXPECT_EQ(kobalt::eig(kobalt::ThisThread{}, a, w, v).status, Status::success);
  EXPECT_LT(std::abs(w[1] - Complex(0, 2)), 1e-15);
  EXPECT_LT(std::abs(v[0][1] / v[1][1] - Complex(0, 1)), 1e-15);
  double x[2][2];
  double too_short[3];
  EXPECT_EQ(kobalt::expm(kobalt::ThisThread{}, a, x).status, Status::success);
  EXPECT_EQ(kobalt::expm(kobalt::ThisThread{}, a, x, too_short).status, Status::invalid_argument);
  EXPECT_NEAR(x[1][0], std::sin(2), 1e-15);
}

struct Power {
  double exponent;
  KOKKOS_FUNCTION double operator()(double x) const { return Kokkos::pow(x, exponent); }
};

TEST(FunctionInterface, ACallableSaysWhereItHasNoValue) {
  const double a[2][2] = {{1, NAN}, {2, 1}};
  double x[2][2];
  const auto status = [&](double exponent) {
    return kobalt::hermitian_function(kobalt::ThisThread{}, Power{exponent}, a, x).status;
  };
  EXPECT_EQ(status(0.5), Status::not_positive_definite);
  EXPECT_EQ(status(1000), Status::non_finite);
  EXPECT_EQ(status(3), Status::success);
  EXPECT_NEAR(x[0][1], 14, 1e-13);
}

}  // namespace test::functions
