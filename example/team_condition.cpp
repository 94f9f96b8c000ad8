// The team call: each team of the user's kernel builds a matrix in scratch memory, and finds its
// condition number in the 1-norm there.
#include <cmath>
#include <iostream>
#include <kobalt/rcond.hpp>

namespace {

using Policy = Kokkos::TeamPolicy<>;
using ScratchSpace = Kokkos::DefaultExecutionSpace::scratch_memory_space;
using ScratchMatrix = Kokkos::View<double**, ScratchSpace, Kokkos::MemoryUnmanaged>;
using ScratchVector = Kokkos::View<double*, ScratchSpace, Kokkos::MemoryUnmanaged>;

/// Of the n x n Hilbert matrix, with b added to its diagonal.
Kokkos::View<double*> condition_numbers(int count, int n) {
  const Kokkos::View<double*> condition("condition", count);
  const std::size_t work_size = kobalt::rcond_workspace<double>(n, n);
  const std::size_t bytes = ScratchMatrix::shmem_size(n, n) + ScratchVector::shmem_size(work_size);
  Kokkos::parallel_for(
      "condition", Policy(count, Kokkos::AUTO).set_scratch_size(0, Kokkos::PerTeam(bytes)),
      KOKKOS_LAMBDA(const Policy::member_type& team) {
        const int b = team.league_rank();
        const ScratchMatrix a(team.team_scratch(0), n, n);
        const ScratchVector work(team.team_scratch(0), work_size);
        Kokkos::parallel_for(Kokkos::TeamVectorRange(team, n), [&](int i) {
          for (int j = 0; j < n; ++j) a(i, j) = 1.0 / (i + j + 1) + (i == j ? b : 0);
        });

        double reciprocal = 0;
        const kobalt::Info info = kobalt::rcond(team, a, reciprocal, work);
        Kokkos::single(Kokkos::PerTeam(team), [&] {
          condition(b) = info.status == kobalt::Status::success ? 1 / reciprocal : -1;
        });
      });
  return condition;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  double hilbert = 0;
  Kokkos::deep_copy(hilbert, Kokkos::subview(condition_numbers(1000, 4), 0));
  std::cout << "The 4 x 4 Hilbert matrix has condition number " << hilbert << '\n';
  return std::abs(hilbert - 28375) < 1e-3 ? 0 : 1;
}
