// The gradient of a function on a scattered cloud of points, by moving least squares. Each point
// has its own number of neighbours, so the fits form a ragged batch. A quadratic fit makes the
// gradient's error fall with the square of the spacing, which this program shows and checks.
#include <cmath>
#include <cstdio>
#include <kobalt/kobalt.hpp>

namespace {

constexpr int terms = 5;  // x, y, x^2, x y, y^2

KOKKOS_INLINE_FUNCTION double field(double x, double y) {
  return Kokkos::sin(3 * x) * Kokkos::exp(y);
}

/// One point somewhere in each cell of a grid over the unit square.
struct Cloud {
  int side;

  KOKKOS_FUNCTION double coordinate(int point, int axis) const {
    const double noise = Kokkos::fmod(1e4 * Kokkos::sin(1.0 + 2 * point + axis), 1.0);
    return ((axis == 0 ? point % side : point / side) + 0.5 + 0.3 * noise) / side;
  }

  KOKKOS_FUNCTION double squared_cells(double dx, double dy) const {
    return side * side * (dx * dx + dy * dy);
  }

  /// f(the neighbour, its distance along x and y) for those within three cells.
  template <class F>
  KOKKOS_FUNCTION void each_neighbour(int point, const F& f) const {
    for (int t = 0; t < 49; ++t) {
      const int i = point % side + t % 7 - 3;
      const int j = point / side + t / 7 - 3;
      const int other = j * side + i;
      if (i < 0 || j < 0 || i >= side || j >= side || other == point) continue;
      const double dx = coordinate(other, 0) - coordinate(point, 0);
      const double dy = coordinate(other, 1) - coordinate(point, 1);
      if (squared_cells(dx, dy) < 9) f(other, dx, dy);
    }
  }
};

/// The root mean square over the cloud, or NaN if a fit failed or lacked rank.
double gradient_error(const Cloud cloud) {
  const int count = cloud.side * cloud.side;
  const Kokkos::View<kobalt::Shape*> shapes("shapes", count);
  Kokkos::parallel_for(
      "count", count, KOKKOS_LAMBDA(int point) {
        shapes(point) = {0, terms};
        cloud.each_neighbour(point, [&](int, double, double) { ++shapes(point).rows; });
      });

  const kobalt::RaggedBatch<double> basis("basis", shapes);
  const kobalt::RaggedBatch<double> rises("rises", shapes,
                                          [](kobalt::Shape a) { return kobalt::Shape{a.rows, 1}; });
  Kokkos::parallel_for(
      "fill", count, KOKKOS_LAMBDA(int point) {
        const auto value = [&](int p) {
          return field(cloud.coordinate(p, 0), cloud.coordinate(p, 1));
        };
        int row = 0;
        cloud.each_neighbour(point, [&](int other, double dx, double dy) {
          const double weight = 1 / (1 + cloud.squared_cells(dx, dy));
          const double monomials[terms] = {dx, dy, dx * dx, dx * dy, dy * dy};
          for (int j = 0; j < terms; ++j) basis.matrix(point)(row, j) = weight * monomials[j];
          rises.vector(point)(row++) = weight * (value(other) - value(point));
        });
      });

  const Kokkos::View<double**> fit("fit", count, terms);
  const Kokkos::View<kobalt::Info*> info("info", count);
  // The columns are powers of a small distance: the rank must not depend on its unit.
  kobalt::lstsq(Kokkos::DefaultExecutionSpace{}, basis, rises, fit, info, {.scale_columns = true});

  double squares = 0;
  Kokkos::parallel_reduce(
      "error", count,
      KOKKOS_LAMBDA(int point, double& sum) {
        const double x = cloud.coordinate(point, 0);
        const double y = cloud.coordinate(point, 1);
        const double along_x = fit(point, 0) - 3 * Kokkos::cos(3 * x) * Kokkos::exp(y);
        const double along_y = fit(point, 1) - field(x, y);
        sum += info(point).rank == terms ? along_x * along_x + along_y * along_y : NAN;
      },
      squares);
  return std::sqrt(squares / count);
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  std::printf(" points     error  order\n");
  bool second_order = true;
  double before = gradient_error({16});
  for (int side = 32; side <= 256; side *= 2) {
    const double error = gradient_error({side});
    const double order = std::log2(before / error);
    std::printf("%7d  %.2e  %5.2f\n", side * side, error, order);
    second_order = second_order && std::abs(order - 2) < 0.2;
    before = error;
  }
  return second_order ? 0 : 1;
}
