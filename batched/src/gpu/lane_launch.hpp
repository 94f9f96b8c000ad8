// A group of lanes a matrix, on operands where they lie: what a user's kernel does with `lanes`.
#pragma once

#include "src/gpu/launch.hpp"
#include "src/job.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

template <class R, class Entry, class F>
struct OnLanesKernel {
  static constexpr int max_threads = 128;
  static constexpr int min_blocks = Entry::template batch_blocks<typename R::Value, F>();
  static constexpr int groups = max_threads / F::width;
  Job<R> job;
  std::int64_t count;

  __device__ void operator()(std::int64_t task, void* /*shared*/) const {
    const std::int64_t b = task * groups + threadIdx.x / F::width;
    auto group = LaneGroup<F::width>{}.with_warp();
    if (!group.stay(b < count)) return;
    const Report outcome =
        Entry::template run<F>(group, job.routine, problem_at(job, b), Work<typename R::Value>{});
    if (R::reports && group.lane() == 0) scalar_at(job.info, b) = make_info(outcome);
  }
};

template <class Entry, class F, class R>
bool try_fit(const char* label, const Space& space, const Job<R>& job) {
  if constexpr (F::width <= warp_size) {
    const Shape size = job.routine.size(job.x);
    if (size.rows == 0 || size.rows > F::rows || size.cols <= Entry::batch_from ||
        size.cols > F::cols || !Entry::template takes_on<F>(job.x))
      return false;
    using Kernel = OnLanesKernel<R, Entry, F>;
    launch(label, space, {tasks_for(count_of(job), Kernel::groups), Kernel::max_threads},
           Kernel{job, count_of(job)});
  }
  return F::width <= warp_size;
}

template <class Entry, class... Each, class R>
bool try_fits(List<Each...> /*fits*/, [[maybe_unused]] const char* label,
              [[maybe_unused]] const Space& space, [[maybe_unused]] const Job<R>& job) {
  return (try_fit<Entry, Each>(label, space, job) || ...);
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
