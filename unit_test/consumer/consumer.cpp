// Uses both installed targets: the compiled batch level, and a functor.
#include <cmath>
#include <kobalt/kobalt.hpp>
#include <kobalt/kokkos_kernels.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultHostExecutionSpace space;
  const Kokkos::View<double***, Kokkos::HostSpace> a("A", 1, 2, 2);
  const Kokkos::View<double**, Kokkos::HostSpace> s("S", 1, 2);
  const Kokkos::View<double*, Kokkos::HostSpace> again("S", 2);
  const Kokkos::View<double*, Kokkos::HostSpace> work("work", 2);
  const Kokkos::View<kobalt::Info*, Kokkos::HostSpace> info("info", 1);
  Kokkos::deep_copy(a, 1.5);
  kobalt::svd_values(space, a, s, info);
  const int code = kobalt::SerialSVD::invoke(
      KokkosBatched::SVD_S_Tag{}, Kokkos::subview(a, 0, Kokkos::ALL, Kokkos::ALL), again, work);
  const bool right = std::abs(s(0, 0) - 3) < 1e-14 && std::abs(again(0) - 3) < 1e-14;
  return right && code == 0 && kobalt::summarize(space, info).failed == 0 ? 0 : 1;
}
