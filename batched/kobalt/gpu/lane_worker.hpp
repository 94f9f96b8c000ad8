// A group of lanes as a worker, for staged jobs on matrices too small for a block. The groups of a
// warp share its barriers, so the job's number of them must not depend on the data.
#pragma once

#include "kobalt/gpu/lane_mover.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

inline constexpr int lane_block = 64;  ///< threads

template <int Width>
struct LaneWorker {
  static constexpr bool shares_barriers = true;
  static constexpr int width = Width;
  static constexpr int breadth = Width;  ///< of the broadest job that it takes
  static constexpr int held = Width;     ///< numbers in each lane's registers
  LaneGroup<Width> group;

  template <class F>
  KOBALT_LANE void for_each(int n, const F& f) const {
    KOBALT_NO_UNROLL
    for (int i = group.lane(); i < n; i += Width) f(i);
  }
  /// By whole rows or columns, which costs no division.
  template <class F>
  KOBALT_LANE void each_entry(Shape shape, const F& f) const {
    if (2 * shape.cols > Width || shape.cols >= shape.rows) {
      for_each(shape.cols, [&](int j) {
        for (int i = 0; i < shape.rows; ++i) f(i, j);
      });
    } else {
      for_each(shape.rows, [&](int i) {
        for (int j = 0; j < shape.cols; ++j) f(i, j);
      });
    }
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
};

template <Scalar T, Worker W, class Job>
struct LaneKernel {
  static constexpr int max_threads = lane_block;
  static constexpr std::size_t held_bytes = sizeof(T) * W::held;
  static constexpr int min_blocks = held_bytes > 384 ? 5 : (held_bytes > 128 ? 8 : 12);
  static constexpr int groups = max_threads / W::width;
  Job job;
  std::int64_t count;

  /// Where several groups share half a warp, an odd multiple of the width keeps them from meeting
  /// in a bank.
  KOBALT_FUNCTION std::size_t room() const {
    if (W::width >= 16) return job.staged_size();
    return ((job.staged_size() + W::width - 1) / W::width | 1) * W::width;
  }

  Grid grid() const { return {tasks_for(count, groups), max_threads, sizeof(T) * room() * groups}; }

  __device__ void operator()(std::int64_t task, void* shared) const {
    const int slot = static_cast<int>(threadIdx.x) / W::width;
    const std::int64_t b = task * groups + slot;
    W worker;
    if (!worker.group.stay(b < count)) return;
    const int size = static_cast<int>(room());
    job.solve(worker, LaneMover<W>{{{worker, b}}, size, (task + 1) * groups <= count},
              Arena<T>(static_cast<T*>(shared) + slot * size));
  }
};

/// Launches the job if it fits the worker, and says whether it did.
template <Scalar T, Worker W, class Job>
bool try_lane_worker(const char* label, const Space& space, std::int64_t count, const Job& job) {
  const LaneKernel<T, W, Job> kernel{job, count};
  if (job.breadth() > W::breadth || kernel.grid().shared_bytes > 40 * 1024) return false;
  launch(label, space, kernel.grid(), kernel);
  return true;
}

/// A group of lanes a matrix, as wide as the job's breadth, or else a block a matrix.
template <Scalar T, class Job>
void launch_staged(const char* label, const Space& space, std::int64_t count, const Job& job) {
  if (!try_lane_worker<T, LaneWorker<8>>(label, space, count, job) &&
      !try_lane_worker<T, LaneWorker<16>>(label, space, count, job) &&
      !try_lane_worker<T, LaneWorker<32>>(label, space, count, job))
    launch_blocks<T>(label, space, count, job);
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
