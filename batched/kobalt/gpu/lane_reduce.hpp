// Loops and reductions within a group of lanes. Like the lane algorithms, they are written against
// the members of `LaneGroup` and not the type, so the tests can also run them on a CPU.
#pragma once

#include "kobalt/core/loops.hpp"

#if defined(__CUDACC__) || defined(__HIPCC__)
#define KOBALT_LANE __device__ __forceinline__
#else
#define KOBALT_LANE inline
#endif

namespace kobalt::impl::inline KOBALT_ABI::gpu {

template <class G>
concept Lanes = requires { G::width; };

/// f(i) for 0 <= i < n, a lane each in turn. The loop is unrolled, for n up to `Most`.
template <int Most, Lanes G, class F>
KOBALT_LANE void share_out(const G& group, int n, const F& f) {
  unrolled<(Most + G::width - 1) / G::width>([&](int turn) {
    if (const int i = turn * G::width + group.lane(); i < n) f(i);
  });
}

/// Combines across the lanes that differ in the bits from `Low` to below `High`. `combine` must be
/// commutative: then all of them get the same bits.
template <int Low, int High, Lanes G, class T, class Combine>
KOBALT_LANE T across(const G& group, T value, const Combine& combine) {
  KOBALT_UNROLL
  for (int bit = Low; bit < High; bit *= 2) {
    value = combine(value, group.from(group.lane() ^ bit, value));
  }
  return value;
}

template <int Low, int High, Lanes G, class T>
KOBALT_LANE T sum_across(const G& group, T value) {
  return across<Low, High>(group, value, [](const T& a, const T& b) { return a + b; });
}

template <int Low, int High, Lanes G, class T>
KOBALT_LANE T largest_across(const G& group, T value) {
  return across<Low, High>(group, value, [](const T& a, const T& b) { return larger(a, b); });
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
