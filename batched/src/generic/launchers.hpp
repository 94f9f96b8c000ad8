// The batch level on any execution space: the routine's general algorithm, by a thread a matrix.
#pragma once

#include "src/generic/each.hpp"
#include "src/job.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {
namespace generic {

/// Each of `threads` threads has a workspace, and takes its share of the matrices through it.
template <class R>
struct StagedTask {
  using T = typename R::Value;
  Job<R> job;
  std::int64_t count;
  std::int64_t threads;
  T* workspaces;

  KOBALT_FUNCTION void operator()(const Thread& worker, std::int64_t thread) const {
    T* const workspace = workspaces + thread * Staged<R, R::has_fallback>{job}.staged_size();
    for (std::int64_t b = thread; b < count; b += threads) {
      const CopyMover<Thread> mover{worker, b};
      [[maybe_unused]] const bool doubted =
          Staged<R>{job}.solve(worker, mover, Arena<T>(workspace));
      if constexpr (R::has_fallback) {
        if (doubted) Staged<R, true>{job}.solve(worker, mover, Arena<T>(workspace));
      }
    }
  }
};

template <class R>
struct BatchSite {
  static constexpr Kernel forced = Kernel::any;

  KOBALT_INLINE static constexpr Site site() {
    return {.level = Level::other_batch, .number = NumberKind::of<typename R::Value>()};
  }
};

template <ExecutionSpace Space, class R>
void launch_general(const char* label, const Space& space, const Job<R>& job) {
  using T = typename R::Value;
  const std::size_t bytes = sizeof(T) * Staged<R, R::has_fallback>{job}.staged_size();
  const std::int64_t threads =
      smaller<std::int64_t>(space.concurrency(), affordable(space, count_of(job), bytes));
  const std::shared_ptr<void> workspaces = allocate(label, space, bytes * threads);
  launch_each(label, space, threads,
              StagedTask<R>{job, count_of(job), threads, static_cast<T*>(workspaces.get())});
}

}  // namespace generic
}  // namespace KOBALT_ABI

template <class Space, class R>
void run_job(const char* label, const Space& space, const Job<R>& job) {
  launch_chosen<Plan<R, generic::BatchSite<R>>>(task_of(job), [&]<class C>(C /*candidate*/) {
    if constexpr (C::kernel == Kernel::after_svd) {
      launch_after_svd(label, space, job);
    } else if constexpr (C::kernel == Kernel::after_eigh) {
      launch_after_eigh(label, space, job);
    } else {
      static_assert(C::kernel == Kernel::general);
      generic::launch_general(label, space, job);
    }
    return true;
  });
}

}  // namespace kobalt::impl
