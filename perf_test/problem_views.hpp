// A problem's operands as the Views that a user's kernel would capture.
#pragma once

#include "solvers.hpp"

namespace perf::solvers {

/// N is the static size, or 0.
template <class Layout, int N>
struct Views {
  static constexpr int side = N > 0 ? N : 1;
  template <class Data>
  using View = Kokkos::View<Data, Layout, Kokkos::MemoryUnmanaged>;
  using Matrices = std::conditional_t<N == 0, double***, double* [side][side]>;
  template <class T>
  using Vectors = std::conditional_t<N == 0, T**, T* [side]>;

  View<Matrices> all_a, all_x, all_y;
  View<Vectors<double>> all_b, all_w;
  View<Vectors<int>> all_pivots;

  explicit Views(const Problem<>& p)
      : all_a(p.a.as<Layout, Matrices>()),
        all_x(p.x.as<Layout, Matrices>()),
        all_y((p.is("gemm") ? p.original : p.p).as<Layout, Matrices>()),
        all_b(p.b.as<Layout, Vectors<double>>()),
        all_w((p.is("solve") ? p.x : p.w).as<Layout, Vectors<double>>()),
        all_pivots(p.pivots.as<Layout, Vectors<int>>()) {}
};

}  // namespace perf::solvers
