// The CPU's ways to run a job: a matrix a SIMD lane, or a matrix a thread.
#pragma once

#include "src/cpu/closed_form.hpp"
#include "src/cpu/each.hpp"
#include "src/cpu/fallback.hpp"
#include "src/cpu/narrow_pack.hpp"
#include "src/cpu/restride.hpp"
#include "src/cpu/separate.hpp"
#include "src/cpu/shared_eigen.hpp"
#include "src/cpu/short_batch.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

/// f(use, batch) for a job's operands and its `info`.
template <class R, class F>
void each_with_info(Job<R>& job, const F& f) {
  job.routine.each(f, job.x);
  f(output<Form::number>("info"), job.info);
}

/// A matrix at a time, on copies that lie as the worker W likes them.
template <class R, Worker W, class T = typename R::Value>
struct SingleKernel {
  static constexpr int width = 1;
  Staged<R> body;

  template <class F>
  void each_operand(const F& f) {
    each_with_info(body, f);
  }
  std::size_t workspace_bytes() const { return 2 * sizeof(T) * body.staged_size(); }

  KOBALT_HOST_KERNEL void run(std::int64_t first, std::int64_t last, void* workspace) const {
    const W worker;
    const Arena<T> arena(static_cast<T*>(workspace), 1, native::bytes / sizeof(T));
    Gathered<R> left(body, false);
    for (std::int64_t b = first; b < last; ++b) {
      if (body.solve(worker, CopyMover<W>{worker, b}, arena)) left.add(b);
    }
    left.finish();
  }
};

/// The same on the operands where they lie, for a routine with no workspace and no `Info`.
template <class R>
struct UnstagedKernel {
  static constexpr int width = 1;
  Job<R> job;

  template <class F>
  void each_operand(const F& f) {
    job.routine.each(f, job.x);
  }
  static std::size_t workspace_bytes() { return 0; }

  KOBALT_HOST_KERNEL void run(std::int64_t first, std::int64_t last, void* /*workspace*/) const {
    for (; first < last; ++first) job.routine.general(BlockedWorker{}, problem_at(job, first), {});
  }
};

template <Packed P, class Body, bool Small>
struct PackedKernel {
  static constexpr int width = P::width;
  Body body;

  template <class F>
  void each_operand(const F& f) {
    each_with_info(body, f);
  }
  std::size_t workspace_bytes() const {
    if constexpr (Small) {
      return 0;
    } else {
      return sizeof(P) * body.staged_size() * (body.routine.has_fallback ? 2 : 1);
    }
  }

  KOBALT_HOST_KERNEL void run(std::int64_t first, std::int64_t last,
                              [[maybe_unused]] void* workspace) const {
    const Body own = body;  // No store to a tile can change a local copy, so it stays in registers.
    Gathered<decltype(body.routine)> left(body, true);
    for (; first < last; first += width) {
      const MoverOf<P> mover{{first, static_cast<int>(smaller<std::int64_t>(width, last - first))}};
      Mask<P> doubted(false);
      if constexpr (Small) {
        doubted = own.template solve<P>(mover);
      } else {
        doubted = own.solve(PackWorker{}, mover, Arena<P>(static_cast<P*>(workspace)));
      }
      if (!KOBALT_LIKELY(!any(doubted)))
        mover.each_of(doubted, [&](std::int64_t b) { left.add(b); });
    }
    left.finish();
  }
};

/// `Kernel::registers` or `Kernel::pack`.
template <Kernel K, class B, class R, class T = typename R::Value>
using OnPacks =
    std::conditional_t<K == Kernel::registers, PackedKernel<PackOf<T>, InArrays<R, B>, true>,
                       PackedKernel<PackOf<T>, Staged<R>, false>>;

/// The candidate for what a closed form of order N declines.
template <class R, int N, class P = Plan<R, CpuSite<R, true>>>
using AfterClosedForm = Candidate<P, P::run({.size = {N, N}, .sides = 1}).chosen()>;

template <Kernel K, class B, ExecutionSpace Space, class R>
void launch_on_cpu(const char* label, const Space& space, const Job<R>& job) {
  using T = typename R::Value;
  if constexpr (K == Kernel::closed_form) {
    using C = AfterClosedForm<R, B::order>;
    using Next = OnPacks<C::kernel, typename C::Size, R>;
    launch_on_host(label, space, count_of(job), ClosedFormKernel<R, B::order, Next>{job});
  } else if constexpr (K == Kernel::registers) {
    launch_on_host(label, space, count_of(job), OnPacks<K, B, R>{{job}});
  } else if constexpr (K == Kernel::pack) {
    const OnPacks<K, B, R> packs{{job}};
    if (!try_short_batch(label, space, job, packs))
      launch_restrided(label, space, count_of(job), packs);
  } else if constexpr (K == Kernel::narrow_pack) {
    launch_on_host(label, space, count_of(job),
                   PackedKernel<NarrowPackOf<T>, Staged<R>, false>{{job}});
  } else if constexpr (K == Kernel::along_columns) {
    launch_separated<T>(label, space, count_of(job), SingleKernel<R, ColumnWorker>{{job}});
  } else if constexpr (K == Kernel::along_rows) {
    launch_separated<T>(label, space, count_of(job), SingleKernel<R, BlockedWorker>{{job}});
  } else if constexpr (K == Kernel::general) {
    launch_separated<T>(label, space, count_of(job), UnstagedKernel<R>{job});
  } else if constexpr (K == Kernel::after_svd) {
    launch_after_svd(label, space, job);
  } else if constexpr (K == Kernel::after_eigh) {
    launch_after_eigh(label, space, job);
  } else if constexpr (K == Kernel::shared_factors) {
    launch_shared_factors(label, space, job);
  } else {
    static_assert(K == Kernel::windows);
    launch_packed_windows(label, space, job);
  }
}

}  // namespace KOBALT_ABI

template <class Space, class R>
void run_job(const char* label, const Space& space, const Job<R>& job) {
  Task task = task_of(job);
  task.per_thread = per_thread(space, count_of(job));
  // Only an output tells, since a lone input has no batch stride.
  task.interleaved = is_spaced_by(first_output(job), 1);
  if constexpr (requires { job.x.pivots; })
    task.shared_factors = task.shared_a && serves_all(job.x.pivots) && count_of(job) > 1;
  launch_chosen<Plan<R, CpuSite<R>>>(task, [&]<class C>(C /*candidate*/) {
    launch_on_cpu<C::kernel, typename C::Size>(label, space, job);
    return true;
  });
}

}  // namespace kobalt::impl
