// The characteristic decomposition of the Euler equations' flux Jacobian, in each cell of a grid.
// Its eigenvalues are u - c, u, u, u and u + c, and the triple one must get three directions.
#include <iostream>
#include <kobalt/eig.hpp>
#include <kobalt/solve.hpp>

namespace {

constexpr int cells = 10000;
constexpr double heat_ratio = 1.4;
using Complex = Kokkos::complex<double>;

/// Of the flux along x, in the density, the three momenta and the energy.
KOKKOS_FUNCTION void flux_jacobian(const double (&u)[3], double sound, double (&a)[5][5]) {
  const double kinetic = (u[0] * u[0] + u[1] * u[1] + u[2] * u[2]) / 2;
  const double enthalpy = sound * sound / (heat_ratio - 1) + kinetic;
  const double carried[5] = {1, u[0], u[1], u[2], enthalpy};
  const double of_pressure[5] = {kinetic, -u[0], -u[1], -u[2], 1};
  const double of_speed[5] = {-u[0], 1, 0, 0, 0};
  for (int i = 0; i < 5; ++i) {
    const double pushed = i == 1 ? 1 : (i == 4 ? u[0] : 0);
    for (int j = 0; j < 5; ++j)
      a[i][j] = (i == j ? u[0] : 0) + carried[i] * of_speed[j] +
                pushed * (heat_ratio - 1) * of_pressure[j];
  }
}

/// How far the speeds are from the known ones, and R diag(w) R^-1 from the Jacobian.
KOKKOS_FUNCTION double decompose(int cell) {
  const double u[3] = {cell % 7 - 3.0, Kokkos::sin(1.0 * cell), Kokkos::cos(0.3 * cell)};
  const double sound = 1 + 0.5 * Kokkos::sin(0.1 * cell);
  double jacobian[5][5];
  flux_jacobian(u, sound, jacobian);

  Complex speeds[5];
  Complex right[5][5];
  Complex left[5][5];
  const kobalt::Info waves = kobalt::eig(kobalt::ThisThread{}, jacobian, speeds, right);
  const kobalt::Info basis = kobalt::inverse(kobalt::ThisThread{}, right, left);
  if (waves.status != kobalt::Status::success || basis.status != kobalt::Status::success) return 1;

  double error = 0;
  for (int i = 0; i < 5; ++i) {
    error += Kokkos::abs(speeds[i] - u[0] - (i == 0 ? -sound : (i == 4 ? sound : 0)));
    for (int j = 0; j < 5; ++j) {
      Complex sum = 0;
      for (int k = 0; k < 5; ++k) sum += right[i][k] * speeds[k] * left[k][j];
      error += Kokkos::abs(sum - jacobian[i][j]);
    }
  }
  return error;
}

double worst_of_all() {
  double worst = 0;
  Kokkos::parallel_reduce(
      "characteristics", cells,
      KOKKOS_LAMBDA(int cell, double& most) { most = Kokkos::max(most, decompose(cell)); },
      Kokkos::Max<double>(worst));
  return worst;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const double worst = worst_of_all();
  std::cout << "the worst of " << cells << " decompositions is off by " << worst << '\n';
  return worst < 1e-9 ? 0 : 1;
}
