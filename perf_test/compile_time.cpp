// What one batch call adds to the time to compile a file that includes Kokkos.
#include <Kokkos_Core.hpp>

#ifdef CALLS_SVD
#include <kobalt/svd.hpp>

using Matrices = Kokkos::View<double***>;

void factor(const Matrices& a, const Matrices& u, const Kokkos::View<double**>& s,
            const Matrices& vh, const Kokkos::View<kobalt::Info*>& info) {
  kobalt::svd(Kokkos::DefaultExecutionSpace{}, a, u, s, vh, info);
}
#endif
