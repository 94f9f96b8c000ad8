// Number types of a user's own, through `kobalt::NumberTraits`.
#include <gtest/gtest.h>

#include <kobalt/kobalt.hpp>

#include "harness/launch.hpp"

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
  Kokkos::View<T***, Kokkos::LayoutRight> all{"all", 11, n, n};
  Kokkos::View<T*> work{"work",
                        kobalt::pinv_workspace<T>(n, n) + kobalt::lstsq_workspace<T>(n, n, n)};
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

/// Leaves A^-1 in slices 1 to 4, each by another way.
struct DirectInverses : Operands<Dual<true>> {
  template <class Caller>
  KOKKOS_FUNCTION void operator()(const Caller& caller, int /*b*/) const {
    note(kobalt::inverse(caller, at(0), at(1), work));
    kobalt::gemm(caller, 1, at(0), at(1), 0, at(5));  // the identity, whose derivative is 0
    note(kobalt::solve(caller, at(0), at(5), at(2), work));
    for (const int which : {3, 4}) {
      kobalt::gemm(caller, 1, at(5), at(5), 0, at(which));
      kobalt::gemm(caller, 1, at(0), at(5), 0, at(which + 3));
    }
    note(kobalt::lu(caller, at(6), pivots));
    kobalt::lu_solve(caller, at(6), pivots, at(3));
    note(kobalt::cholesky(caller, at(7)));
    kobalt::cholesky_solve(caller, at(7), at(4));
  }
};

TEST(Numbers, DirectRoutinesGiveRightDerivatives) {
  for (int way = 0; way < 3; ++way) {
    const DirectInverses x;
    if (way == 0) each_by_thread(1, x);
    if (way == 1) each_by_team(1, 0, x);
    if (way == 2) each_in_thread_range<4>(1, 1, x);
    const auto all = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, x.all);
    EXPECT_EQ(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, x.failures)(), 0);
    for (int t = 0; t < 4 * n * n; ++t) {
      const int which = 1 + t / (n * n);
      const int i = t / n % n;
      const int j = t % n;
      double identity = 0;
      double square = 0;  // The derivative of A^-1 is -A^-2.
      for (int k = 0; k < n; ++k) {
        identity += all(0, i, k).value * all(which, k, j).value;
        square += all(which, i, k).value * all(which, k, j).value;
      }
      ASSERT_NEAR(identity, i == j, 1e-14) << "way " << way << ", slice " << which;
      ASSERT_NEAR(all(which, i, j).slope, -square, 1e-14) << "way " << way << ", slice " << which;
    }
  }
}

/// Leaves A in slices 1 to 5 and 10, each rebuilt from another factorisation.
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
  }
};

TEST(Numbers, ATypeWithoutDerivativesHasEveryRoutine) {
  const Rebuilt x;
  each_by_thread(1, x);
  const auto all = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, x.all);
  EXPECT_EQ(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, x.failures)(), 0);
  for (int t = 0; t < 6 * n * n; ++t) {
    const int which = t < 5 * n * n ? 1 + t / (n * n) : 10;
    ASSERT_NEAR(all(which, t / n % n, t % n).value, all(0, t / n % n, t % n).value, 1e-13)
        << "slice " << which;
  }
  // The determinant, its sign and logarithm, and rcond of the polar factor, which is the identity.
  for (int j = 0; j < 4; ++j) EXPECT_NEAR(all(9, 0, j).value, j == 2 ? 0 : 1, 1e-13) << j;
}

}  // namespace test
