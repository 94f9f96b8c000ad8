// The batch level's workspace on a GPU, as batches.
#pragma once

#include "kobalt/core/batch.hpp"
#include "src/gpu/stream_memory.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// How many of `count` matrices to take at once: equal shares within the budget, and at least one.
inline std::int64_t affordable(const Space& space, std::int64_t count, std::size_t bytes_each) {
  const auto most = larger<std::int64_t>(memory_budget(space) / (bytes_each + 1), 1);
  return (count - 1) / ((count - 1) / most + 1) + 1;
}

/// A row-major batch in such memory.
template <class T>
class Temporary : StreamMemory {
 public:
  Temporary(const char* label, const Space& space, std::int64_t count, Shape shape)
      : StreamMemory(label, space, count * bytes(shape)), shape_(shape) {}

  static std::size_t bytes(Shape shape) { return sizeof(T) * shape.rows * shape.cols; }

  Batch<T> first(std::int64_t count) const {
    return packed_batch(static_cast<T*>(data()), count, shape_);
  }

 private:
  Shape shape_;
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
