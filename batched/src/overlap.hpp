// Whether the operands of a batch call share memory.
#pragma once

#include <vector>

#include "src/lists.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

struct Footprint {
  Layout layout;
  /// The batch's leading indices, if they do not run as one. Two operands have the same extents.
  std::vector<BatchAxis> axes;
  const void* data;
  std::size_t entry_bytes;
};

enum class Overlap : unsigned char {
  none,
  same_place,   ///< each matrix starts where the other's does, with the same strides
  own_matrix,   ///< only where both belong to the same problem
  other_matrix  ///< or the strides are so entangled that a long search could not rule that out
};

/// x is written, and `count` is the length of the batch. An operand of one matrix belongs to every
/// problem.
Overlap overlap_of(const Footprint& x, const Footprint& y, std::int64_t count);

/// Whether two of the operand's entries lie in one place.
bool overlaps_itself(const Footprint& x);

}  // namespace kobalt::impl::inline KOBALT_ABI
