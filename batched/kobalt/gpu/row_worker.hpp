// A narrow group of lanes as the worker of the direct solvers, with one right-hand side at most.
// The cost of a step is mostly that of finding and passing on its pivot, which all groups of a warp
// pay at once. So a group is as narrow as its registers allow.
#pragma once

#include "kobalt/gpu/lane_lu.hpp"
#include "kobalt/gpu/lane_triangular.hpp"
#include "kobalt/gpu/lane_worker.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// For extents up to `Width` times `Own`.
template <int Width, int Own>
struct RowWorker : LaneWorker<Width> {
  static constexpr int breadth = Width * Own;
  static constexpr int held = Own * breadth;

  template <class F>
  KOBALT_LANE void for_each(int n, const F& f) const {
    share_out<breadth>(this->group, n, f);
  }
  template <class F>
  KOBALT_LANE void each_entry(Shape shape, const F& f) const {
    if (shape.cols == 1) return for_each(shape.rows, [&](int i) { f(i, 0); });
#ifdef __CUDA_ARCH__  // nvcc would unroll it much further, and Clang cannot.
#pragma unroll 2
#endif
    for (int i = 0; i < shape.rows; ++i) for_each(shape.cols, [&](int j) { f(i, j); });
  }

  template <Scalar T>
  KOBALT_LANE Elimination<T> eliminate(Matrix<T> a, Matrix<T> b, Vector<int> pivots) const {
    using Passed = PivotRow<T, breadth>;
    alignas(Passed) __shared__ char passed[lane_block / Width][sizeof(Passed)];
    return LaneLu<T, LaneGroup<Width>, Own>(
               this->group, reinterpret_cast<Passed&>(passed[threadIdx.x / Width]), a, b, pivots)
        .run();
  }
  template <Scalar T>
  KOBALT_LANE void substitute(Matrix<const T> a, TriangleOf form, Vector<T> b) const {
    substitute_in_lanes<Own>(this->group, a, form, b);
  }
  template <Scalar T>
  KOBALT_LANE bool cholesky(Matrix<T> a) const {
    return cholesky_in_lanes<Own>(this->group, a);
  }
};

/// Launches the job if it is no broader than 32, and says whether it did.
template <Scalar T, class Job>
bool try_rows(const char* label, const Space& space, std::int64_t count, const Job& job) {
  const auto first_of = [&]<class... W>(W...) {
    return (try_lane_worker<T, W>(label, space, count, job) || ...);
  };
  if constexpr (sizeof(T) > 8) {
    return first_of(RowWorker<4, 2>{}, RowWorker<16, 1>{}, RowWorker<32, 1>{});
  } else {
    return first_of(RowWorker<2, 4>{}, RowWorker<4, 3>{}, RowWorker<4, 4>{}, RowWorker<8, 3>{},
                    RowWorker<16, 2>{});
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
