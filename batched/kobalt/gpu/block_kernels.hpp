// A block a matrix: the launch of a staged job, which gives each block its room.
#pragma once

#include "kobalt/algorithm/job.hpp"
#include "kobalt/gpu/async_copy.hpp"
#include "kobalt/gpu/block.hpp"
#include "kobalt/gpu/launch.hpp"
#include "kobalt/gpu/memory.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// For a room in shared memory, into which all of a thread's loads are in flight at once.
template <Worker W>
struct SharedMover : CopyMover<W> {
  template <class E, class T>
  KOBALT_LANE void load(const Batch<E>& batch, Matrix<T> to, Entries which = Entries::all) const {
    if (to.empty()) return;
    const Matrix<E> from = matrix_at(batch, this->b);
    for_each_entry(this->worker, to.shape(), which,
                   [&](int i, int j) { start_copy_of(&to(i, j), &from(i, j)); });
    finish_copies();
    this->worker.sync();
  }
};

template <class T, class Job>
struct OnChipKernel {
  static constexpr int max_threads = 256;
  static constexpr int min_blocks = sizeof(T) > 8 ? 2 : 3;
  Job job;

  __device__ void operator()(std::int64_t b, void* shared) const {
    const Block block;
    job.solve(block, SharedMover<Block>{{block, b}}, Arena<T>(static_cast<T*>(shared)));
  }
};

/// A fixed number of blocks, each with a room in device memory, take the matrices in turn.
template <class T, class Job>
struct OffChipKernel {
  static constexpr int max_threads = 256;
  static constexpr int min_blocks = sizeof(T) > 8 ? 2 : 3;
  Job job;
  std::int64_t count;
  T* rooms;

  __device__ void operator()(std::int64_t block, void* /*shared*/) const {
    for (std::int64_t b = block; b < count; b += gridDim.x) {
      const Block worker;
      job.solve(worker, CopyMover<Block>{worker, b}, Arena<T>(rooms + block * job.staged_size()));
      worker.sync();
    }
  }
};

/// A thread for each of the job's `breadth()` rows or columns.
template <class Job>
int threads_for(const Job& job) {
  return static_cast<int>(smaller<std::int64_t>(
      tasks_for(larger<std::int64_t>(job.breadth(), 1), warp_size) * warp_size, 256));
}

template <class T, class Job>
void launch_off_chip(const char* label, const Space& space, std::int64_t count, const Job& job) {
  const std::size_t bytes = sizeof(T) * job.staged_size();
  const auto blocks =
      smaller<std::int64_t>(2 * multiprocessors(space), affordable(space, count, bytes));
  const StreamMemory rooms(label, space, bytes * blocks);
  launch(label, space, {blocks, threads_for(job)},
         OffChipKernel<T, Job>{job, count, static_cast<T*>(rooms.data())});
}

/// Runs a staged job on `count` matrices. Its room is shared memory where that is enough.
template <class T, class Job>
void launch_blocks(const char* label, const Space& space, std::int64_t count, const Job& job) {
  const std::size_t bytes = sizeof(T) * job.staged_size();
  if (bytes > shared_limit(space)) return launch_off_chip<T>(label, space, count, job);
  launch(label, space, {count, threads_for(job), bytes}, OnChipKernel<T, Job>{job});
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
