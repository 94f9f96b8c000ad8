// A group of lanes a matrix, on operands where they lie: what a user's kernel does with `lanes`.
#pragma once

#include "src/gpu/launch.hpp"
#include "src/job.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// With `Contiguous`, the compiler knows that the rows of `a` have no gaps.
template <class R, class B, bool Contiguous>
struct OnLanesKernel {
  static constexpr int max_threads = 128;
  static constexpr int min_blocks = B::blocks;
  static constexpr int in_warp = warp_size / B::lanes;
  static constexpr int groups = max_threads / warp_size * in_warp;
  Job<R> job;
  std::int64_t count;

  __device__ void operator()(std::int64_t task, void* /*shared*/) const {
    const int slot = static_cast<int>(threadIdx.x % warp_size / B::lanes);
    const std::int64_t b = task * groups + threadIdx.x / warp_size * in_warp + slot;
    auto group = LaneGroup<B::lanes>{}.with_warp();
    if (!group.stay(b < count && slot < in_warp)) return;
    Problem<R> x = problem_at(job, b);
    if constexpr (Contiguous) x.a.col_stride = 1;
    const Result<> outcome =
        R::OnLanes::template run<B>(group, job.routine, x, Work<typename R::Value>{});
    if (R::reports && group.lane() == 0) scalar_at(job.info, b) = make_info(outcome);
  }
};

template <class B, bool Contiguous, class R>
void launch_groups(const char* label, const Space& space, const Job<R>& job) {
  using Groups = OnLanesKernel<R, B, Contiguous>;
  launch(label, space, {tasks_for(count_of(job), Groups::groups), Groups::max_threads},
         Groups{job, count_of(job)});
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
