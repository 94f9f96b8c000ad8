// `kobalt::lanes` as a caller: its width, its refusal, and a chain of calls in scratch memory,
// where a race detector can see them. The routines' own suites have the rest, at every width.
#include <gtest/gtest.h>

#include <kobalt/kobalt.hpp>

#include "harness/launch.hpp"

namespace test {

using kobalt::Status;
constexpr bool on_gpu =
    !std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>;

TEST(Lanes, TheBestWidthIsAPowerOfTwoThatGrowsWithTheMatrix) {
  static_assert(kobalt::lanes_for<double>(3, 3) == 1);
  static_assert(kobalt::lanes_for<double>(8, 8) == (on_gpu ? 4 : 1));
  static_assert(kobalt::lanes_for<double>(16, 16) == (on_gpu ? 8 : 1));
  static_assert(kobalt::lanes_for<double>(32, 32) == (on_gpu ? 32 : 1));
  int before = 1;
  for (const int n : {0, 1, 5, 9, 17, 33, 1000, std::numeric_limits<int>::max()}) {
    const int width = kobalt::lanes_for<Kokkos::complex<double>>(n, n);
    EXPECT_TRUE(std::has_single_bit<unsigned>(width) && width >= before &&
                width <= Policy::vector_length_max())
        << n;
    before = width;
  }
}

template <int Width>
void expect_every_lane_counted() {
  if constexpr (on_gpu) {
    GTEST_SKIP() << "the SVD's tests run them";
  } else {
    std::array<int, Width> sums{};
    emulate_lanes(Width, [&] {
      sums.at(emulated_lane()) =
          kobalt::impl::sum_across<1, Width>(EmulatedLanes<Width>{}, 1 << emulated_lane());
    });
    for (const int sum : sums) EXPECT_EQ(sum, (1 << Width) - 1);
  }
}

TEST(Lanes, OfTheBatchLevelsOtherWidthsAllGetTheSumOfAll) {
  expect_every_lane_counted<5>();
  expect_every_lane_counted<6>();
  expect_every_lane_counted<10>();
}

Status cholesky_on_half_the_lanes(const Kokkos::View<double**>& a) {
  const Kokkos::View<Status> status("status");
  Kokkos::parallel_for(
      "test", Policy(1, 1, 8), KOKKOS_LAMBDA(const Member& team) {
        const kobalt::Info info = kobalt::cholesky(kobalt::lanes<4>(team), a);
        Kokkos::single(Kokkos::PerThread(team), [&] { status() = info.status; });
      });
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, status)();
}

TEST(Lanes, AGpuRefusesAWidthThatIsNotTheVectorLength) {
  const Kokkos::View<double**> a("A", 1, 1);
  Kokkos::deep_copy(a, 4);
  EXPECT_EQ(cholesky_on_half_the_lanes(a), on_gpu ? Status::invalid_argument : Status::success);
  EXPECT_EQ(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, a)(0, 0), on_gpu ? 4 : 2);
}

/// Finds the determinant of A = B B^T + I in nine ways. Each lane reads every result as soon as
/// the call returns. A `Width` of 0 is the whole team.
template <int Width>
struct Determinants {
  template <class Data>
  using Scratch =
      Kokkos::View<Data, Kokkos::LayoutRight, Kokkos::DefaultExecutionSpace::scratch_memory_space,
                   Kokkos::MemoryUnmanaged>;
  int n;
  Kokkos::View<double*> worst;
  int level = on_gpu ? 0 : 1;  // A host has only 32 KB at level 0.

  [[nodiscard]] KOKKOS_FUNCTION std::size_t work_size() const {
    return Kokkos::max(kobalt::inverse_workspace<double>(n, n),
                       kobalt::svd_graded_workspace<double>(n, n));
  }
  [[nodiscard]] std::size_t bytes() const {
    return sizeof(double) * (3 * n * n + 2 * n + work_size() + 16);
  }

