// check_numerics against a copy that moves as many bytes. The job `lower` checks one triangle, and
// `zeroed` does so where the other holds zeros. Under float32, `half` gives the entries that type.
#include <kobalt/check_numerics.hpp>

#include "in_kernel.hpp"

namespace perf::numerics {

inline constexpr double bytes = on_gpu ? 1 << 30 : 1 << 27;

/// The last entry of the batch is NaN.
template <class T>
Trial kobalt_batch(const Case& c) {
  const std::int64_t count = c.length(bytes / sizeof(T));
  const Operand<T> a(count, c.m, c.n, order_of(c));
  std::vector<support::Dense> samples = c.samples();
  if (c.job == "zeroed") std::ranges::transform(samples, samples.begin(), support::lower_triangle);
  a.fill(samples);
  const kobalt::Place last{count - 1, c.m - 1, 0};
  Kokkos::deep_copy(Kokkos::subview(a.view(), last.matrix, last.row, last.col),
                    support::narrow<T>(NAN));
  const auto report = std::make_shared<kobalt::NumericsReport>();
  const kobalt::Part part =
      c.job == "lower" || c.job == "zeroed" ? kobalt::Part::lower : kobalt::Part::whole;
  return {count,
          {},
          [=] { *report = kobalt::check_numerics(Space{}, a.view(), {part}); },
          [=] { return report->nan == 1 && report->first == last ? 0.0 : 2.0; }};
}

template <class T>
std::vector<Row> rows_of(const Case& c) {
  return {{"kobalt_batch", "batch", [=] { return kobalt_batch<T>(c); }},
          floor_row(c.length(bytes / sizeof(T)), sizeof(T) * c.m * c.n)};
}

std::vector<Row> rows(const Case& c) {
  if (c.job == "half")
    return c.kind == support::ScalarKind::float32 ? rows_of<kobalt::Half>(c) : std::vector<Row>{};
  constexpr std::array by_kind{rows_of<float>, rows_of<double>, rows_of<Kokkos::complex<float>>,
                               rows_of<Kokkos::complex<double>>};
  return by_kind.at(static_cast<std::size_t>(c.kind))(c);
}

const bool offered = std::ranges::all_of(support::all_kinds, [](support::ScalarKind kind) {
  return offer(kind, {"numerics", {"whole", "lower", "zeroed", "half"}, rows});
});

}  // namespace perf::numerics
