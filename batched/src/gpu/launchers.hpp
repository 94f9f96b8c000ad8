// The GPU's launch of each kernel. A launcher that only some routines need is found in the header
// that their source includes.
#pragma once

#include <algorithm>
#include <vector>

#include "src/gpu/each.hpp"
#include "src/gpu/fallback.hpp"
#include "src/gpu/graded_block.hpp"
#include "src/gpu/lane_launch.hpp"
#include "src/gpu/panels/launch.hpp"
#include "src/gpu/separated.hpp"
#include "src/gpu/unstaged.hpp"
#include "src/gpu/warp_tile.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

/// Returns false if the device lacks the shared memory.
template <Kernel K, class B, class R>
bool launch_on_gpu(const char* label, const gpu::Space& space, const Job<R>& job) {
  using T = typename R::Value;
  if constexpr (K == Kernel::registers) {
    return gpu::launch_threads<B>(label, space, job);
  } else if constexpr (K == Kernel::tile || K == Kernel::contiguous_tile ||
                       K == Kernel::lane_jacobi) {
    gpu::launch_groups<B, K == Kernel::contiguous_tile>(label, space, job);
  } else if constexpr (K == Kernel::staged_lanes) {
    return gpu::launch_lanes<B>(label, space, count_of(job), Staged<R>{job});
  } else if constexpr (K == Kernel::unstaged_lanes) {
    return gpu::launch_lanes<B>(label, space, count_of(job), gpu::WhereItLies<R>{job});
  } else if constexpr (K == Kernel::tile_strips) {
    return gpu::launch_lanes<B>(label, space, count_of(job),
                                gpu::WhereItLies<R, gpu::InStrips<B>>{job});
  } else if constexpr (K == Kernel::block) {
    gpu::launch_blocks<T>(label, space, count_of(job), Staged<R>{job});
  } else if constexpr (K == Kernel::unstaged_block) {
    gpu::launch_blocks<T>(label, space, count_of(job), gpu::WhereItLies<R>{job});
  } else if constexpr (K == Kernel::global_block) {
    gpu::launch_off_chip<T>(label, space, count_of(job), Staged<R>{job});
  } else if constexpr (K == Kernel::panels) {
    gpu::launch_panels<T>(label, space, count_of(job), Staged<R>{job});
  } else if constexpr (K == Kernel::unstaged_panels) {
    gpu::launch_panels<T>(label, space, count_of(job), gpu::WhereItLies<R>{job});
  } else if constexpr (K == Kernel::staged_rows) {
    return launch_staged_rows(B{}, label, space, job);
  } else if constexpr (K == Kernel::staged_columns) {
    return launch_staged_columns(B{}, label, space, job);
  } else if constexpr (K == Kernel::column_strips) {
    return launch_column_strips(B{}, label, space, job);
  } else if constexpr (K == Kernel::tridiagonal_qr || K == Kernel::bidiagonal_qr ||
                       K == Kernel::bisection) {
    return launch_phases(K == Kernel::bisection, label, space, job);
  } else if constexpr (K == Kernel::streamed_triangle) {
    return launch_streamed_triangle(B{}, label, space, job);
  } else if constexpr (K == Kernel::gram_schmidt) {
    return launch_gram_schmidt(B{}, label, space, job);
  } else if constexpr (K == Kernel::svd_after_qr) {
    launch_svd_after_qr(label, space, job);
  } else if constexpr (K == Kernel::svd_after_slabs) {
    launch_svd_after_slabs(label, space, job);
  } else if constexpr (K == Kernel::after_svd) {
    launch_after_svd(label, space, job);
  } else if constexpr (K == Kernel::after_eigh) {
    launch_after_eigh(label, space, job);
  } else if constexpr (K == Kernel::around_eigh) {
    launch_around_eigh(label, space, job);
  } else if constexpr (K == Kernel::around_lane_jacobi) {
    return launch_around_lane_jacobi(B{}, label, space, job);
  } else if constexpr (K == Kernel::interleaved) {
    launch_interleaved(label, space, job);
  } else if constexpr (K == Kernel::whole_bands) {
    return launch_whole_bands(label, space, job);
  } else {
    static_assert(K == Kernel::windows);
    return launch_windows(label, space, job);
  }
  return true;
}

/// Whether an output starts where an input does. A fallback may go another way with those.
template <class R>
bool is_in_place(const Job<R>& job) {
  std::vector<const void*> inputs;
  bool found = false;
  job.routine.each(
      [&](const auto& use, const auto& operand) {
        found = found || (use.written && std::ranges::count(inputs, operand.data) > 0);
        if (!use.written && operand.data != nullptr) inputs.push_back(operand.data);
      },
      job.x);
  return found;
}

template <class R>
Task task_on_gpu(const char* label, const gpu::Space& space, const Job<R>& job) {
  Task task = task_of(job);
  task.interleaved = first_output(job).offsets == nullptr && first_output(job).batch_stride == 1;
  constexpr bool may_bisect = std::ranges::count(candidates_of<Plan<R, gpu::BatchSite<R>>>.at,
                                                 Kernel::bisection, &Choice::kernel) > 0;
  task.fast_double = may_bisect && gpu::has_fast_double(label, space);
  return task;
}

}  // namespace KOBALT_ABI

template <class Space, class R>
void run_job(const char* label, const Space& space, const Job<R>& job) {
  using P = Plan<R, gpu::BatchSite<R>>;
  const auto run = [&](const Job<R>& own, const Task& task) {
    launch_chosen<P>(task, [&]<class C>(C /*candidate*/) {
      if (!launch_on_gpu<C::kernel, typename C::Size>(label, space, own)) return false;
      // A thread a matrix sees to its own fallback.
      if constexpr (R::has_fallback && C::kernel != Kernel::registers)
        gpu::launch_fallback(label, space, own);
      return true;
    });
    return true;
  };
  const Task task = task_on_gpu(label, space, job);
  if (!task.interleaved ||
      !gains_from_separating(candidates_of<P>.at[P::run(task).chosen()].kernel, task.a,
                             count_of(job)) ||
      is_in_place(job)) {
    run(job, task);
    return;
  }
  const auto each = [](Job<R>& all, const auto& f) {
    all.routine.each(f, all.x);
    f(output<Form::number>("info"), all.info);
  };
  gpu::with_separated<typename R::Value>(
      label, space, job, count_of(job), each,
      [&](const Job<R>& copy) { return run(copy, task_on_gpu(label, space, copy)); });
}

}  // namespace kobalt::impl
