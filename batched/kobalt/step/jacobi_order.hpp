// The order of the pairs p < q < n in a sweep of Jacobi's method. Pairs with one sum are disjoint,
// and in the order of their sums they make the very sweep that goes row by row. On a sorted matrix
// that is Gaussian elimination from the large end, whereas a round robin lets the entries of an
// indefinite one grow.
#pragma once

#include "kobalt/worker/worker.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The pairs (low + k, high - k) for 0 <= k < pairs.
struct Stage {
  int low;
  int high;
  int pairs;
};

/// f(stage) for each stage of a sweep, with up to `width` pairs in each. A narrow one keeps its
/// first indices while it passes all others, so that those few rows stay in the cache.
template <class F>
KOBALT_INLINE void for_each_stage(int n, int width, const F& f) {
  for (int top = 0; top < n - 1; top += width) {
    const int end = smaller(top + width, n - 1);
    for (int sum = 2 * top + 1; sum < end + n - 1; ++sum) {
      const int low = larger(sum - n + 1, top);
      f(Stage{low, sum - low, smaller(end, (sum + 1) / 2) - low});
    }
  }
}

/// The width for one thread. A CPU overlaps the roots and divisions of that many rotations.
inline constexpr int thread_stage_width = on_device ? 1 : 3;

}  // namespace kobalt::impl::inline KOBALT_ABI
