// An in-kernel call runs the kernel that a test forces on it, and tells which one it chose.
#include <kobalt/solve.hpp>
#include <kobalt/svd.hpp>

#include "harness/launch.hpp"
#include "support/kernel_names.hpp"
#include "support/views.hpp"

namespace test {

using kobalt::impl::Kernel;

template <Kernel Which, int N, bool IsSvd>
struct ForcedCall {
  Kokkos::View<double[N][N]> a{"A"};
  Kokkos::View<double[N]> b{"b"};
  Kokkos::View<double[N]> x{"x"};
  Kokkos::View<double*> work{"work", 1000};
  Kokkos::View<kobalt::Info> info{"info"};
  Kokkos::View<Kernel> chosen{"chosen"};

  template <class Caller>
  KOKKOS_FUNCTION void operator()(const Caller& caller, int /*b*/) const {
    Kernel ran = Kernel::any;
    const kobalt::impl::Forcing<Which, Caller> forcing{caller, ran};
    if constexpr (IsSvd) {
      record(caller, info(), kobalt::svd_values(forcing, a, x, work));
    } else {
      record(caller, info(), kobalt::solve(forcing, a, b, x, work));
    }
    record(caller, chosen(), ran);
  }
};

/// The second difference matrix has the singular values 2 + 2 cos(k pi / (n + 1)), and for a b of
/// ones the solution k (n + 1 - k) / 2.
template <Kernel Which, int N, int Width, bool IsSvd = false>
void expect_run_by(Kernel expected) {
  const ForcedCall<Which, N, IsSvd> call;
  const auto a = Kokkos::create_mirror_view(call.a);
  for (int i = 0; i < N; ++i) {
    for (int j = 0; j < N; ++j) a(i, j) = i == j ? 2 : -static_cast<int>(std::abs(i - j) == 1);
  }
  Kokkos::deep_copy(call.a, a);
  Kokkos::deep_copy(call.b, 1);
  each_by_lanes<Width>(1, 0, call);
  EXPECT_EQ(support::name_of(support::on_host(call.chosen)()), support::name_of(expected));
  EXPECT_EQ(support::on_host(call.info)().status, kobalt::Status::success);
  const auto x = support::on_host(call.x);
  for (int k = 1; k <= N; ++k)
    EXPECT_NEAR(x(k - 1), IsSvd ? 2 + 2 * std::cos(k * M_PI / (N + 1)) : k * (N + 1 - k) / 2.0,
                1e-13);
}

TEST(Forcing, AThreadRunsEachKernelOfSolve) {
  expect_run_by<Kernel::any, 3, 1>(Kernel::closed_form);
  expect_run_by<Kernel::registers, 3, 1>(Kernel::registers);
  expect_run_by<Kernel::general, 3, 1>(Kernel::general);
}

TEST(Forcing, AThreadRunsEachKernelOfTheSvd) {
  expect_run_by<Kernel::any, 3, 1, true>(Kernel::registers);
  expect_run_by<Kernel::general, 3, 1, true>(Kernel::general);
}

TEST(Forcing, LanesTakeTheLastResortForAKernelThatTheyLack) {
  expect_run_by<Kernel::any, 8, 4>(Kernel::tile);
  expect_run_by<Kernel::registers, 8, 4>(Kernel::general);
}

}  // namespace test
