// A fused kernel: each team forms a product, reduces it by QR and finds its singular values, and
// only those leave scratch memory.
#include <cmath>
#include <iostream>
#include <kobalt/kobalt.hpp>
#include <numbers>

namespace {

using Policy = Kokkos::TeamPolicy<>;
using ScratchSpace = Kokkos::DefaultExecutionSpace::scratch_memory_space;
using Matrix = Kokkos::View<double**, ScratchSpace, Kokkos::MemoryUnmanaged>;
using Vector = Kokkos::View<double*, ScratchSpace, Kokkos::MemoryUnmanaged>;

constexpr int m = 24;
constexpr int n = 6;

/// Of W G, where W is m x n with orthonormal sine waves as columns, and G holds (b + 1) (j + 1) on
/// its antidiagonal. So the values are (b + 1) n down to b + 1.
Kokkos::View<double**> singular_values(int count) {
  const Kokkos::View<double**> values("values", count, n);
  constexpr std::size_t work_size = std::max<std::size_t>(kobalt::qr_workspace<double>(m, n), n);
  const std::size_t bytes = 2 * Matrix::shmem_size(m, n) + Matrix::shmem_size(n, n) +
                            Vector::shmem_size(n) + Vector::shmem_size(work_size);
  Kokkos::parallel_for(
      "fused", Policy(count, Kokkos::AUTO).set_scratch_size(0, Kokkos::PerTeam(bytes)),
      KOKKOS_LAMBDA(const Policy::member_type& team) {
        const int b = team.league_rank();
        const Matrix waves(team.team_scratch(0), m, n);
        const Matrix product(team.team_scratch(0), m, n);
        const Matrix small(team.team_scratch(0), n, n);
        const Vector tau(team.team_scratch(0), n);
        const Vector work(team.team_scratch(0), work_size);
        Kokkos::parallel_for(Kokkos::TeamVectorRange(team, small.extent_int(1)), [&](int j) {
          const double angle = std::numbers::pi * (j + 1) / (m + 1);
          for (int i = 0; i < m; ++i)
            waves(i, j) = std::sqrt(2.0 / (m + 1)) * std::sin(angle * (i + 1));
          for (int i = 0; i < n; ++i) small(i, j) = i + j == n - 1 ? (b + 1) * (j + 1) : 0;
        });

        kobalt::gemm(team, 1, waves, small, 0, product);
        kobalt::qr(team, product, tau, work);
        Kokkos::parallel_for(Kokkos::TeamVectorRange(team, small.extent_int(1)), [&](int j) {
          for (int i = 0; i < n; ++i) small(i, j) = i <= j ? product(i, j) : 0;
        });
        const kobalt::Info info = kobalt::svd_values(team, kobalt::overwrite(small),
                                                     Kokkos::subview(values, b, Kokkos::ALL), work);
        if (info.status != kobalt::Status::success) Kokkos::abort("the SVD failed");
      });
  return values;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const int count = 1000;
  const auto values =
      Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, singular_values(count));
  int wrong = 0;
  for (int b = 0; b < count; ++b) {
    for (int j = 0; j < n; ++j) wrong += std::abs(values(b, j) / (b + 1) - (n - j)) < 1e-13 ? 0 : 1;
  }
  std::cout << wrong << " of " << count * n << " singular values are wrong\n";
  return wrong == 0 ? 0 : 1;
}
