// The order in which one thread takes the pairs p < q < n in a sweep of Jacobi's method. Pairs with
// one sum are disjoint, and in the order of their sums they make the very sweep that goes row by
// row.
// LAPACK's gesvj also goes row by row.
#pragma once

#include "kobalt/worker/worker.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The pairs (low + k, high - k) for 0 <= k < pairs.
struct Stage {
  int low;
  int high;
  int pairs;
};

/// f(stage) for each stage of a sweep. The first indices stay the same while they pass all others,
/// so that those few rows stay in the cache.
template <class F>
KOBALT_INLINE void for_each_stage(int n, const F& f) {
  for (int top = 0; top < n - 1; top += stage_width) {
    const int end = smaller(top + stage_width, n - 1);
    for (int sum = 2 * top + 1; sum < end + n - 1; ++sum) {
      const int low = larger(sum - n + 1, top);
      f(Stage{low, sum - low, smaller(end, (sum + 1) / 2) - low});
    }
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
