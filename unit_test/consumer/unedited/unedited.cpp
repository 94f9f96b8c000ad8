// Solves one system with Kokkos Kernels' names, and names nothing of Kobalt.
#include <KokkosBatched_Getrf.hpp>
#include <KokkosBatched_Getrs.hpp>

int main(int argc, char** argv) {
  using namespace KokkosBatched;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::View<double**, Kokkos::HostSpace> a("A", 2, 2);
  const Kokkos::View<double*, Kokkos::HostSpace> b("b", 2);
  const Kokkos::View<int*, Kokkos::HostSpace> pivots("pivots", 2);
  a(0, 1) = b(0) = b(1) = 4;
  a(1, 0) = 2;
  const int info = SerialGetrf<Algo::Getrf::Unblocked>::invoke(a, pivots);
  SerialGetrs<Trans::NoTranspose, Algo::Getrs::Unblocked>::invoke(a, pivots, b);
  return info == 0 && b(0) == 2 && b(1) == 1 ? 0 : 1;
}
