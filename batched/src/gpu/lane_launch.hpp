// A group of lanes a matrix, on operands where they lie: what a user's kernel does with `lanes`.
#pragma once

#include "src/gpu/launch.hpp"
#include "src/job.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

template <class R, class Entry, class F>
struct OnLanesKernel {
  static constexpr int max_threads = 128;
  static constexpr int min_blocks = Entry::template batch_blocks<typename R::Value, F>();
  static constexpr int in_warp = warp_size / F::width;
  static constexpr int groups = max_threads / warp_size * in_warp;
  Job<R> job;
  std::int64_t count;

  __device__ void operator()(std::int64_t task, void* /*shared*/) const {
    const int slot = static_cast<int>(threadIdx.x % warp_size / F::width);
    const std::int64_t b = task * groups + threadIdx.x / warp_size * in_warp + slot;
    auto group = LaneGroup<F::width>{}.with_warp();
    if (!group.stay(b < count && slot < in_warp)) return;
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

/// The entry, with a stride of `a` known at compile time.
template <class Entry, int From>
struct UnitStride : Entry {
  static constexpr int batch_from = From;

  template <class F, Lanes G, class R, class X, Scalar T>
  KOBALT_LANE static Report run(const G& group, const R& routine, X x, Work<T> work) {
    x.a.col_stride = 1;
    return Entry::template run<F>(group, routine, x, work);
  }
};

template <class Entry, class... Each, class R>
bool try_fits(List<Each...> /*fits*/, [[maybe_unused]] const char* label,
              [[maybe_unused]] const Space& space, [[maybe_unused]] const Job<R>& job) {
  return (try_fit<Entry, Each>(label, space, job) || ...);
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
