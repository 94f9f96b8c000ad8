// Workspace on an execution space of which only Kokkos' own interface is known.
#pragma once

#include <memory>

#include "kobalt/core/batch.hpp"

namespace kobalt::impl::inline KOBALT_ABI::generic {

/// How many of `count` matrices to take at once, and at least one. Kokkos does not say how much
/// memory a device has.
template <ExecutionSpace Space>
std::int64_t affordable(const Space& /*space*/, std::int64_t count, std::size_t bytes_each) {
  constexpr std::size_t budget = std::size_t{256} << 20;
  return smaller(count, larger<std::int64_t>(budget / (bytes_each + 1), 1));
}

/// Memory that is not initialised. Its last owner waits for `space` before it goes.
template <ExecutionSpace Space>
std::shared_ptr<void> allocate(const char* label, const Space& space, std::size_t bytes) {
  if (bytes == 0) return {};
  const Kokkos::View<char*, typename Space::memory_space> view(
      Kokkos::view_alloc(space, Kokkos::WithoutInitializing, "kobalt::workspace"), bytes);
  return {view.data(), [view, space, label](void* /*data*/) { space.fence(label); }};
}

/// A row-major batch in such memory.
template <class T>
class Temporary {
 public:
  template <ExecutionSpace Space>
  Temporary(const char* label, const Space& space, std::int64_t count, Shape shape)
      : memory_(generic::allocate(label, space, sizeof(T) * count * shape.rows * shape.cols)),
        shape_(shape) {}

  Batch<T> first(std::int64_t count) const {
    return packed_batch(static_cast<T*>(memory_.get()), count, shape_);
  }

 private:
  std::shared_ptr<void> memory_;
  Shape shape_;
};

}  // namespace kobalt::impl::inline KOBALT_ABI::generic
