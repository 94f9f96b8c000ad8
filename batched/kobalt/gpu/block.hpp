// A block a matrix: the worker, and a launch that gives each block its room.
#pragma once

#include "kobalt/algorithm/job.hpp"
#include "kobalt/gpu/lane_group.hpp"
#include "kobalt/gpu/lane_reduce.hpp"
#include "kobalt/gpu/launch.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// The lanes of a warp, as an inner worker.
struct WarpLanes {
  KOBALT_LANE void sync() const { LaneGroup<warp_size>{}.sync(); }
  template <class F>
  KOBALT_LANE void for_each(int n, const F& f) const {
    for (int i = LaneGroup<warp_size>{}.lane(); i < n; i += warp_size) f(i);
  }
  template <class T, class F>
  KOBALT_LANE T sum(int n, const F& add) const {
    return sum_across<1, warp_size>(LaneGroup<warp_size>{}, partial<T>(n, add));
  }
  template <class T, class F>
  KOBALT_LANE T largest(int n, const F& raise) const {
    return largest_across<1, warp_size>(LaneGroup<warp_size>{}, partial<T>(n, raise));
  }

 private:
  template <class T, class F>
  KOBALT_LANE T partial(int n, const F& add) const {
    T total(0);
    for_each(n, [&](int i) { add(i, total); });
    return total;
  }
};

/// A block of whole warps, as a worker.
struct Block {
  template <class F>
  KOBALT_LANE void for_each(int n, const F& f) const {
    for (int i = static_cast<int>(threadIdx.x); i < n; i += static_cast<int>(blockDim.x)) f(i);
  }
  template <class F>
  KOBALT_LANE void split(int n, const F& f) const {
    const int warps = static_cast<int>(blockDim.x) / warp_size;
    for (int i = static_cast<int>(threadIdx.x) / warp_size; i < n; i += warps) f(i);
  }
  KOBALT_LANE WarpLanes inner() const { return {}; }
  template <class F>
  KOBALT_LANE void once(const F& f) const {
    if (threadIdx.x == 0) f();
  }
  KOBALT_LANE void sync() const { __syncthreads(); }
};

template <class T, class Job>
struct OnChipKernel {
  static constexpr int max_threads = 256;
  static constexpr int min_blocks = 2;
  Job job;

  __device__ void operator()(std::int64_t b, void* shared) const {
    solve_one(Block{}, job, b, static_cast<T*>(shared));
  }
};

/// A fixed number of blocks, each with a room in device memory, take the matrices in turn.
template <class T, class Job>
struct OffChipKernel {
  static constexpr int max_threads = 256;
  static constexpr int min_blocks = 1;
  Job job;
  std::int64_t count;
  T* rooms;

  __device__ void operator()(std::int64_t block, void* /*shared*/) const {
    for (std::int64_t b = block; b < count; b += gridDim.x) {
      solve_one(Block{}, job, b, rooms + block * job.staged_size());
    }
  }
};

/// Runs a staged job on `count` matrices, with a thread for each of `width` rows or columns. Its
/// room is shared memory where that is enough.
template <class T, class Job>
void launch_blocks(const char* label, const Space& space, std::int64_t count, std::int64_t width,
                   const Job& job) {
  const int threads = static_cast<int>(
      smaller<std::int64_t>(tasks_for(larger<std::int64_t>(width, 1), warp_size) * warp_size, 256));
  const std::size_t bytes = sizeof(T) * job.staged_size();
  if (bytes <= shared_limit(space)) {
    launch(label, space, {count, threads, bytes}, OnChipKernel<T, Job>{job});
    return;
  }
  constexpr std::size_t budget = std::size_t{1} << 30;
  const auto affordable = static_cast<std::int64_t>(larger<std::size_t>(budget / bytes, 1));
  const auto blocks = smaller(smaller<std::int64_t>(2 * multiprocessors(space), affordable), count);
  const StreamMemory rooms(label, space, bytes * blocks);
  launch(label, space, {blocks, threads},
         OffChipKernel<T, Job>{job, count, static_cast<T*>(rooms.data())});
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
