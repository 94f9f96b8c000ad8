// The fallback on a GPU, as a second launch. Each block reads a range of the batch's `Info`s,
// gathers the matrices that the first launch marked, and gives them to the careful method.
#pragma once

#include "src/gpu/block_kernels.hpp"
#include "src/gpu/staged_lanes.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// A block takes the matrices in turn, or else its groups of the bucket's lanes take several at
/// once.
template <class R, Kernel K, class B>
struct FallbackKernel {
  using T = typename R::Value;
  static constexpr bool by_block = K == Kernel::block;
  static constexpr int max_threads = by_block ? 256 : lane_block;
  static constexpr int min_blocks = by_block ? 2 : B::blocks;
  static constexpr int longest_range = 512;
  Staged<R, true> body;
  int range;                ///< the `Info`s that a block reads at a time
  std::size_t size;         ///< of a workspace
  T* workspaces = nullptr;  ///< one for each block, or none if they are in shared memory

  __device__ void operator()(std::int64_t block, void* shared) const {
    __shared__ int marked[longest_range];
    __shared__ int count;
    const Block all;
    for (std::int64_t first = block * range; first < body.info.count;
         first += gridDim.x * std::int64_t{range}) {
      all.once([&] { count = 0; });
      all.sync();
      all.for_each(static_cast<int>(smaller<std::int64_t>(range, body.info.count - first)),
                   [&](int t) {
                     if (scalar_at(body.info, first + t).status == awaits_fallback)
                       marked[atomicAdd(&count, 1)] = t;
                   });
      all.sync();
      if constexpr (by_block) {
        const Arena<T> arena(workspaces == nullptr ? static_cast<T*>(shared)
                                                   : workspaces + block * size);
        for (int t = 0; t < count; ++t) {
          body.solve(all, CopyMover<Block>{all, first + marked[t]}, arena);
          all.sync();
        }
      } else {
        const int slot = static_cast<int>(threadIdx.x) / B::lanes;
        using W = LaneWorker<LaneGroup<B::lanes>>;
        W worker{};
        worker.group = worker.group.with_warp();
        for (int t = slot; worker.group.stay(t < count); t += max_threads / B::lanes) {
          body.solve(worker, SharedMover<W>{{worker, first + marked[t]}},
                     Arena<T>(static_cast<T*>(shared) + slot * size));
          worker.sync();
        }
      }
      all.sync();
    }
  }

  /// Where all are marked, the ranges are short enough to fill the GPU.
  Grid plan(const Space& space, int threads, int at_once) {
    const std::int64_t blocks = 32 * multiprocessors(space);
    range = at_once * static_cast<int>(smaller<std::int64_t>(
                          tasks_for(body.info.count, static_cast<int>(blocks) * at_once),
                          longest_range / at_once));
    return {smaller(blocks, tasks_for(body.info.count, range)), threads,
            sizeof(T) * size * at_once};
  }
};

template <class B, class R>
bool launch_fallback_lanes(const char* label, const Space& space, const Staged<R, true>& body) {
  FallbackKernel<R, Kernel::staged_lanes, B> kernel{body, 0,
                                                    group_pitch(body.staged_size(), B::lanes)};
  const Grid grid = kernel.plan(space, lane_block, lane_block / B::lanes);
  return launch_if_fits(label, space, grid, kernel);
}

/// The bucket's lanes are the threads for each row or column.
template <class B, class R>
void launch_fallback_blocks(const char* label, const Space& space, const Staged<R, true>& body) {
  FallbackKernel<R, Kernel::block, B> kernel{body, 0, body.staged_size()};
  const Grid grid = kernel.plan(space, smaller(B::lanes * threads_for(body), 256), 1);
  if (launch_if_fits(label, space, grid, kernel)) return;
  const std::int64_t blocks = smaller<std::int64_t>(
      2 * multiprocessors(space), affordable(space, grid.tasks, grid.shared_bytes));
  const StreamMemory workspaces(label, space, grid.shared_bytes * blocks);
  kernel.workspaces = static_cast<typename R::Value*>(workspaces.data());
  launch(label, space, {blocks, grid.threads}, kernel);
}

template <class R>
void launch_fallback(const char* label, const Space& space, const Job<R>& job) {
  if (job.info.count == 0) return;
  const Staged<R, true> body{job};
  using P = Plan<R, BatchSite<R, Level::gpu_fallback>>;
  launch_chosen<P>(task_of<R, true>(job), [&]<class C>(C /*candidate*/) {
    if constexpr (C::kernel == Kernel::staged_lanes) {
      return launch_fallback_lanes<typename C::Size>(label, space, body);
    } else {
      static_assert(C::kernel == Kernel::block);
      launch_fallback_blocks<typename C::Size>(label, space, body);
      return true;
    }
  });
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
