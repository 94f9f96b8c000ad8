// An exponential integrator for a stiff decay chain, whose rates span 15 powers of ten. Each cell
// has rates of its own, and its steps are far longer than the shortest life.
#include <iostream>
#include <kobalt/expm.hpp>
#include <kobalt/gemm.hpp>
#include <kobalt/summary.hpp>

namespace {

constexpr int cells = 1000;
constexpr int n = 5;  // the last nuclide is stable
constexpr int steps = 10;
constexpr double step = 0.3;

KOKKOS_FUNCTION double rate(int cell, int i) {
  const double rates[n] = {1, 1e12, 1e-3, 1e6, 0};
  return rates[i] * (1 + 0.001 * cell);
}

/// Bateman's formula, for a chain that starts with a unit of the first nuclide.
KOKKOS_FUNCTION double exact(int cell, int i, double time) {
  double amount = 0;
  for (int j = 0; j <= i; ++j) {
    double term = Kokkos::exp(-rate(cell, j) * time);
    for (int k = 0; k <= i; ++k)
      term *= (k < i ? rate(cell, k) : 1) / (k == j ? 1 : rate(cell, k) - rate(cell, j));
    amount += term;
  }
  return amount;
}

/// The largest relative error of any amount, or 1 after a failure.
double integrate() {
  const Kokkos::DefaultExecutionSpace space;
  const Kokkos::View<double***> a("A times the step", cells, n, n);
  Kokkos::View<double***> amounts("amounts", cells, n, 1);
  Kokkos::View<double***> next("next", cells, n, 1);
  Kokkos::parallel_for(
      "chain", cells, KOKKOS_LAMBDA(int cell) {
        amounts(cell, 0, 0) = 1;
        for (int i = 0; i + 1 < n; ++i) {
          a(cell, i, i) = -step * rate(cell, i);
          a(cell, i + 1, i) = step * rate(cell, i);
        }
      });

  const Kokkos::View<double***> propagator("propagator", cells, n, n);
  const Kokkos::View<kobalt::Info*> info("info", cells);
  kobalt::expm(space, a, propagator, info);
  for (int taken = 0; taken < steps; ++taken) {
    kobalt::gemm(space, 1.0, propagator, amounts, 0.0, next);
    std::swap(amounts, next);
  }

  double worst = 0;
  Kokkos::parallel_reduce(
      "check", cells * n,
      KOKKOS_LAMBDA(int t, double& most) {
        const double ratio = amounts(t / n, t % n, 0) / exact(t / n, t % n, steps * step);
        most = Kokkos::max(most, Kokkos::abs(ratio - 1));
      },
      Kokkos::Max<double>(worst));
  return kobalt::summarize(space, info).failed == 0 ? worst : 1;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const double worst = integrate();
  std::cout << "each amount is within " << worst << " of Bateman's, relative to itself\n";
  return worst < 1e-11 ? 0 : 1;
}
