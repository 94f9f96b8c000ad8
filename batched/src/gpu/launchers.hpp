// The GPU's launcher for each kind of entry in a routine's list. Each says whether it took the job.
#pragma once

#include "src/gpu/around_eigh.hpp"
#include "src/gpu/each.hpp"
#include "src/gpu/eigh_phases.hpp"
#include "src/gpu/fallback.hpp"
#include "src/gpu/lane_launch.hpp"
#include "src/gpu/reflector_launch.hpp"
#include "src/gpu/staged_rows.hpp"
#include "src/gpu/svd_phases.hpp"
#include "src/gpu/unstaged.hpp"
#include "src/gpu/warp_tile.hpp"
#include "src/gpu/window_launch.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class Entry, class R>
bool try_launch(const OneThread& /*kind*/, const char* label, const gpu::Space& space,
                const Job<R>& job) {
  bool taken = false;
  with_side<Entry::gpu_batch>(job.routine.size(job.x), [&](auto side) {
    using Kernel = gpu::ThreadKernel<typename R::Value, InArrays<R, Entry, decltype(side)::value>>;
    const std::int64_t count = count_of(job);
    taken = gpu::launch_if_fits(
        label, space,
        {gpu::tasks_for(count, Kernel::max_threads), Kernel::max_threads, Kernel::shared_bytes},
        Kernel{{job}, count});
  });
  return taken;
}

template <class Entry, class R>
bool try_launch(const OnLanes& /*kind*/, const char* label, const gpu::Space& space,
                const Job<R>& job) {
  return gpu::try_fits<Entry>(typename Entry::template BatchFits<typename R::Value>{}, label, space,
                              job);
}

template <class Entry, class Tuned, int From, class... Fits, class R>
bool try_launch(const OnContiguousRows<Tuned, From, Fits...>& /*kind*/, const char* label,
                const gpu::Space& space, const Job<R>& job) {
  using Each = std::conditional_t<std::same_as<typename R::Value, double>, List<Fits...>, List<>>;
  return job.x.a.col_stride == 1 &&
         gpu::try_fits<gpu::UnitStride<Tuned, From>>(Each{}, label, space, job);
}

template <class... Groups, class R>
bool try_staged(const char* label, const gpu::Space& space, const Job<R>& job) {
  return (gpu::try_lane_worker<typename R::Value, Groups>(label, space, count_of(job),
                                                          Staged<R>{job}) ||
          ...);
}

template <class Entry, class R>
bool try_launch(const StagedRows& /*kind*/, const char* label, const gpu::Space& space,
                const Job<R>& job) {
  using gpu::RowLanes;
  if constexpr (sizeof(typename R::Value) > 8) {
    return try_staged<RowLanes<4, 2>, RowLanes<16, 1>, RowLanes<32, 1>>(label, space, job);
  } else {
    return try_staged<RowLanes<2, 4>, RowLanes<4, 3>, RowLanes<4, 4>, RowLanes<8, 3>,
                      RowLanes<16, 2>>(label, space, job);
  }
}

template <class Entry, class R>
bool try_launch(const StagedLanes& /*kind*/, const char* label, const gpu::Space& space,
                const Job<R>& job) {
  using gpu::PlainLanes;
  return try_staged<PlainLanes<8, Entry>, PlainLanes<16, Entry>, PlainLanes<32, Entry>>(label,
                                                                                        space, job);
}

template <class Entry, class R>
bool try_launch(const StagedColumns& /*kind*/, const char* label, const gpu::Space& space,
                const Job<R>& job) {
  using gpu::try_columns;
  return try_columns<8, 8>(label, space, job) || try_columns<16, 8>(label, space, job) ||
         try_columns<12, 12>(label, space, job) || try_columns<16, 16>(label, space, job) ||
         try_columns<32, 8>(label, space, job) || try_columns<32, 16>(label, space, job) ||
         try_columns<20, 24>(label, space, job) || try_columns<32, 32>(label, space, job);
}

template <class Entry, class R>
bool try_launch(const BlockStrips& /*kind*/, const char* label, const gpu::Space& space,
                const Job<R>& job) {
  constexpr std::size_t size = sizeof(typename R::Value);
  if constexpr (size == 8) {  // One warp holds all of these.
    if (gpu::try_strips<3, 24, 2>(label, space, job)) return true;
  }
  constexpr int height = size > 8 ? 16 : 32;
  return gpu::try_strips<2, height, 32>(label, space, job) ||
         gpu::try_strips<1, 2 * height, 32>(label, space, job);
}

template <class Entry, class R>
bool try_launch(const InPhases& /*kind*/, const char* label, const gpu::Space& space,
                const Job<R>& job) {
  return try_phases(label, space, job);
}

template <class Entry, class R>
bool try_launch(const General& /*kind*/, const char* label, const gpu::Space& space,
                const Job<R>& job) {
  if constexpr (requires { try_phases(label, space, job); }) {  // What they leave is that large.
    gpu::launch_off_chip<typename R::Value>(label, space, count_of(job), Staged<R>{job});
  } else {
    gpu::launch_blocks<typename R::Value>(label, space, count_of(job), Staged<R>{job});
  }
  return true;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
