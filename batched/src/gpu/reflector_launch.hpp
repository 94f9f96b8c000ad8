// The kernels for reflectors that need shared memory. Each holds the columns of the routine's
// `size`, and passes itself to the routine's `on_columns`.
#pragma once

#include <algorithm>
#include <bit>

#include "kobalt/kernel/staged_qr.hpp"
#include "kobalt/kernel/strip_qr.hpp"
#include "src/gpu/launch.hpp"
#include "src/job.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

template <class R, int M, int N>
struct ColumnsKernel {
  using T = typename R::Value;
  using Columns = LaneColumns<T, M, N>;
  static constexpr int max_threads = 64;
  static constexpr int min_blocks = Columns::registers > 72 ? 4
                                                            : (Columns::registers > 32 ? 8 : 12);
  static constexpr int groups = max_threads / Columns::width;
  Job<R> job;
  std::int64_t count;

  Grid grid() const {
    const std::size_t size = Columns::shared_size(shape_of(job.x.tau).rows);
    return {tasks_for(count, groups), max_threads, sizeof(T) * size * groups};
  }

  __device__ void operator()(std::int64_t task, void* shared) const {
    const int slot = static_cast<int>(threadIdx.x) / Columns::width;
    const std::int64_t b = task * groups + slot;
    auto group = LaneGroup<Columns::width>{}.with_warp();
    if (!group.stay(b < count)) return;
    const Problem<R> x = problem_at(job, b);
    Columns columns(group, static_cast<T*>(shared) + slot * Columns::shared_size(x.tau.rows),
                    x.a.rows);
    job.routine.on_columns(columns, x);
  }
};

template <class R, int Own, int Height>
struct StripKernel {
  using T = typename R::Value;
  static constexpr int max_threads = Own * Height * sizeof(T) > 512 ? 320 : 384;
  static constexpr int min_blocks = 1;
  Job<R> job;
  int panel;
  int shift;

  __device__ void operator()(std::int64_t b, void* shared) const {
    const Problem<R> x = problem_at(job, b);
    Strip<T, Own, Height> strip(static_cast<T*>(shared), panel, shift, x.a.rows);
    job.routine.on_columns(strip, x);
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu

namespace kobalt::impl::inline KOBALT_ABI {

template <class B, class R>
bool launch_staged_columns(B /*bucket*/, const char* label, const gpu::Space& space,
                           const Job<R>& job) {
  const gpu::ColumnsKernel<R, B::rows, B::cols> kernel{job, count_of(job)};
  return gpu::launch_if_fits(label, space, kernel.grid(), kernel);
}

template <class B, class R>
bool launch_column_strips(B /*bucket*/, const char* label, const gpu::Space& space,
                          const Job<R>& job) {
  using T = typename R::Value;
  using Columns = Strip<T, B::cols, B::rows / B::lanes>;
  using Strips = gpu::StripKernel<R, B::cols, B::rows / B::lanes>;
  const Shape held = job.routine.size(job.x);
  const auto parts =
      static_cast<int>(std::bit_ceil<unsigned>(gpu::tasks_for(held.rows, Columns::height)));
  const std::int64_t needed = gpu::tasks_for(std::int64_t{held.cols} * parts, B::cols * warp_size);
  const auto warps = static_cast<int>(gpu::tasks_for(
      needed, static_cast<int>(gpu::tasks_for(needed, Strips::max_threads / warp_size))));
  // A warp's share of shared memory is the same as its share of the registers.
  const std::size_t bytes = sizeof(T) * Columns::reflector_size(parts);
  const std::size_t share = gpu::shared_available<Strips>(label, space) / 16 * warps;
  const auto panel =
      static_cast<int>(std::bit_floor(std::clamp<std::size_t>(share / bytes, 2, 16)));
  return gpu::launch_if_fits(label, space, {count_of(job), warps * warp_size, panel * bytes},
                             Strips{job, panel, std::countr_zero<unsigned>(parts)});
}

}  // namespace kobalt::impl::inline KOBALT_ABI
