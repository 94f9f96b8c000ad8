// The fast form of an in-kernel call: each thread's vector lanes fit a parabola to 16 points of
// their own, by QR, a product with Q, and a triangular solve.
#include <cmath>
#include <iostream>
#include <kobalt/kobalt.hpp>

namespace {

using Kokkos::ALL;
using Kokkos::LayoutRight;
using Kokkos::subview;
using Team = Kokkos::TeamPolicy<>::member_type;

constexpr int points = 16;
constexpr int terms = 3;
using Bases = Kokkos::View<double* [points][terms], LayoutRight>;
using Values = Kokkos::View<double* [points], LayoutRight>;

/// Cell b samples b + 2 t + 3 t^2.
void sample(const Bases& bases, const Values& values) {
  Kokkos::parallel_for(
      "sample", values.extent(0), KOKKOS_LAMBDA(int b) {
        for (int i = 0; i < points; ++i) {
          const double t = Kokkos::cos(b + 0.4 * i);
          bases(b, i, 0) = 1;
          bases(b, i, 1) = t;
          bases(b, i, 2) = t * t;
          values(b, i) = b + 2 * t + 3 * t * t;
        }
      });
}

/// Leaves each cell's coefficients at the start of its values.
void fit(const Bases& bases, const Values& values) {
  const int count = bases.extent_int(0);
  const Kokkos::View<double* [terms], LayoutRight> taus("tau", count);
  const Kokkos::View<double* [terms], LayoutRight> works("work", count);
  constexpr int lanes = kobalt::lanes_for<double>(points, terms);
  const int threads = lanes > 1 ? 128 / lanes : 1;
  Kokkos::parallel_for(
      "fit", Kokkos::TeamPolicy<>((count + threads - 1) / threads, threads, lanes),
      KOKKOS_LAMBDA(const Team& team) {
        const int b = team.league_rank() * team.team_size() + team.team_rank();
        if (b >= count) return;
        const auto me = kobalt::lanes<lanes>(team);
        const auto a = subview(bases, b, ALL, ALL);  // View<double* [16][3], LayoutRight>
        const auto y = subview(values, b, ALL);
        const auto tau = subview(taus, b, ALL);
        const auto work = subview(works, b, ALL);
        const auto top = Kokkos::pair(0, terms);

        kobalt::qr(me, a, tau, work);
        kobalt::apply_q(me, kobalt::Side::left, kobalt::Op::adjoint, a, tau, y);
        kobalt::trsm(me, kobalt::Side::left, kobalt::Triangle::upper, kobalt::Diagonal::non_unit, 1,
                     subview(a, top, ALL), subview(y, top));
      });
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  constexpr int count = 1001;
  const Bases bases("bases", count);
  const Values values("values", count);
  sample(bases, values);
  fit(bases, values);

  const auto found = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, values);
  int right = 0;
  for (int b = 0; b < count; ++b)
    right += std::hypot(found(b, 0) - b, found(b, 1) - 2, found(b, 2) - 3) < 1e-10;
  std::cout << right << " of " << count << " fits found their parabola\n";
  return right == count ? 0 : 1;
}
