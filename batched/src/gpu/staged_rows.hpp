// A narrow group of lanes as the worker of the direct solvers, with one right-hand side at most.
#pragma once

#include "kobalt/kernel/row_worker.hpp"
#include "kobalt/kernel/staged_cholesky.hpp"
#include "kobalt/kernel/staged_lu.hpp"
#include "src/gpu/staged_lanes.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Lends `StagedLu` the shared memory for its pivot rows.
template <bool Scaled, int Width, int Most, Scalar T>
KOBALT_INLINE Elimination<T> eliminate_in_registers(
    [[maybe_unused]] const RowWorker<LaneGroup<Width>, Most>& worker, [[maybe_unused]] Matrix<T> a,
    [[maybe_unused]] Matrix<T> b, [[maybe_unused]] Vector<int> pivots,
    [[maybe_unused]] bool on_diagonal, [[maybe_unused]] Vector<Real<T>> factors = {}) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  using Passed = PivotRow<T, Most>;
  alignas(Passed) __shared__ char passed[lane_block / Width][sizeof(Passed)];
  return StagedLu<T, LaneGroup<Width>, Most / Width>(
             worker.group, reinterpret_cast<Passed&>(passed[threadIdx.x / Width]), a, b, pivots,
             on_diagonal)
      .template run<Scaled>(factors);
#else
  return {};
#endif
}

/// Only the fallback has a favour, and it never runs on these lanes.
template <int Width, int Most, Scalar T>
KOBALT_INLINE Elimination<T> eliminate(const RowWorker<LaneGroup<Width>, Most>& worker, Matrix<T> a,
                                       Matrix<T> b, Vector<int> pivots, Float<T> /*favour*/ = 0,
                                       const Mask<T>& on_diagonal = false) {
  return eliminate_in_registers<false>(worker, a, b, pivots, on_diagonal);
}

template <int Width, int Most, Scalar T>
KOBALT_INLINE void eliminate_scaled(const RowWorker<LaneGroup<Width>, Most>& worker, Matrix<T> a,
                                    Matrix<T> b, KnownSides /*sides*/, Vector<Real<T>> factors,
                                    Vector<int> pivots) {
  eliminate_in_registers<true>(worker, a, b, pivots, false, factors);
}

template <class B, class R>
bool launch_staged_rows(B /*bucket*/, const char* label, const gpu::Space& space,
                        const Job<R>& job) {
  return gpu::launch_lanes<B, RowWorker<LaneGroup<B::lanes>, B::rows>>(label, space, count_of(job),
                                                                       Staged<R>{job});
}

}  // namespace kobalt::impl::inline KOBALT_ABI
