// The survey's peers on a CPU. Each takes one problem, in column-major matrices without gaps.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "cell.hpp"
#include "support/views.hpp"

namespace perf::survey {

/// Where a peer leaves X.
enum class Place : std::uint8_t { x, a, b };

/// From that place, whose leading rows it takes, to its own.
inline void move_x(Place place, Operands& found) {
  if (place == Place::x) return;
  const Dense& from = place == Place::a ? found.a : found.b;
  std::copy_n(from.entries.begin(), found.x.entries.size(), found.x.entries.begin());
}

/// T as the host's peers have it.
template <class T>
using Standard =
    std::conditional_t<support::is_complex_type<T>, std::complex<support::RealOf<T>>, T>;

/// One problem's `Operands`. A peer may destroy its inputs, and counts its pivots from 1.
template <class T>
struct Pointers {
  using Real = decltype(std::abs(T{}));
  T *a, *b, *x, *y;
  Real* w;
  int* pivots;
  std::complex<Real>*values, *vectors;
};

template <class T>
struct HostPeer {
  const char* name;
  Place place;
  /// Each thread gets a copy, which may therefore hold workspace.
  std::function<void(const Pointers<T>&)> run;
};

/// For T = float, double, and `std::complex` of those.
template <class T>
std::vector<HostPeer<T>> lapack_peers(const Cell& cell);
template <class T>
std::vector<HostPeer<T>> eigen_peers(const Cell& cell);

}  // namespace perf::survey
