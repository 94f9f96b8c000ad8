// The short calls of the manual, each with a check of its answer.
#include <iostream>
#include <kobalt/kobalt.hpp>

namespace {

using Kokkos::ALL;
using Kokkos::subview;
using Space = Kokkos::DefaultExecutionSpace;
using Team = Kokkos::TeamPolicy<>::member_type;
constexpr int count = 100;

/// Each matrix is twice the identity.
template <class View>
View doubling(const View& all) {
  Kokkos::parallel_for(
      "fill", all.extent(0), KOKKOS_LAMBDA(int b) {
        for (int i = 0; i < all.extent_int(1); ++i) all(b, i, i) = 2;
      });
  return all;
}

template <class View>
bool is_near(const View& one, double expected) {
  double value = 0;
  Kokkos::deep_copy(value, one);
  return Kokkos::abs(value - expected) < 1e-14;
}

/// Each level halves the last one's answer.
bool four_levels(const Space& space) {
  const auto A = doubling(Kokkos::View<double* [8][8], Kokkos::LayoutRight>("A", count));
  const Kokkos::View<double* [8], Kokkos::LayoutRight> x("x", count);
  const Kokkos::View<kobalt::Info*> info("info", count);
  const Kokkos::View<double**, Kokkos::LayoutRight> work("work", count,
                                                         kobalt::solve_workspace<double>(8, 8, 1));
  Kokkos::deep_copy(x, 16.0);

  kobalt::solve(space, A, x, x, info);

  Kokkos::parallel_for(
      "thread", count, KOKKOS_LAMBDA(int b) {
        const auto xb = subview(x, b, ALL);
        info(b) = kobalt::solve(kobalt::ThisThread{}, subview(A, b, ALL, ALL), xb, xb);
      });

  constexpr int lanes = kobalt::lanes_for<double>(8, 8);
  const int threads = lanes > 1 ? 128 / lanes : 1;
  Kokkos::parallel_for(
      "lanes", Kokkos::TeamPolicy<>((count + threads - 1) / threads, threads, lanes),
      KOKKOS_LAMBDA(const Team& team) {
        const int b = team.league_rank() * team.team_size() + team.team_rank();
        if (b >= count) return;
        const auto xb = subview(x, b, ALL);
        info(b) = kobalt::solve(kobalt::lanes<lanes>(team), subview(A, b, ALL, ALL), xb, xb);
      });

  Kokkos::parallel_for(
      "team", Kokkos::TeamPolicy<>(count, 1, kobalt::lanes_for<double>(64, 64)),
      KOKKOS_LAMBDA(const Team& team) {
        const int b = team.league_rank();
        const auto xb = subview(x, b, ALL);
        info(b) = kobalt::solve(team, subview(A, b, ALL, ALL), xb, xb, subview(work, b, ALL));
      });
  return is_near(subview(x, count - 1, 7), 1) && kobalt::summarize(space, info).failed == 0;
}

bool on_the_stack() {
  double F[3][3] = {{1, 0.2, 0}, {0, 1, 0}, {0, 0, 1}}, R[3][3], U[3][3];
  const kobalt::Info info = kobalt::polar(kobalt::ThisThread{}, F, R, U, {.proper = true});
  // A shear of 0.2 turns by the angle whose tangent is 0.1.
  return info.status == kobalt::Status::success && Kokkos::abs(R[0][1] / R[0][0] - 0.1) < 1e-14;
}

bool two_indices(const Space& space, int cells, int points) {
  Kokkos::View<double** [3][3]> F("F", cells, points), X("X", cells, points);
  Kokkos::View<kobalt::Info**> info("info", cells, points);
  doubling(subview(F, ALL, 1, ALL, ALL));
  kobalt::inverse(space, F, X, info);
  return kobalt::summarize(space, info).singular == cells * (points - 1) &&
         is_near(subview(X, 0, 1, 2, 2), 0.5);
}

bool masked(const Space& space) {
  const auto J = doubling(Kokkos::View<double***>("J", count, 2, 2));
  const Kokkos::View<double**> residual("residual", count, 2), step("step", count, 2);
  const Kokkos::View<kobalt::Info*> info("info", count);
  Kokkos::deep_copy(residual, 1.0);

  Kokkos::View<bool*> active("active", count);
  Kokkos::deep_copy(subview(active, 7), true);
  kobalt::solve(kobalt::where(space, active), J, residual, step, info);
  return is_near(subview(step, 7, 0), 0.5) && is_near(subview(step, 8, 0), 0);
}

bool product_and_print(const Space& space) {
  const auto A = doubling(Kokkos::View<double***>("A", count, 2, 2));
  const auto B = doubling(Kokkos::View<double***>("B", count, 2, 2));
  const Kokkos::View<double***> C("C", count, 2, 2);
  kobalt::gemm(space, 1, kobalt::adjoint(A), kobalt::transposed(B), 0, C);
  kobalt::print(std::cout, Kokkos::subview(A, 2, Kokkos::ALL, Kokkos::ALL), {.corner = 3});
  return is_near(subview(C, 2, 1, 1), 4);
}

bool ragged(const Space& space) {
  const Kokkos::View<kobalt::Shape*> shapes("shapes", count);
  const Kokkos::View<kobalt::Info*> info("info", count);
  Kokkos::parallel_for(
      "shapes", count, KOKKOS_LAMBDA(int b) { shapes(b) = {4 + b % 3, 1 + b % 5}; });

  const kobalt::RaggedBatch<double> a("A", shapes);  // shapes is a View<kobalt::Shape*>
  const kobalt::RaggedBatch<double> u("U", shapes, kobalt::left_factor_shape);
  const kobalt::RaggedBatch<double> s("S", shapes, kobalt::diagonal_shape);
  const kobalt::RaggedBatch<double> vh("Vh", shapes, kobalt::right_factor_shape);
  Kokkos::deep_copy(a.values(), 1.0);
  kobalt::svd(space, a, u, s, vh, info);
  return is_near(subview(s.values(), 0), 2);
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Space space;
  const std::array right{four_levels(space), on_the_stack(),           two_indices(space, 5, 4),
                         masked(space),      product_and_print(space), ragged(space)};
  const auto total = std::ranges::count(right, true);
  std::cout << total << " of " << right.size() << " answers are right\n";
  return total == std::ssize(right) ? 0 : 1;
}
