// LayoutLeft with a length whose entries collide in a CPU's cache, so that the kernels run on
// copies. Each result must have the bits that it has in a slightly longer batch.
#include <gtest/gtest.h>

#include <kobalt/kobalt.hpp>

namespace test {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;
using LeftMatrices = Kokkos::View<double***, Kokkos::LayoutLeft, Kokkos::HostSpace>;
using LeftVectors = Kokkos::View<double**, Kokkos::LayoutLeft, Kokkos::HostSpace>;
constexpr int n = 6;
constexpr int colliding = 256;

/// Most are positive definite. Some have a tiny column, and some are singular.
LeftMatrices matrices(int count, int seed) {
  const LeftMatrices a("A", count, n, n);
  for (int b = 0; b < count; ++b) {
    for (int t = 0; t < n * n && b % 50 != 7; ++t) {
      const double entry = std::sin(seed + b + 3.0 * t * t) + (t / n == t % n ? n : 0);
      a(b, t / n, t % n) = b % 9 == 2 && t % n == 1 ? 1e-9 * entry : entry;
    }
  }
  return a;
}

/// The bits of all that some calls leave of the first `used` problems of `count`.
std::vector<std::uint64_t> results(int count, int used) {
  std::vector<std::uint64_t> bits;
  const auto part = [&](const LeftMatrices& all) {
    return Kokkos::subview(all, std::pair(0, used), Kokkos::ALL, Kokkos::ALL);
  };
  const auto a = part(matrices(count, 1));
  const auto b = part(matrices(count, 2));
  const auto c = part(matrices(count, 3));
  const LeftVectors values("values", used, n);
  const Kokkos::View<kobalt::Info*, Kokkos::HostSpace> info("info", used);
  const auto note = [&] {
    Kokkos::fence();
    for (int t = 0; t < used * n * n; ++t) {
      for (const auto& x : {a, b, c})
        bits.push_back(std::bit_cast<std::uint64_t>(x(t % used, t / used / n, t / used % n)));
    }
    for (int k = 0; k < used; ++k) bits.push_back(static_cast<std::uint64_t>(info(k).status));
  };
  kobalt::gemm(Host{}, 2, a, kobalt::transposed(b), -1, c);
  note();
  kobalt::solve(Host{}, a, c, c, info);
  note();
  kobalt::svd(Host{}, a, b, values, c, info);
  note();
  kobalt::cholesky(Host{}, a, info);
  note();
  return bits;
}

TEST(CollidingEntries, ChangeNoResult) {
  for (const int used : {colliding, 77})
    EXPECT_TRUE(results(colliding, used) == results(colliding + 3, used)) << used;
}

}  // namespace
}  // namespace test
