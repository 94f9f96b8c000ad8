// Number types of a user's own, through `kobalt::NumberTraits`.
#include <gtest/gtest.h>

#include <kobalt/kobalt.hpp>

#include "harness/derivatives.hpp"

namespace test {

/// A value and its derivative. Without `Marked`, it is a plain number whose slope is always 0.
template <bool Marked>
struct Dual {
  double value = 0;
  double slope = 0;

  Dual() = default;
  KOKKOS_FUNCTION explicit Dual(double x, double dx = 0) : value(x), slope(Marked ? dx : 0) {}

  KOKKOS_FUNCTION friend Dual operator-(Dual a) { return Dual(-a.value, -a.slope); }
  KOKKOS_FUNCTION friend Dual operator+(Dual a, Dual b) {
    return Dual(a.value + b.value, a.slope + b.slope);
  }
  KOKKOS_FUNCTION friend Dual operator-(Dual a, Dual b) { return a + -b; }
  KOKKOS_FUNCTION friend Dual operator*(Dual a, Dual b) {
    return Dual(a.value * b.value, a.slope * b.value + a.value * b.slope);
  }
  KOKKOS_FUNCTION friend Dual operator/(Dual a, Dual b) {
    return Dual(a.value / b.value, (a.slope - a.value / b.value * b.slope) / b.value);
  }
  KOKKOS_FUNCTION friend bool operator==(Dual a, Dual b) { return a.value == b.value; }
  KOKKOS_FUNCTION friend bool operator<(Dual a, Dual b) { return a.value < b.value; }
  KOKKOS_FUNCTION friend bool operator>(Dual a, Dual b) { return a.value > b.value; }
};

}  // namespace test

template <bool Marked>
struct kobalt::NumberTraits<test::Dual<Marked>> : RealNumberTraits<test::Dual<Marked>, double> {
  using T = test::Dual<Marked>;
  static constexpr bool carries_derivatives = Marked;

  KOKKOS_FUNCTION static double value(const T& x) { return x.value; }
  KOKKOS_FUNCTION static T sqrt(const T& x) {
    return T(Kokkos::sqrt(x.value), x.slope / (2 * Kokkos::sqrt(x.value)));
  }
};

namespace test {

using kobalt::Status;
using Kokkos::ALL;
using Kokkos::subview;
constexpr int n = 5;

/// Operands whose slice 0 is A(t) = H + t I at t = 1, for Hilbert's H. The others are zero.
template <class T>
struct Operands {
  Kokkos::View<T***, Kokkos::LayoutRight> all{"all", 14, n, n};
  Kokkos::View<T*> work{"work",
                        kobalt::expm_workspace<T>(n, n) + kobalt::lstsq_workspace<T>(n, n, n)};
  Kokkos::View<int*> pivots{"pivots", n};
  Kokkos::View<int> failures{"failures"};

  Operands() {
    const auto host = Kokkos::create_mirror_view(all);
    for (int t = 0; t < n * n; ++t) {
      const int i = t / n;
      const int j = t % n;
      host(0, i, j) = T(1.0 / (i + j + 1) + (i == j), i == j);
    }
    Kokkos::deep_copy(all, host);
  }

  [[nodiscard]] KOKKOS_FUNCTION auto at(int which) const { return subview(all, which, ALL, ALL); }
  KOKKOS_FUNCTION void note(kobalt::Info info) const {
    if (info.status != Status::success) Kokkos::atomic_inc(&failures());
  }
};

TEST(Numbers, DerivativesAreThoseOfFiniteDifferences) {
  using T = Dual<true>;
  const auto expect_right = [](const auto& launch) {
    expect_right_derivatives<T>([](double value, double slope) { return T(value, slope); },
                                [](const T& x) { return std::pair{x.value, x.slope}; }, launch);
  };
  expect_right([](const Steps<T>& steps) { each_by_thread(1, steps); });
  expect_right([](const Steps<T>& steps) { each_by_team(1, 0, steps); });
  expect_right([](const Steps<T>& steps) { each_in_thread_range<4>(1, 1, steps); });
}

TEST(Numbers, AResultThatHasNoDerivativeGetsNaN) {
  using T = Dual<true>;
  const auto of_zeros = [](Step step) {
    return take_step<T>(
        {step, Dense(2, 2), support::Sampler(support::ScalarKind::float64, 1).random(2, 2)},
        [](double value, double slope) { return T(value, slope); },
        [](const Steps<T>& steps) { each_by_thread(1, steps); });
  };
  EXPECT_EQ(of_zeros(Step::qr)(0, 0, 0).value, 0);
  EXPECT_TRUE(std::isnan(of_zeros(Step::qr)(0, 0, 0).slope));
  EXPECT_TRUE(std::isnan(of_zeros(Step::polar)(2, 0, 1).slope));
}

TEST(Numbers, TheLogarithmOfADeterminantHasItsDerivative) {
  using T = Dual<true>;
  const T a[2][2] = {{T(-2, 1), T(0)}, {T(5), T(4, 3)}};
  T sign;
  T log_abs;
  EXPECT_EQ(kobalt::slogdet(kobalt::ThisThread{}, a, sign, log_abs).status, Status::success);
  EXPECT_EQ(sign.value, -1);
  EXPECT_NEAR(sign.slope, 0, 1e-15);
  EXPECT_NEAR(log_abs.value, std::log(8), 1e-15);
  EXPECT_NEAR(log_abs.slope, -1.0 / 2 + 3.0 / 4, 1e-15);
}

/// Leaves A in slices 1 to 5 and 10 to 13, each rebuilt from another factorisation.
struct Rebuilt : Operands<Dual<false>> {
  using T = Dual<false>;

