// What functions.cpp shares with its peer in eigen_exp.cpp.
#pragma once

#include "operands.hpp"
#include "support/spectral.hpp"

namespace perf::functions {

using support::Dense;
inline constexpr auto kind = support::ScalarKind::float64;
inline constexpr double peer_entries = 1 << 17;
inline constexpr double entries = on_gpu ? 1 << 24 : peer_entries;

inline support::Wide exponential_error(const Dense& a, const Dense& x) {
  return relative_error(x, exponential(a)) / bounds_for(a, kind).e;
}

Trial eigen_exp(const Case& c);

}  // namespace perf::functions
