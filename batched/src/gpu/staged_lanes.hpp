// A group of lanes a matrix, staged in shared memory, for matrices too small for a block. The
// groups of a warp share its barriers, so the algorithm's number of them must not depend on the
// data.
#pragma once

#include "src/gpu/lane_mover.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

template <class B, Worker W, class Body>
struct LaneKernel {
  using T = typename decltype(Body::routine)::Value;
  static constexpr int max_threads = lane_block;
  static constexpr int min_blocks = B::blocks;
  static constexpr int groups = max_threads / B::lanes;
  Body body;
  std::int64_t count;
  int size;  ///< from one group's problem to the next

  __device__ void operator()(std::int64_t task, void* shared) const {
    const int slot = static_cast<int>(threadIdx.x) / B::lanes;
    const std::int64_t b = task * groups + slot;
    W worker{};
    worker.group = worker.group.with_warp();
    if (!worker.group.stay(b < count)) return;
    body.solve(
        worker,
        LaneMover<W, B::lanes>{{{worker, b}}, size * int{sizeof(T)}, (task + 1) * groups <= count},
        Arena<T>(static_cast<T*>(shared) + slot * size));
  }
};

template <class B, Worker W = LaneWorker<LaneGroup<B::lanes>>, class Body>
bool launch_lanes(const char* label, const Space& space, std::int64_t count, const Body& body) {
  using Groups = LaneKernel<B, W, Body>;
  const std::size_t size = group_pitch(body.staged_size(), B::lanes);
  const std::size_t bytes = sizeof(typename Groups::T) * size * Groups::groups;
  return launch_if_fits(label, space, {tasks_for(count, Groups::groups), lane_block, bytes},
                        Groups{body, count, static_cast<int>(size)});
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