  template <class Caller, class Memory>
  KOKKOS_FUNCTION double spread(const Caller& caller, const Memory& memory, int seed) const {
    const Scratch<double**> b(memory, n, n), a(memory, n, n), u(memory, n, n);
    const Scratch<double*> s(memory, n), work(memory, work_size());
    const Scratch<int*> pivots(memory, n);
    const auto worker = kobalt::impl::worker_for(caller);
    worker.for_each(n * n,
                    [&](int t) { b(t / n, t % n) = seed % 4 * Kokkos::sin(t * t + seed) / n; });
    const auto restore = [&] {
      worker.sync();
      worker.for_each(n * n, [&](int t) { a(t / n, t % n) = t / n == t % n; });
      kobalt::gemm(caller, 1, b, kobalt::transposed(b), 1, a);
    };
    double expected = 0;
    double most = 0;
    restore();
    int failures = kobalt::determinant(caller, a, expected, work).status != Status::success;
    const auto check = [&](kobalt::Info info, const auto& factor) {
      double product = 1;
      for (int i = 0; i < n; ++i) product *= Kokkos::abs(factor(i));
      failures += info.status != Status::success || !(product > 0);
      most = Kokkos::max(most, Kokkos::abs(product / expected - 1));
      restore();
    };
    check(kobalt::cholesky(caller, a), [&](int i) { return a(i, i) * a(i, i); });
    check(kobalt::lu(caller, a, pivots), [&](int i) { return a(i, i); });
    kobalt::qr(caller, a, s, work);
    check({}, [&](int i) { return a(i, i); });
    check(kobalt::eigh(caller, a, s, u, work), s);
    check(kobalt::svd(caller, kobalt::overwrite(a), kobalt::none, s, u, work), s);
    check(kobalt::svd_graded(caller, a, kobalt::none, s, u, work), s);
    // A scaled column sends `inverse` to its second try.
    for (const double scale : {1.0, 0x1p-80}) {
      worker.for_each(n, [&](int i) { a(i, 1) *= scale; });
      const kobalt::Info inverted = kobalt::inverse(caller, a, u, work);
      worker.for_each(n, [&](int j) { u(1, j) *= scale; });
      check(inverted.status == Status::success ? kobalt::cholesky(caller, u) : inverted,
            [&](int i) { return 1 / (u(i, i) * u(i, i)); });
    }
    return most + failures;
  }

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    if constexpr (Width == 0) {
      Kokkos::atomic_max(&worst(0),
                         spread(team, team.team_scratch(level), team.league_rank()) + 0x1p-99);
    } else if (team.team_rank() != 1) {
      const int seed = team.league_rank() + team.team_rank();
      Kokkos::atomic_max(
          &worst(0),
          spread(kobalt::lanes<Width>(team), team.thread_scratch(level), seed) + 0x1p-99);
    }
  }
};

template <int Width>
void expect_one_determinant(int n, int threads, int lanes) {
  const Determinants<Width> kernel{n, Kokkos::View<double*>("worst", 1)};
  Policy policy(4, on_gpu ? threads : 1, lanes);
  Width == 0 ? policy.set_scratch_size(kernel.level, Kokkos::PerTeam(kernel.bytes()))
             : policy.set_scratch_size(kernel.level, Kokkos::PerThread(kernel.bytes()));
  Kokkos::parallel_for("test", policy, kernel);
  const double worst = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, kernel.worst)(0);
  EXPECT_TRUE(worst > 0 && worst < 1e-12)
      << worst << " at " << n << ", on " << threads << " x " << lanes;
}

TEST(Lanes, AChainOfCallsNeedsNoBarrierOfItsOwn) {
  for (const int n : {3, 8, 9}) expect_one_determinant<4>(n, n < 8 ? 11 : 7, 4);
  for (const int n : {12, 30, 34}) expect_one_determinant<32>(n, n < 20 ? 3 : 1, 32);
  for (const int n : {5, 24, 34}) {
    expect_one_determinant<0>(n, 5, 16);
    expect_one_determinant<0>(n, 32, 1);
  }
}

}  // namespace test
