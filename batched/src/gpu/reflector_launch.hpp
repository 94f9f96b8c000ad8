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

/// Launches the job if it needs at most M x N, and says whether it did. The lanes take a wide C in
/// strips, and enough of them share the loading of the reflectors.
template <int M, int N, class R>
bool try_columns(const char* label, const Space& space, const Job<R>& job) {
  const std::int64_t cols = larger<std::int64_t>(job.routine.size(job.x).cols, job.x.a.cols);
  const ColumnsKernel<R, M, N> kernel{job, count_of(job)};
  return job.x.a.rows <= M && (R::factors ? cols : smaller<std::int64_t>(cols, 32)) <= N &&
         launch_if_fits(label, space, kernel.grid(), kernel);
}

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

/// Launches the job if `MostParts` lanes can hold a column, and says whether it did.
template <int Own, int Height, int MostParts, class R>
bool try_strips(const char* label, const Space& space, const Job<R>& job) {
  using T = typename R::Value;
  using Columns = Strip<T, Own, Height>;
  using Kernel = StripKernel<R, Own, Height>;
  const Shape held = job.routine.size(job.x);
  if (held.rows == 0 || held.cols == 0 || held.rows > MostParts * Height) return false;
  const auto parts =
      static_cast<int>(std::bit_ceil<unsigned>(tasks_for(held.rows, Columns::height)));
  const std::int64_t needed = tasks_for(std::int64_t{held.cols} * parts, Own * warp_size);
  const auto warps = static_cast<int>(
      tasks_for(needed, static_cast<int>(tasks_for(needed, Kernel::max_threads / warp_size))));
  // A warp's share of shared memory is the same as its share of the registers.
  const std::size_t bytes = sizeof(T) * Columns::reflector_size(parts);
  const std::size_t share = shared_room<Kernel>(label, space) / 16 * warps;
  const auto panel =
      static_cast<int>(std::bit_floor(std::clamp<std::size_t>(share / bytes, 2, 16)));
  return launch_if_fits(label, space, {count_of(job), warps * warp_size, panel * bytes},
                        Kernel{job, panel, std::countr_zero<unsigned>(parts)});
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
