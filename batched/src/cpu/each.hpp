// Work on each matrix where it lies: `task(worker, b)`, by a thread.
#pragma once

#include "src/cpu/launch.hpp"
#include "src/cpu/memory.hpp"
#include "src/cpu/polar_product.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class Task>
struct EachKernel {
  static constexpr int width = 1;
  Task task;

  static std::size_t workspace_bytes() { return 0; }
  KOBALT_HOST_KERNEL void run(std::int64_t first, std::int64_t last, void* /*workspace*/) const {
    for (std::int64_t b = first; b < last; ++b) task(LibraryThread{}, b);
  }
};

template <ExecutionSpace Space, class Task>
void launch_each(const char* label, const Space& space, std::int64_t count, const Task& task) {
  launch_on_host(label, space, count, EachKernel<Task>{task});
}

}  // namespace kobalt::impl::inline KOBALT_ABI
