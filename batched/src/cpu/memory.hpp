// Batches that pass from one CPU kernel to the next; ../gpu/memory.hpp has the same for a GPU.
#pragma once

#include <vector>

#include "kobalt/core/batch.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// How many of `count` matrices to take at once: what stays in cache, but a whole pack of small
/// ones for each thread, or at least one matrix.
template <ExecutionSpace Space>
std::int64_t affordable(const Space& space, std::int64_t count, std::size_t bytes_each) {
  const auto each = bytes_each > 1 << 20 ? 1 : (1 << 18) / (bytes_each + 1) / 32 * 32 + 32;
  return smaller<std::int64_t>(count, static_cast<std::int64_t>(each) * space.concurrency());
}

template <class T>
class Temporary {
 public:
  template <ExecutionSpace Space>
  Temporary(const char* /*label*/, const Space& /*space*/, std::int64_t count, Shape shape)
      : entries_(count * shape.rows * shape.cols), shape_(shape) {}

  Batch<T> first(std::int64_t count) const { return packed_batch(entries_.data(), count, shape_); }

 private:
  mutable std::vector<T> entries_;
  Shape shape_;
};

}  // namespace kobalt::impl::inline KOBALT_ABI
