// Work on each matrix where it lies: `task(worker, b)`, by a thread or by a block.
#pragma once

#include "src/gpu/block_kernels.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

template <class Task, bool ByThread>
struct EachKernel {
  static constexpr int max_threads = ByThread ? 128 : 256;
  static constexpr int min_blocks = 2;
  Task task;
  std::int64_t count;

  __device__ void operator()(std::int64_t block, void* /*shared*/) const {
    if constexpr (ByThread) {
      if (const std::int64_t b = block * max_threads + threadIdx.x; b < count) task(Thread{}, b);
    } else {
      task(Block{}, block);
    }
  }
};

template <class Task>
void launch_each(const char* label, const Space& space, std::int64_t count, const Task& task) {
  using Threads = EachKernel<Task, true>;
  if (task.breadth() <= 5)
    return launch(label, space, {tasks_for(count, Threads::max_threads), Threads::max_threads},
                  Threads{task, count});
  launch(label, space, {count, threads_for(task)}, EachKernel<Task, false>{task, count});
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu

namespace kobalt::impl::inline KOBALT_ABI {

using gpu::affordable;
using gpu::launch_each;
using gpu::Temporary;

}  // namespace kobalt::impl::inline KOBALT_ABI
