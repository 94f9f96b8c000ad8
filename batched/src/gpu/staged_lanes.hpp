// A group of lanes a matrix, staged in shared memory, for matrices too small for a block.
#pragma once

#include "src/gpu/lane_mover.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

inline constexpr int lane_block = 64;  ///< threads

/// A worker, with the largest `breadth` that it takes and the numbers `held` in each lane's
/// registers.
template <int Width>
struct PlainLanes {
  using Type = LaneWorker<LaneGroup<Width>>;
  static constexpr int width = Width;
  static constexpr int breadth = Width;
  static constexpr int held = Width;
};

template <Scalar T, class W, class Body>
struct LaneKernel {
  static constexpr int max_threads = lane_block;
  static constexpr std::size_t held_bytes = sizeof(T) * W::held;
  static constexpr int min_blocks = held_bytes > 384 ? 5 : (held_bytes > 128 ? 8 : 12);
  static constexpr int groups = max_threads / W::width;
  Body body;
  std::int64_t count;

  /// Where several groups share half a warp, an odd multiple of the width keeps them from meeting
  /// in a bank.
  KOBALT_FUNCTION std::size_t room() const {
    if (W::width >= 16) return body.staged_size();
    return ((body.staged_size() + W::width - 1) / W::width | 1) * W::width;
  }

  Grid grid() const { return {tasks_for(count, groups), max_threads, sizeof(T) * room() * groups}; }

  __device__ void operator()(std::int64_t task, void* shared) const {
    const int slot = static_cast<int>(threadIdx.x) / W::width;
    const std::int64_t b = task * groups + slot;
    if (b >= count) return;
    const typename W::Type worker{};
    const int size = static_cast<int>(room());
    body.solve(
        worker,
        LaneMover<typename W::Type, W::width>{{{worker, b}}, size, (task + 1) * groups <= count},
        Arena<T>(static_cast<T*>(shared) + slot * size));
  }
};

/// Launches the job if it fits the worker, and says whether it did.
template <Scalar T, class W, class Body>
bool try_lane_worker(const char* label, const Space& space, std::int64_t count, const Body& body) {
  const LaneKernel<T, W, Body> kernel{body, count};
  if (body.breadth() > W::breadth || kernel.grid().shared_bytes > 40 * 1024) return false;
  launch(label, space, kernel.grid(), kernel);
  return true;
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
