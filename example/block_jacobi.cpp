// A block-Jacobi preconditioner for conjugate gradients. The problem is diffusion on a grid, much
// stronger along its rows than across them, and each row is one block: `cholesky` factors all
// blocks once, and `cholesky_solve` applies them in every iteration.
#include <cmath>
#include <cstdio>
#include <kobalt/kobalt.hpp>

namespace {

constexpr int blocks = 200;
constexpr int n = 24;
constexpr double across = 0.001;
constexpr double diagonal = 2 + 2 * across;

using Space = Kokkos::DefaultExecutionSpace;
using Field = Kokkos::View<double**, Kokkos::LayoutRight>;

/// to = A from
void multiply(const Field& from, const Field& to) {
  Kokkos::parallel_for(
      "multiply", blocks * n, KOKKOS_LAMBDA(int t) {
        const auto at = [&](int b, int i) {
          return b >= 0 && b < blocks && i >= 0 && i < n ? from(b, i) : 0.0;
        };
        const int b = t / n;
        const int i = t % n;
        to(b, i) = diagonal * at(b, i) - at(b, i - 1) - at(b, i + 1) -
                   across * (at(b - 1, i) + at(b + 1, i));
      });
}

double dot(const Field& x, const Field& y) {
  double total = 0;
  Kokkos::parallel_reduce(
      "dot", x.size(), KOKKOS_LAMBDA(int t, double& sum) { sum += x.data()[t] * y.data()[t]; },
      total);
  return total;
}

/// y = alpha x + beta y
void combine(double alpha, const Field& x, double beta, const Field& y) {
  Kokkos::parallel_for(
      "combine", x.size(),
      KOKKOS_LAMBDA(int t) { y.data()[t] = alpha * x.data()[t] + beta * y.data()[t]; });
}

/// The iterations that it takes to recover `solution` to eight digits, or -1.
template <class Precondition>
int iterations(const Field& solution, const Precondition& precondition) {
  const Field x("x", blocks, n), r("r", blocks, n), z("z", blocks, n), p("p", blocks, n),
      q("q", blocks, n);
  multiply(solution, r);
  double before = 1;
  for (int iteration = 1; iteration <= 1000; ++iteration) {
    Kokkos::deep_copy(z, r);
    precondition(z);
    const double now = dot(r, z);
    combine(1, z, now / before, p);
    multiply(p, q);
    const double step = now / dot(p, q);
    combine(step, p, 1, x);
    combine(-step, q, 1, r);
    before = now;

    Kokkos::deep_copy(q, x);
    combine(-1, solution, 1, q);
    if (dot(q, q) < 1e-16 * dot(solution, solution)) return iteration;
  }
  return -1;
}

bool run() {
  const Field solution("solution", blocks, n);
  const Kokkos::View<double***> factors("blocks", blocks, n, n);
  Kokkos::parallel_for(
      "fill", blocks * n, KOKKOS_LAMBDA(int t) {
        solution.data()[t] = Kokkos::sin(0.01 * t * t);
        factors(t / n, t % n, t % n) = diagonal;
        if (t % n > 0) factors(t / n, t % n, t % n - 1) = -1;
      });
  const Kokkos::View<kobalt::Info*> info("info", blocks);
  kobalt::cholesky(Space{}, factors, info);
  if (kobalt::summarize(Space{}, info).failed > 0) return false;

  const int plain = iterations(solution, [](const Field&) {});
  const int blocked =
      iterations(solution, [&](const Field& z) { kobalt::cholesky_solve(Space{}, factors, z); });
  std::printf("Conjugate gradients took %d iterations, and %d with block Jacobi.\n", plain,
              blocked);
  return blocked > 0 && 5 * blocked < plain;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run() ? 0 : 1;
}
