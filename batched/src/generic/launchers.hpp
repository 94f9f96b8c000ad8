// The batch level on any execution space: the routine's general algorithm, by a thread a matrix.
#pragma once

#include "src/generic/each.hpp"
#include "src/job.hpp"

namespace kobalt::impl::inline KOBALT_ABI {
namespace generic {

/// Each of `threads` threads has a room, and takes its share of the matrices through it.
template <class R>
struct StagedTask {
  using T = typename R::Value;
  Job<R> job;
  std::int64_t count;
  std::int64_t threads;
  T* rooms;

  KOBALT_FUNCTION void operator()(const Thread& worker, std::int64_t thread) const {
    T* const room = rooms + thread * Staged<R, R::has_fallback>{job}.staged_size();
    for (std::int64_t b = thread; b < count; b += threads) {
      const CopyMover<Thread> mover{worker, b};
      [[maybe_unused]] const bool doubted = Staged<R>{job}.solve(worker, mover, Arena<T>(room));
      if constexpr (R::has_fallback) {
        if (doubted) Staged<R, true>{job}.solve(worker, mover, Arena<T>(room));
      }
    }
  }
};

}  // namespace generic

template <class Entry, ExecutionSpace Space, class R>
bool try_launch(const General& /*kind*/, const char* label, const Space& space, const Job<R>& job) {
  using T = typename R::Value;
  const std::size_t bytes = sizeof(T) * Staged<R, R::has_fallback>{job}.staged_size();
  const std::int64_t threads =
      smaller<std::int64_t>(space.concurrency(), affordable(space, count_of(job), bytes));
  const std::shared_ptr<void> rooms = generic::allocate(label, space, bytes * threads);
  launch_each(label, space, threads,
              generic::StagedTask<R>{job, count_of(job), threads, static_cast<T*>(rooms.get())});
  return true;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
