// Whether two operands of a batch call provably share memory.
#pragma once

#include "kobalt/core/batch.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

struct Footprint {
  Layout layout;
  const void* data;
  std::size_t entry_bytes;
};

enum class Overlap : unsigned char {
  none,        ///< or none that a short search finds
  same_place,  ///< each matrix starts where the other's does, with the same strides
  own_matrix,  ///< only where both belong to the same problem
  other_matrix
};

/// `count` is the length of the batch. An operand of one matrix belongs to every problem.
Overlap overlap_of(const Footprint& x, const Footprint& y, std::int64_t count);

}  // namespace kobalt::impl::inline KOBALT_ABI
