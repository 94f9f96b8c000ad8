// The launch of a block a matrix that works in panels, with all the steps that such a block has of
// its own.
#pragma once

#include <algorithm>

#include "src/gpu/block_kernels.hpp"
#include "src/gpu/panels/cholesky.hpp"
#include "src/gpu/panels/system.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// The blocks take the matrices in turn.
template <class T, class Body>
struct PanelKernel {
  static constexpr int max_threads = most_panel_threads;
  static constexpr int min_blocks = 1;
  Body body;
  std::int64_t count;
  std::size_t size;         ///< of a block's workspace, whose start is the body's
  T* workspaces = nullptr;  ///< or none, if they are in shared memory

  __device__ void operator()(std::int64_t block, void* shared) const {
    T* const own = workspaces == nullptr ? static_cast<T*>(shared) : workspaces + block * size;
    const PanelWorker worker{{}, own + body.staged_size()};
    for (std::int64_t b = block; b < count; b += gridDim.x) {
      body.solve(worker, CopyMover<PanelWorker>{worker, b}, Arena<T>(own));
      worker.sync();
    }
  }
};

/// Few warps to a matrix wait least for each other, but a short batch needs more to fill the GPU.
/// No result depends on their number.
template <class Body>
int panel_threads(const Space& space, std::int64_t count, const Body& body) {
  std::int64_t wanted = body.breadth();
  if constexpr (requires { body.routine.panel_breadth(body.x); }) {
    // With more than this, some blocks would wait for a second turn.
    const std::int64_t share = most_panel_warps /
                               tasks_for(larger<std::int64_t>(count, 1), multiprocessors(space)) *
                               warp_size;
    wanted = larger(body.routine.panel_breadth(body.x), smaller(wanted, share));
  }
  return static_cast<int>(std::clamp<std::int64_t>(tasks_for(wanted, warp_size) * warp_size,
                                                   warp_size, most_panel_threads));
}

template <class T, class Body>
void launch_panels(const char* label, const Space& space, std::int64_t count, const Body& body) {
  PanelKernel<T, Body> kernel{body, count, body.staged_size()};
  if constexpr (requires { body.routine.refined_rows(body.x); })
    kernel.size += std::size_t{panel_columns<T>} * body.routine.refined_rows(body.x);
  const std::size_t bytes = sizeof(T) * kernel.size;
  const int threads = panel_threads(space, count, body);
  // The registers allow so many blocks on a multiprocessor. Shared memory is worth a quarter of
  // them.
  const int resident = most_panel_threads / threads;
  const std::size_t needed = bytes + static_shared<decltype(kernel)>(label, space);
  if (bytes == 0 || (resident - resident / 4) * needed <= shared_limit(space))
    return launch(label, space, {smaller<std::int64_t>(count, 1 << 20), threads, bytes}, kernel);
  const auto blocks = smaller<std::int64_t>(std::int64_t{resident} * multiprocessors(space),
                                            affordable(space, count, bytes));
  const StreamMemory workspaces(label, space, bytes * blocks);
  kernel.workspaces = static_cast<T*>(workspaces.data());
  launch(label, space, {blocks, threads}, kernel);
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
