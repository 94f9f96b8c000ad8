// A stress update at the quadrature points of a mesh, with its consistent tangent by Sacado.
//
// The material is corotated: with F = R U and J = det F, the first Piola-Kirchhoff stress is
// P = 2 mu (F - R) + lambda (J - 1) J F^-T. Cell 0 is undeformed, where the tangent is Hooke's.
#include <iostream>
#include <kobalt/kobalt.hpp>
#include <kobalt/sacado.hpp>

constexpr int cells = 500;
constexpr int points = 8;

using Tensors = Kokkos::View<double** [3][3]>;
using Tangents = Kokkos::View<double** [9][9]>;

/// For plain numbers and for Sacado's alike. False if the element has collapsed.
template <class T>
KOKKOS_FUNCTION bool piola_stress(const T f[3][3], T p[3][3]) {
  const double mu = 80;
  const double lambda = 120;
  const kobalt::ThisThread thread;
  T rotation[3][3];
  T stretch[3][3];
  T inverse[3][3];
  T volume;
  if (kobalt::polar(thread, f, rotation, stretch, {.proper = true}).status !=
          kobalt::Status::success ||
      kobalt::inverse(thread, f, inverse).status != kobalt::Status::success ||
      kobalt::determinant(thread, f, volume).status != kobalt::Status::success)
    return false;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j)
      p[i][j] =
          2 * mu * (f[i][j] - rotation[i][j]) + lambda * (volume - 1) * volume * inverse[j][i];
  }
  return true;
}

/// Returns the number of points that failed.
int update(const Tensors& f, const Tensors& stress, const Tangents& tangent) {
  using Fad = Sacado::Fad::SFad<double, 9>;
  int failures = 0;
  Kokkos::parallel_reduce(
      "stress", cells * points,
      KOKKOS_LAMBDA(int t, int& failed) {
        const int cell = t % cells;
        const int point = t / cells;
        Fad own_f[3][3];
        Fad own_p[3][3];
        for (int k = 0; k < 9; ++k) own_f[k / 3][k % 3] = Fad(9, k, f(cell, point, k / 3, k % 3));
        if (!piola_stress(own_f, own_p)) ++failed;
        for (int k = 0; k < 9; ++k) {
          stress(cell, point, k / 3, k % 3) = own_p[k / 3][k % 3].val();
          for (int l = 0; l < 9; ++l) tangent(cell, point, k, l) = own_p[k / 3][k % 3].dx(l);
        }
      },
      failures);
  return failures;
}

/// The largest difference between the tangent and central differences of the plain stress.
double tangent_error(const Tensors& f, const Tangents& tangent) {
  constexpr double step = 1e-5;
  double error = 0;
  Kokkos::parallel_reduce(
      "check", cells * points * 9,
      KOKKOS_LAMBDA(int t, double& worst) {
        const int cell = t % cells;
        const int point = t / cells % points;
        const int l = t / cells / points;
        double moved[3][3];
        double p[2][3][3] = {};
        for (int side = 0; side < 2; ++side) {
          for (int k = 0; k < 9; ++k)
            moved[k / 3][k % 3] =
                f(cell, point, k / 3, k % 3) + (k == l ? (2 * side - 1) * step : 0);
          if (!piola_stress(moved, p[side])) worst = 1;
        }
        for (int k = 0; k < 9; ++k) {
          const double slope = (p[1][k / 3][k % 3] - p[0][k / 3][k % 3]) / (2 * step);
          const double off = Kokkos::abs(slope - tangent(cell, point, k, l));
          worst = Kokkos::max(worst, Kokkos::isnan(off) ? 1 : off);
        }
      },
      Kokkos::Max<double>(error));
  return error;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Tensors f("F", cells, points);
  const Tensors stress("P", cells, points);
  const Tangents tangent("dP/dF", cells, points);
  Kokkos::parallel_for(
      "deform", cells * points * 9, KOKKOS_LAMBDA(int t) {
        const int cell = t % cells;
        const int k = t / cells / points;
        f(cell, t / cells % points, k / 3, k % 3) =
            (k % 4 == 0 ? 1 : 0) + 0.3 * cell / cells * Kokkos::sin(t);
      });

  // The batch level takes F as it lies, here to find its principal stretches.
  const Kokkos::DefaultExecutionSpace space;
  const Kokkos::View<double** [3]> stretches("stretches", cells, points);
  const Kokkos::View<kobalt::Info**> info("info", cells, points);
  kobalt::svd_values(space, f, stretches, info);
  const kobalt::Summary summary = kobalt::summarize(space, info);

  const int failures = update(f, stress, tangent);
  const double error = tangent_error(f, tangent);
  std::cout << summary << "; " << failures << " updates failed; the tangent is within " << error
            << " of finite differences\n";
  return summary.failed == 0 && failures == 0 && error < 1e-4 ? 0 : 1;
}
