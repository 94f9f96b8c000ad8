// The batch level's peers for small matrices on a CPU, whose static sizes take long to compile.
// They have a program of their own, and their rows take the names of the other programs' cases.
#pragma once

#include "solvers.hpp"

namespace perf::solvers {

/// Returns f(n as a constant) if n is among `Orders`, and otherwise no rows.
template <int... Orders, class F>
std::vector<Row> with_order(int n, const F& f) {
  std::vector<Row> all;
  static_cast<void>(
      ((n == Orders && (all = f(std::integral_constant<int, Orders>{}), true)) || ...));
  return all;
}

/// As many entries as Kobalt's own row has.
inline double entries_for(const Case& c) { return c.job == "gemm" ? 2 * entries : entries; }

std::vector<Row> eigen_rows(const Case& c);

}  // namespace perf::solvers
