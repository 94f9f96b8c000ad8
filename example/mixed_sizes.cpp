// Matrices of mixed sizes: one workspace for all of them, sized and shared out by a scan, serves
// the serial and the team SVD in the user's own kernels. The batch call then needs none.
#include <iostream>
#include <kobalt/kobalt.hpp>

namespace {

using Space = Kokkos::DefaultExecutionSpace;
using Batch = kobalt::RaggedBatch<double>;

/// Matrix b is full of ones, so its largest singular value is the root of its number of entries.
Batch ones(int count) {
  const Kokkos::View<kobalt::Shape*> shapes("shapes", count);
  Kokkos::parallel_for(
      "shapes", count, KOKKOS_LAMBDA(int b) { shapes(b) = {1 + b % 29, 1 + b % 7}; });
  const Batch a("A", shapes);
  Kokkos::deep_copy(a.values(), 1.0);
  return a;
}

/// Counts the wrong answers, and clears them all.
int wrong(const Batch& a, const Batch& s) {
  int total = 0;
  Kokkos::parallel_reduce(
      "check", a.size(),
      KOKKOS_LAMBDA(int b, int& sum) {
        const double expected = Kokkos::sqrt(static_cast<double>(a.matrix(b).size()));
        sum += Kokkos::abs(s.vector(b)(0) - expected) < 1e-12 ? 0 : 1;
      },
      total);
  Kokkos::deep_copy(s.values(), 0.0);
  return total;
}

int run(const Space& space, int count) {
  const Batch a = ones(count);
  const Batch s("S", a.shapes(), kobalt::diagonal_shape);
  const Kokkos::View<kobalt::Info*> info("info", count);

  const Kokkos::View<std::size_t*> offsets("offsets", count + 1);
  const kobalt::WorkspaceSize size = kobalt::svd_workspace<double>(space, a.shapes(), offsets);
  const Kokkos::View<double*> work("work", size.total);
  Kokkos::parallel_for(
      "serial", count, KOKKOS_LAMBDA(int b) {
        const auto own = Kokkos::subview(work, Kokkos::pair(offsets(b), offsets(b + 1)));
        info(b) = kobalt::svd_values(kobalt::ThisThread{}, a.matrix(b), s.vector(b), own);
      });
  int failures = wrong(a, s);

  using Teams = Kokkos::TeamPolicy<Space>;
  Kokkos::parallel_for(
      "team", Teams(count, Kokkos::AUTO), KOKKOS_LAMBDA(const Teams::member_type& team) {
        const int b = team.league_rank();
        const auto own = Kokkos::subview(work, Kokkos::pair(offsets(b), offsets(b + 1)));
        const kobalt::Info outcome = kobalt::svd_values(team, a.matrix(b), s.vector(b), own);
        Kokkos::single(Kokkos::PerTeam(team), [&] { info(b) = outcome; });
      });
  failures += wrong(a, s);

  kobalt::svd_values(space, a, s, info);
  failures += wrong(a, s);
  std::cout << "Workspace: " << size.total << " scalars, against " << count * size.largest
            << " if each matrix had the largest one's.\nWrong answers: " << failures << '\n';
  return failures;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run(Space{}, 5000) == 0 ? 0 : 1;
}
