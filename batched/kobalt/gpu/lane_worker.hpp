// A group of lanes as a worker, for staged jobs on matrices too small for a block. The groups of a
// warp share its barriers, so the job's number of them must not depend on the data.
#pragma once

#include "kobalt/gpu/block_kernels.hpp"
#include "kobalt/gpu/lane_factor.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

template <int Width>
struct LaneWorker {
  static constexpr bool shares_barriers = true;
  static constexpr int width = Width;
  LaneGroup<Width> group;

  template <class F>
  KOBALT_LANE void for_each(int n, const F& f) const {
#pragma unroll 1
    for (int i = group.lane(); i < n; i += Width) f(i);
  }
  template <class F>
  KOBALT_LANE void split(int n, const F& f) const {
    for_each(n, f);
  }
  KOBALT_LANE Alone inner() const { return {}; }
  template <class F>
  KOBALT_LANE void once(const F& f) const {
    if (group.lane() == 0) f();
  }
  KOBALT_LANE void sync() const { group.sync(); }

  KOBALT_LANE int largest_field(int own) const { return largest_across<1, Width>(group, own); }
  KOBALT_LANE bool any_group(bool condition) const { return group.any_in_warp(condition); }

  template <Scalar T>
  KOBALT_LANE bool try_eliminate(Matrix<T> a, Matrix<T> b, Vector<int> pivots,
                                 Elimination<T>& result) const {
    if (b.cols > 1) return false;
    result = eliminate_in_lanes(group, a, b, pivots);
    return true;
  }
  template <Scalar T>
  KOBALT_LANE bool cholesky(Matrix<T> a) const {
    return cholesky_in_lanes(group, a);
  }
};

template <Scalar T, int Width, class Job>
struct LaneKernel {
  static constexpr int max_threads = 64;
  static constexpr int min_blocks = sizeof(T) * Width > 256 ? 4
                                                            : (sizeof(T) * Width > 128 ? 8 : 12);
  static constexpr int groups = max_threads / Width;
  Job job;
  std::int64_t count;

  Grid grid() const {
    return {tasks_for(count, groups), max_threads, sizeof(T) * job.staged_size() * groups};
  }

  __device__ void operator()(std::int64_t task, void* shared) const {
    const int slot = static_cast<int>(threadIdx.x) / Width;
    const std::int64_t b = task * groups + slot;
    LaneWorker<Width> worker;
    if (!worker.group.stay(b < count)) return;
    job.solve(worker, SharedMover<LaneWorker<Width>>{{worker, b}},
              Arena<T>(static_cast<T*>(shared) + slot * static_cast<int>(job.staged_size())));
  }
};

/// A group of lanes a matrix, as wide as the job's breadth, or else a block a matrix.
template <Scalar T, class Job>
void launch_staged(const char* label, const Space& space, std::int64_t count, const Job& job) {
  const auto try_lanes = [&]<int Width>(std::integral_constant<int, Width>) {
    const LaneKernel<T, Width, Job> kernel{job, count};
    if (job.breadth() > Width || kernel.grid().shared_bytes > 40 * 1024) return false;
    launch(label, space, kernel.grid(), kernel);
    return true;
  };
  if (!try_lanes(fixed<8>) && !try_lanes(fixed<16>) && !try_lanes(fixed<32>))
    launch_blocks<T>(label, space, count, job);
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
