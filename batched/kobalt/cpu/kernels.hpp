// The CPU's ways to run a job: a matrix a SIMD lane, or a matrix a thread.
#pragma once

#include "kobalt/cpu/column_worker.hpp"
#include "kobalt/cpu/launch.hpp"
#include "kobalt/cpu/tile.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T, class Job>
struct ScalarKernel {
  static constexpr int width = 1;
  Job job;

  std::size_t room_bytes() const { return 2 * sizeof(T) * job.staged_size(); }

  KOBALT_HOST_KERNEL void run(std::int64_t first, std::int64_t last, void* room) const {
    const ColumnWorker worker;
    const Arena<T> arena(static_cast<T*>(room), 1, native::bytes / sizeof(T));
    for (std::int64_t b = first; b < last; ++b)
      job.solve(worker, CopyMover<ColumnWorker>{worker, b}, arena);
  }
};

template <Scalar T, class Job, bool Tiny>
struct PackedKernel {
  using P = PackOf<T>;
  static constexpr int width = P::lanes;
  Job job;

  std::size_t room_bytes() const {
    if constexpr (Tiny) {
      return 0;
    } else {
      return sizeof(P) * job.staged_size();
    }
  }

  KOBALT_HOST_KERNEL void run(std::int64_t first, std::int64_t last,
                              [[maybe_unused]] void* room) const {
    const Job own = job;  // No store to a tile can change a local copy, so it stays in registers.
    for (; first < last; first += width) {
      const PackMover mover{{first, static_cast<int>(smaller<std::int64_t>(width, last - first))}};
      if constexpr (Tiny) {
        own.template solve<P>(mover);
      } else {
        own.solve(Alone{}, mover, Arena<P>(static_cast<P*>(room)));
      }
    }
  }
};

/// `task(worker, b)` on each matrix, where it lies.
template <class Task>
struct EachKernel {
  static constexpr int width = 1;
  Task task;

  static std::size_t room_bytes() { return 0; }
  KOBALT_HOST_KERNEL void run(std::int64_t first, std::int64_t last, void* /*room*/) const {
    for (std::int64_t b = first; b < last; ++b) task(Alone{}, b);
  }
};

template <ExecutionSpace Space, class Task>
void launch_each(const char* label, const Space& space, std::int64_t count, const Task& task) {
  launch_on_host(label, space, count, EachKernel<Task>{task});
}

/// Packs, while they stay in cache.
template <Scalar T, ExecutionSpace Space, class Job>
void launch_staged(const char* label, const Space& space, std::int64_t count, const Job& job) {
  constexpr std::size_t cache_bytes = std::size_t{4} << 20;
  if (job.staged_size() <= cache_bytes / sizeof(PackOf<T>)) {
    launch_on_host(label, space, count, PackedKernel<T, Job, false>{job});
  } else {
    launch_on_host(label, space, count, ScalarKernel<T, Job>{job});
  }
}

/// The job's tiny form if it has the `shape` for one, and otherwise staged.
template <int Largest, template <class, int> class Tiny, ExecutionSpace Space,
          template <class> class Job, Scalar T>
void launch_job(const char* label, const Space& space, std::int64_t count, const Job<T>& job,
                Shape shape) {
  const auto run = [&]<class Form>(const Form& tiny) {
    launch_on_host(label, space, count, PackedKernel<T, Form, true>{tiny});
  };
  if (!try_tiny<Largest, Tiny>(job, shape, run)) launch_staged<T>(label, space, count, job);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
