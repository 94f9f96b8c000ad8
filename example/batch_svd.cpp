// The batch call: the SVDs of many matrices, on the default execution space.
#include <cmath>
#include <iostream>
#include <kobalt/kobalt.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace space;
  const int count = 10000;
  const int m = 8;
  const int n = 5;

  const Kokkos::View<double***> a("A", count, m, n);
  const Kokkos::View<double***> u("U", count, m, n);
  const Kokkos::View<double**> s("S", count, n);
  const Kokkos::View<double***> vh("Vh", count, n, n);
  const Kokkos::View<kobalt::Info*> info("info", count);
  Kokkos::deep_copy(a, 1.0);

  kobalt::svd(space, a, u, s, vh, info);
  const kobalt::Summary summary = kobalt::summarize(space, info);
  std::cout << summary << '\n';  // 10000 matrices: 10000 success

  // A matrix of ones has the single singular value sqrt(m n).
  double largest = 0;
  Kokkos::deep_copy(largest, Kokkos::subview(s, count - 1, 0));
  return summary.failed == 0 && std::abs(largest - std::sqrt(m * n)) < 1e-13 ? 0 : 1;
}
