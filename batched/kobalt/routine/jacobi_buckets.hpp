// The sizes of one-sided Jacobi that the SVD and `eigh` share.
#pragma once

#include "kobalt/call/candidates.hpp"
#include "kobalt/kernel/lane_jacobi.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Blocks of 128 lanes that should share a multiprocessor, where a group holds so many rows.
KOBALT_INLINE constexpr int jacobi_blocks(int number_bytes, const Bucket& bucket, int rows) {
  return number_bytes * rows * jacobi_columns(bucket) / (2 * bucket.lanes) > 128 ? 3 : 4;
}

/// The batch level's bucket for m x n, where V takes no rotations. If its lanes hold whole columns,
/// it has one for each pair of them and no more, so that a warp may take more matrices.
KOBALT_INLINE constexpr Bucket jacobi_bucket(int number_bytes, int m, int n) {
  Bucket bucket{m, n};
  const bool whole = n <= 20 && jacobi_splits(number_bytes, bucket, false) == 1;
  bucket.lanes = whole ? n / 2 : jacobi_lanes(number_bytes, bucket, false);
  bucket.blocks = jacobi_blocks(number_bytes, bucket, m);
  return bucket;
}

/// Whether `Kernel::block_jacobi` can take a bucket that outgrows a group's registers.
KOBALT_INLINE constexpr bool holds_blocks(const Site& site, const Bucket& bucket, bool vectors) {
  return site.has_work && bucket.rows <= 64 &&
         2 * jacobi_splits(site.number.bytes, bucket, vectors) <= bucket.lanes;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
