// A sweep of graded_jacobi.hpp by a block, in which a few lanes share each pair of rows.
#pragma once

#include "kobalt/algorithm/graded_jacobi.hpp"
#include "kobalt/worker/block.hpp"
#include "kobalt/worker/lanes.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

struct RowsOnLanes {
  static constexpr int step = 4;
  LaneGroup<step> group = LaneGroup<step>{}.with_warp();

  __device__ __forceinline__ int first() const { return group.lane(); }
  template <class X>
  __device__ __forceinline__ X total(const X& part) const {
    group.sync();
    return sum_across<1, step>(group, part);
  }
};

/// The rounds are those of any worker that shares them.
template <Scalar T, class Weights>
KOBALT_INLINE void rotate_each_pair([[maybe_unused]] const Block& block,
                                    [[maybe_unused]] const GradedRows<T, Weights>& rows,
                                    [[maybe_unused]] const bool& active,
                                    [[maybe_unused]] const GradedThresholds<T>& thresholds) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  const int n = rows.x.rows;
  const int groups = vector_length() / RowsOnLanes::step;
  // Rows have an odd pitch. Groups that reach shared memory together take rows that are as far
  // apart as they are wide, and so meet in no bank.
  constexpr int wide = RowsOnLanes::step;
  constexpr int together = 128 / sizeof(T) / wide;
  const int group = vector_lane() / wide;
  const int slot = groups % (together * wide) != 0
                       ? group
                       : group % together * wide + group / together % wide +
                             group / (together * wide) * (together * wide);
  for (int sum = 1; sum <= n; ++sum) {
    const int low_pairs = (sum + 1) / 2;  // The others' sum is n more.
    for (int first = 0; first <= n / 2; first += groups) {
      const int t = first + slot;
      const int p = t < low_pairs ? t : sum + 1 + t - low_pairs;
      const int q = sum - p + (t < low_pairs ? 0 : n);
      RowsOnLanes share;
      if (share.group.stay(p < q && q < n))
        rotate_rows(rows, p, q,
                    find_rotation(rows, p, q, rows.weights_of(p, q), active, thresholds, share),
                    share);
    }
    block.sync();
  }
#endif
}

}  // namespace kobalt::impl::inline KOBALT_ABI
