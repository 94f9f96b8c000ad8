// Uses each target: the compiled batch level, a functor beside Kokkos Kernels' own, and the
// reduction over ranks.
#include <cmath>
#include <kobalt/kobalt.hpp>
#ifdef WITH_kokkos_kernels
#include <KokkosBatched_Gemm_Decl.hpp>
#include <kobalt/kokkos_kernels.hpp>
#endif
#ifdef WITH_mpi
#include <kobalt/mpi.hpp>
#endif

static_assert(KOBALT_VERSION >= 100 && KOBALT_VERSION / 100 % 100 == KOBALT_VERSION_MINOR);

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace space;
  const Kokkos::View<double***> a("A", 1, 2, 2);
  const Kokkos::View<double**> s("S", 1, 2);
  const Kokkos::View<kobalt::Info*> info("info", 1);
  Kokkos::deep_copy(a, 1.5);
  kobalt::svd_values(space, a, s, info);
  kobalt::Summary summary = kobalt::summarize(space, info);
  double largest = 0;
  Kokkos::deep_copy(largest, Kokkos::subview(s, 0, 0));
  bool right = std::abs(largest - 3) < 1e-14;

#ifdef WITH_kokkos_kernels
  const Kokkos::View<double**, Kokkos::HostSpace> b("B", 1, 1);
  b(0, 0) = 3;
  const Kokkos::View<double**, Kokkos::HostSpace> c("C", 1, 1);
  using No = KokkosBatched::Trans::NoTranspose;
  kobalt::SerialGemm<No, No, KokkosBatched::Algo::Gemm::Unblocked>::invoke(1, b, b, 0, c);
  right = right && c(0, 0) == 9;
  KokkosBatched::SerialGemm<No, No, KokkosBatched::Algo::Gemm::Unblocked>::invoke(1.0, b, b, 1.0,
                                                                                  c);
  right = right && c(0, 0) == 18;
#endif
#ifdef WITH_mpi
  MPI_Init(&argc, &argv);
  summary = kobalt::all_reduce(summary, MPI_COMM_WORLD);
  MPI_Finalize();
#endif
  return right && summary.success == 1 ? 0 : 1;
}
