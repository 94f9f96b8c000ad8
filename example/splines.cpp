// Cubic B-splines through many curves on one grid, whose matrix is factored only once.
#include <iostream>
#include <kobalt/band.hpp>
#include <kobalt/summary.hpp>

namespace {

constexpr int count = 1000;
constexpr int n = 100;

KOKKOS_FUNCTION double value(int curve, int i) { return Kokkos::sin(0.001 * curve * (i + 1)); }

/// The distance of all splines from their points.
double fit() {
  const Kokkos::DefaultExecutionSpace space;
  const Kokkos::View<double**> curves("curves", count, n);
  Kokkos::parallel_for(
      "values", count * n, KOKKOS_LAMBDA(int t) { curves(t / n, t % n) = value(t / n, t % n); });

  const Kokkos::View<double***> ab("AB", 1, 2, n);  // one matrix: its diagonal, and the one below
  const Kokkos::View<kobalt::Info*> info("info", 1);
  Kokkos::deep_copy(ab, 1.0 / 6);
  Kokkos::deep_copy(Kokkos::subview(ab, 0, 0, Kokkos::ALL), 4.0 / 6);

  kobalt::band_cholesky(space, ab, info);
  kobalt::band_cholesky_solve(space, ab, curves);  // View<double**>: values become coefficients

  double squares = 0;
  Kokkos::parallel_reduce(
      "check", count * n,
      KOKKOS_LAMBDA(int t, double& sum) {
        const int b = t / n;
        const int i = t % n;
        const double beside = (i > 0 ? curves(b, i - 1) : 0) + (i + 1 < n ? curves(b, i + 1) : 0);
        const double gap = (4 * curves(b, i) + beside) / 6 - value(b, i);
        sum += gap * gap;
      },
      squares);
  std::cout << kobalt::summarize(space, info) << '\n';
  return std::sqrt(squares);
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const double gap = fit();
  std::cout << "the splines miss their points by " << gap << " in all\n";
  return gap < 1e-12 ? 0 : 1;
}
