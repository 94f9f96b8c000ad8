// Sacado's numbers, in Views and in arrays.
#include <kobalt/sacado.hpp>

#include "harness/derivatives.hpp"

namespace test {

using Fixed = Sacado::Fad::SFad<double, 2>;
using Bounded = Sacado::Fad::SLFad<double, 4>;

/// The second derivative is -2 times the first.
template <class T, class Launch>
void expect_right_in(const Launch& launch) {
  const auto entry = [](double value, double slope) {
    T x(2, value);
    x.fastAccessDx(0) = slope;
    x.fastAccessDx(1) = -2 * slope;
    return x;
  };
  const auto parts = [](const auto& x) {
    EXPECT_EQ(x.dx(1), -2 * x.dx(0));
    return std::pair<double, double>{x.val(), x.dx(0)};
  };
  expect_right_derivatives<T>(entry, parts, launch);
}

TEST(Sacado, ViewsOfSFadOnATeam) {
  expect_right_in<Fixed>([](const Steps<Fixed>& steps) { each_by_team(1, 0, steps); });
}

TEST(Sacado, ViewsOfSLFadOnAThread) {
  expect_right_in<Bounded>([](const Steps<Bounded>& steps) { each_by_thread(1, steps); });
}

TEST(Sacado, ArraysAndViewsMixAndCoefficientsHaveDerivatives) {
  const auto c = Steps<Fixed>::make<Fixed**>(2, 2);
  const auto host = Kokkos::create_mirror_view(c);
  host(0, 1) = 5;
  const Fixed a[2][2] = {{1, 2}, {3, 4}};
  const Fixed alpha(2, 0, 0.0);
  const Fixed beta(2, 1, 0.0);
  kobalt::gemm(kobalt::ThisThread{}, alpha, a, a, beta, host);
  EXPECT_EQ(host(0, 1).val(), 0);
  EXPECT_EQ(host(0, 1).dx(0), 10);
  EXPECT_EQ(host(0, 1).dx(1), 5);
}

}  // namespace test
