// A group of lanes a matrix, staged in shared memory, for matrices too small for a block. The
// groups of a warp share its barriers, so the algorithm's number of them must not depend on the
// data.
#pragma once

#include "src/gpu/lane_mover.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

inline constexpr int lane_block = 64;  ///< threads

/// How many of them fit in a multiprocessor, if each lane keeps so many bytes in its registers.
constexpr int blocks_holding(std::size_t bytes, int most = 12) {
  if (bytes > 768) return 4;
  return bytes > 384 ? 5 : (bytes > 128 ? 8 : most);
}

/// A worker, with the largest `breadth` that it takes and the `blocks` for a multiprocessor.
template <int Width, class Entry>
struct PlainLanes {
  using Type = LaneWorker<LaneGroup<Width>>;
  static constexpr int width = Width;
  static constexpr int breadth = Width;
  static constexpr std::size_t most_shared = Entry::most_shared;
  template <class T>
  static constexpr int blocks =
      blocks_holding(sizeof(T) * Width * Entry::columns_held, Entry::blocks);
};

template <Scalar T, class W, class Body>
struct LaneKernel {
  static constexpr int max_threads = lane_block;
  static constexpr int min_blocks = W::template blocks<T>;
  static constexpr int groups = max_threads / W::width;
  Body body;
  std::int64_t count;
  int size = 0;  ///< `room()`, once it is known to be small

  /// Where several groups share half a warp, an odd multiple of the width keeps them from meeting
  /// in a bank.
  std::size_t room() const {
    if (W::width >= 16) return body.staged_size();
    return ((body.staged_size() + W::width - 1) / W::width | 1) * W::width;
  }

  Grid grid() const { return {tasks_for(count, groups), max_threads, sizeof(T) * room() * groups}; }

  __device__ void operator()(std::int64_t task, void* shared) const {
    const int slot = static_cast<int>(threadIdx.x) / W::width;
    const std::int64_t b = task * groups + slot;
    typename W::Type worker{};
    worker.group = worker.group.with_warp();
    if (!worker.group.stay(b < count)) return;
    body.solve(worker,
               LaneMover<typename W::Type, W::width>{
                   {{worker, b}}, size * int{sizeof(T)}, (task + 1) * groups <= count},
               Arena<T>(static_cast<T*>(shared) + slot * size));
  }
};

/// Launches the job if it fits the worker, and says whether it did.
template <Scalar T, class W, class Body>
bool try_lane_worker(const char* label, const Space& space, std::int64_t count, const Body& body) {
  LaneKernel<T, W, Body> kernel{body, count};
  if (body.breadth() > W::breadth || kernel.grid().shared_bytes > W::most_shared) return false;
  kernel.size = static_cast<int>(kernel.room());
  return launch_if_fits(label, space, kernel.grid(), kernel);
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
