// The batched SVD in a GPU's registers, a group of lanes a matrix.
#pragma once

#include "kobalt/algorithm/svd_batch.hpp"
#include "kobalt/gpu/lane_group.hpp"
#include "kobalt/gpu/lane_svd.hpp"
#include "kobalt/gpu/launch.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// Lanes over which the rows are split: as few as leave a lane at most 128 registers of data.
/// That is two columns of A and V, or three of A while U is completed.
template <Scalar T, int M, int N, bool WithV>
constexpr int lane_svd_parts() {
  constexpr int registers =
      larger(2 * (M + (WithV ? smaller(M, N) : 0)), 3 * M) * static_cast<int>(sizeof(T)) / 4;
  int parts = 1;
  while (registers > 128 * parts) parts *= 2;
  return parts;
}

template <Scalar T, int M, int N, bool WithV>
struct JacobiLaunch {
  static constexpr int parts = lane_svd_parts<T, M, N, WithV>();
  static constexpr int width = N / 2 * parts;
  static constexpr int data_registers =
      (M + (WithV ? smaller(M, N) : 0)) / parts * static_cast<int>(sizeof(T)) / 2;
  static constexpr int max_threads = 128;
  static constexpr int min_blocks = data_registers > 64 ? 3 : 4;

  static Grid grid(std::int64_t count) {
    return {tasks_for(count, max_threads / width), max_threads};
  }

  /// Stores `solve(group, b)` for the calling thread's matrix.
  template <class Solve>
  KOBALT_LANE static void run(std::int64_t task, const Batch<Info>& info, const Solve& solve) {
    const std::int64_t b = task * (max_threads / width) + threadIdx.x / width;
    LaneGroup<width> group;
    if (!group.stay(b < info.count)) return;
    const Info outcome = solve(group, b);
    if (group.lane() == 0) scalar_at(info, b) = outcome;
  }
};

template <Scalar T, int M, int N, bool WithV>
struct LaneSvdKernel : JacobiLaunch<T, M, N, WithV> {
  using Base = JacobiLaunch<T, M, N, WithV>;
  TallSvdBatch<T> batch;

  Grid grid() const { return Base::grid(batch.info.count); }

  __device__ void operator()(std::int64_t task, void* /*shared*/) const {
    Base::run(task, batch.info, [&]<class Group>(const Group& group, std::int64_t b) {
      return LaneSvd<T, M, N, Base::parts, WithV, Group>(group).solve(
          matrix_at(batch.a, b), batch.factors(b), batch.stopping);
    });
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
