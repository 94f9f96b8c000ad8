// Mixed sizes, in double: square matrices whose size is drawn evenly from 2 to n. The floor is the
// summed time of one plain batch for each size.
#include <kobalt/kobalt.hpp>

#include "operands.hpp"
#include "support/lapack.hpp"
#include "support/samples.hpp"

namespace perf::ragged {

using kobalt::Shape;
using support::Dense;
using Mixed = kobalt::RaggedBatch<double>;
using Plain = Kokkos::View<double***, Kokkos::LayoutRight>;

/// In (-1, 1), without a pattern that a branch predictor could learn.
void fill(double* data, std::int64_t size) {
  Kokkos::parallel_for(
      "fill", Kokkos::RangePolicy<Kokkos::IndexType<std::int64_t>>(0, size),
      KOKKOS_LAMBDA(std::int64_t t) {
        data[t] = Kokkos::fmod(1e4 * Kokkos::sin(static_cast<double>(t)), 1.0);
      });
}

Dense dense(const double* data, int rows, int cols) {
  const Kokkos::View<const double***, Kokkos::LayoutRight> view(data, 1, rows, cols);
  return support::dense_at(support::on_host(view), 0);
}

/// The operands of each job: the SVD's A, U, S and Vh; QR's A as it was and is, and tau; GEMM's A,
/// C and B.
template <class Matrices, class Vectors>
struct Operands {
  Matrices a, u, vh;
  Vectors s;
  Kokkos::View<kobalt::Info*> info;

  void run(const std::string& job) const {
    if (job == "svd") kobalt::svd(Space{}, a, u, s, vh, info);
    if (job == "qr") kobalt::qr(Space{}, u, s);
    if (job == "gemm") kobalt::gemm(Space{}, 1, a, vh, 0, u);
  }
};

support::Wide error_of(const std::string& job, const Dense& a, const Dense& u, const Dense& s,
                       const Dense& vh) {
  const Dense ones(a.rows, 1, 1);
  const support::Wide d = support::bounds_for(a, support::ScalarKind::float64).d;
  if (job == "svd") return support::residual(a, u, s, vh) / d;
  if (job == "qr")
    return support::residual(a, support::lapack_q(u, s, a.rows), ones, upper_triangle(u)) / d;
  return support::residual(u, a, ones, vh) / d / support::frobenius_norm(vh);
}

std::vector<Shape> draw(const Case& c) {
  support::Sampler sampler(c.kind, 1);
  std::vector<Shape> shapes(c.length(on_gpu ? 1 << 29 : 1 << 23));
  for (Shape& shape : shapes) shape.rows = shape.cols = 2 + sampler.below(std::max(c.n - 1, 1));
  return shapes;
}

Trial mixed(const Case& c) {
  const std::vector<Shape> shapes = draw(c);
  const Kokkos::View<const Shape*, Kokkos::HostSpace> view(shapes.data(), shapes.size());
  const Operands<Mixed, Mixed> x{Mixed("A", view), Mixed("U", view), Mixed("Vh", view),
                                 Mixed("S", view, kobalt::diagonal_shape),
                                 Kokkos::View<kobalt::Info*>("info", shapes.size())};
  for (const Mixed& input : {x.a, x.vh})
    fill(input.values().data(), static_cast<std::int64_t>(input.values().size()));
  const auto error = [=] {
    const auto squares = support::on_host(x.a.offsets());
    const auto columns = support::on_host(x.s.offsets());
    return worst_of(x.a.size(), [&](std::int64_t b) {
      const int n = shapes[b].rows;
      const auto at = [&](const Mixed& all) {
        return dense(all.values().data() + squares(b), n, n);
      };
      return error_of(c.job, at(x.a), at(x.u), dense(x.s.values().data() + columns(b), n, 1),
                      at(x.vh));
    });
  };
  return {x.a.size(), [=] { Kokkos::deep_copy(x.u.values(), x.a.values()); }, [=] { x.run(c.job); },
          error};
}

Trial size_by_size(const Case& c) {
  const std::vector<Shape> shapes = draw(c);
  using Vectors = Kokkos::View<double**, Kokkos::LayoutRight>;
  std::vector<Operands<Plain, Vectors>> all;
  for (int n = 2; n <= std::max(c.n, 2); ++n) {
    const auto count = std::ranges::count(shapes, Shape{n, n});
    if (count == 0) continue;
    all.push_back({Plain("A", count, n, n), Plain("U", count, n, n), Plain("Vh", count, n, n),
                   Vectors("S", count, n), Kokkos::View<kobalt::Info*>("info", count)});
    for (const Plain& input : {all.back().a, all.back().vh}) fill(input.data(), count * n * n);
  }
  const auto error = [=] {
    return worst_of(std::ssize(all), [&](std::int64_t i) {
      const int n = all[i].a.extent_int(1);
      const auto at = [&](const Plain& x) { return dense(x.data(), n, n); };
      return error_of(c.job, at(all[i].a), at(all[i].u), dense(all[i].s.data(), n, 1),
                      at(all[i].vh));
    });
  };
  return {std::ssize(shapes),
          [=] {
            for (const auto& x : all) Kokkos::deep_copy(x.u, x.a);
          },
          [=] {
            for (const auto& x : all) x.run(c.job);
          },
          error};
}

std::vector<Row> rows(const Case& c) {
  return {{"kobalt_batch", "batch", [=] { return mixed(c); }},
          {"floor", "floor", [=] { return size_by_size(c); }}};
}

const bool offered = offer(support::ScalarKind::float64, {"ragged", {"svd", "qr", "gemm"}, rows});

}  // namespace perf::ragged
