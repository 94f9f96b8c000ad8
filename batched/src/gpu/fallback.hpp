// The fallback on a GPU, as a second launch. Each block reads a range of the batch's `Info`s,
// gathers the matrices that the first launch marked, and gives them to the careful method.
#pragma once

#include "src/gpu/block_kernels.hpp"
#include "src/gpu/graded_block.hpp"
#include "src/gpu/staged_lanes.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// `W` is a `Block`, which takes the matrices in turn, or `PlainLanes`, whose groups take several
/// at once.
template <class R, class W>
struct FallbackKernel {
  using T = typename R::Value;
  static constexpr bool by_block = std::same_as<W, Block>;
  static constexpr int max_threads = by_block ? 256 : lane_block;
  static constexpr int min_blocks = [] {
    if constexpr (by_block) {
      return 2;
    } else {
      return W::template blocks<T>;
    }
  }();
  static constexpr int longest_range = 512;
  Staged<R, true> body;
  int range;           ///< the `Info`s that a block reads at a time
  std::size_t size;    ///< of a room
  T* rooms = nullptr;  ///< one for each block, or none if they are in shared memory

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
        const Arena<T> arena(rooms == nullptr ? static_cast<T*>(shared) : rooms + block * size);
        for (int t = 0; t < count; ++t) {
          body.solve(all, CopyMover<Block>{all, first + marked[t]}, arena);
          all.sync();
        }
      } else {
        const int slot = static_cast<int>(threadIdx.x) / W::width;
        typename W::Type worker{};
        worker.group = worker.group.with_warp();
        for (int t = slot; worker.group.stay(t < count); t += max_threads / W::width) {
          body.solve(worker, SharedMover<typename W::Type>{{worker, first + marked[t]}},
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

template <int Width, class R>
bool try_fallback_lanes(const char* label, const Space& space, const Staged<R, true>& body) {
  using W = PlainLanes<Width, typename R::FallbackLanes>;
  FallbackKernel<R, W> kernel{body, 0,
                              LaneKernel<typename R::Value, W, Staged<R, true>>{body, 0}.room()};
  const Grid grid = kernel.plan(space, lane_block, lane_block / Width);
  return body.breadth() <= Width && grid.shared_bytes <= W::most_shared &&
         launch_if_fits(label, space, grid, kernel);
}

template <class R>
void launch_fallback(const char* label, const Space& space, const Job<R>& job) {
  if (job.info.count == 0) return;
  const Staged<R, true> body{job};
  constexpr bool iterates = requires { typename R::FallbackLanes; };
  if constexpr (iterates) {
    if (try_fallback_lanes<8>(label, space, body) || try_fallback_lanes<16>(label, space, body) ||
        try_fallback_lanes<32>(label, space, body))
      return;
  }
  FallbackKernel<R, Block> kernel{body, 0, body.staged_size()};
  const Grid grid = kernel.plan(space, smaller((iterates ? 2 : 1) * threads_for(body), 256), 1);
  if (launch_if_fits(label, space, grid, kernel)) return;
  const std::int64_t blocks = smaller<std::int64_t>(
      2 * multiprocessors(space), affordable(space, grid.tasks, grid.shared_bytes));
  const StreamMemory rooms(label, space, grid.shared_bytes * blocks);
  kernel.rooms = static_cast<typename R::Value*>(rooms.data());
  launch(label, space, {blocks, grid.threads}, kernel);
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu

namespace kobalt::impl::inline KOBALT_ABI {

using gpu::launch_fallback;

}  // namespace kobalt::impl::inline KOBALT_ABI