  KOKKOS_FUNCTION void operator()(kobalt::ThisThread caller, int /*b*/) const {
    T values[n];
    const auto rebuild = [&](int which, const auto& right) {
      for (int t = 0; t < n * n; ++t) at(8)(t / n, t % n) = at(6)(t / n, t % n) * values[t % n];
      kobalt::gemm(caller, 1, at(8), right, 0, at(which));
    };
    note(kobalt::svd(caller, at(0), at(6), values, at(7), work));
    rebuild(1, at(7));
    note(kobalt::eigh(caller, at(0), values, at(6), work));
    rebuild(2, kobalt::transposed(at(6)));
    note(kobalt::polar(caller, at(0), at(6), at(3), work));
    note(kobalt::pinv(caller, at(0), at(7), work));
    note(kobalt::lstsq(caller, at(7), at(6), at(4), work));
    kobalt::gemm(caller, 1, at(0), at(6), 0, at(7));
    kobalt::qr(caller, at(7), values, work);
    for (int t = 0; t < n * n; ++t)
      at(5)(t / n, t % n) = t / n <= t % n ? at(7)(t / n, t % n) : T(0);
    kobalt::apply_q(caller, kobalt::Side::left, kobalt::Op::none, at(7), values, at(5), work);
    note(kobalt::qr_pivoted(caller, at(7), values, pivots, work));
    note(kobalt::determinant(caller, at(6), at(9)(0, 0), work));
    note(kobalt::slogdet(caller, at(6), at(9)(0, 1), at(9)(0, 2), work));
    note(kobalt::rcond(caller, at(6), at(9)(0, 3), work));
    note(kobalt::svd_graded(caller, at(0), at(6), values, at(7), work));
    rebuild(10, at(7));
    note(kobalt::schur(caller, at(0), at(7), at(6), work));
    for (int i = 0; i < n; ++i) values[i] = at(7)(i, i);
    rebuild(11, kobalt::transposed(at(6)));
    note(kobalt::hermitian_function(caller, kobalt::Function::log, at(0), at(7), work));
    note(kobalt::expm(caller, at(7), at(12), work));
    for (int t = 0; t < n * n; ++t) at(7)(t / n, t % n) = T(t / n == t % n ? 1 : 0);
    note(kobalt::eigh_generalized(caller, at(0), at(7), values, at(6), work));
    rebuild(13, kobalt::transposed(at(6)));
  }
};

TEST(Numbers, ATypeWithoutDerivativesHasEveryRoutine) {
  const Rebuilt x;
  each_by_thread(1, x);
  const auto all = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, x.all);
  EXPECT_EQ(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, x.failures)(), 0);
  for (int t = 0; t < 9 * n * n; ++t) {
    const int which = t / (n * n) + (t < 5 * n * n ? 1 : 5);
    ASSERT_NEAR(all(which, t / n % n, t % n).value, all(0, t / n % n, t % n).value, 1e-13)
        << "slice " << which;
  }
  // The determinant, its sign and logarithm, and rcond of the polar factor, which is the identity.
  for (int j = 0; j < 4; ++j) EXPECT_NEAR(all(9, 0, j).value, j == 2 ? 0 : 1, 1e-13) << j;
}

}  // namespace test
