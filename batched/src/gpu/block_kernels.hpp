// A block a matrix: the launch of a staged body, which gives each block its workspace.
#pragma once

#include "kobalt/kernel/async_copy.hpp"
#include "kobalt/worker/block.hpp"
#include "src/gpu/block_product.hpp"
#include "src/gpu/launch.hpp"
#include "src/gpu/memory.hpp"
#include "src/job.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// For a workspace in shared memory, into which all of a thread's loads are in flight at once.
template <Worker W>
struct SharedMover : CopyMover<W> {
  template <class E, class T>
  __device__ __forceinline__ void load(const Batch<E>& batch, Matrix<T> to,
                                       Entries which = Entries::all) const {
    if (to.empty()) return;
    const Matrix<E> from = matrix_at(batch, this->b);
    for_each_entry(this->worker, to.shape(), which,
                   [&](int i, int j) { start_copy_of(&to(i, j), &from(i, j)); });
    finish_copies();
    this->worker.sync();
  }
};

template <class T, class Body>
struct OnChipKernel {
  static constexpr int max_threads = 256;
  static constexpr int min_blocks = sizeof(T) > 8 ? 2 : 3;
  Body body;

  __device__ void operator()(std::int64_t b, void* shared) const {
    const Block block;
    body.solve(block, SharedMover<Block>{{block, b}}, Arena<T>(static_cast<T*>(shared)));
  }
};

/// A fixed number of blocks, each with a workspace in device memory, take the matrices in turn.
template <class T, class Body>
struct OffChipKernel {
  static constexpr int max_threads = 256;
  static constexpr int min_blocks = sizeof(T) > 8 ? 2 : 3;
  Body body;
  std::int64_t count;
  T* workspaces;

  __device__ void operator()(std::int64_t block, void* /*shared*/) const {
    for (std::int64_t b = block; b < count; b += gridDim.x) {
      const Block worker;
      body.solve(worker, CopyMover<Block>{worker, b},
                 Arena<T>(workspaces + block * body.staged_size()));
      worker.sync();
    }
  }
};

/// A thread for each of the job's `breadth()` rows or columns.
template <class Body>
int threads_for(const Body& body) {
  return static_cast<int>(smaller<std::int64_t>(
      tasks_for(larger<std::int64_t>(body.breadth(), 1), warp_size) * warp_size, 256));
}

template <class T, class Body>
void launch_off_chip(const char* label, const Space& space, std::int64_t count, const Body& body) {
  const std::size_t bytes = sizeof(T) * body.staged_size();
  const auto blocks =
      smaller<std::int64_t>(2 * multiprocessors(space), affordable(space, count, bytes));
  const StreamMemory workspaces(label, space, bytes * blocks);
  launch(label, space, {blocks, threads_for(body)},
         OffChipKernel<T, Body>{body, count, static_cast<T*>(workspaces.data())});
}

/// Runs a staged job on `count` matrices. Its room is shared memory where that is enough.
template <class T, class Body>
void launch_blocks(const char* label, const Space& space, std::int64_t count, const Body& body) {
  const std::size_t bytes = sizeof(T) * body.staged_size();
  if (!launch_if_fits(label, space, {count, threads_for(body), bytes}, OnChipKernel<T, Body>{body}))
    launch_off_chip<T>(label, space, count, body);
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
