// A group of lanes or a block a matrix, with only its workspace in shared memory.
#pragma once

#include "kobalt/call/unstaged.hpp"
#include "kobalt/kernel/mma_product.hpp"
#include "src/gpu/staged_lanes.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T>
  requires mma::takes<T>
__device__ __forceinline__ void multiply(const Block& block, const T& alpha, Matrix<T> a,
                                         Matrix<T> b, const T& beta, Matrix<T> c) {
  mma::product<2, T>({a.as_const(), b.as_const(), c, {alpha, beta}}, vector_lane() % warp_size,
                     vector_lane() / warp_size, vector_length() / warp_size);
  block.sync();
}

namespace gpu {

/// The entry's `run`, on operands where they lie.
template <class R, class Entry>
struct WhereItLies : Job<R> {
  std::int64_t breadth() const { return this->routine.breadth(this->x); }
  KOBALT_INLINE std::size_t staged_size() const {
    return this->routine.workspace(this->x, Ownership::borrowed);
  }

  template <Worker W, class Mover, Scalar T>
  KOBALT_INLINE void solve(const W& worker, const Mover& mover, Arena<T> arena) const {
    const Problem<R> one = problem_at<R>(*this, mover.b);
    mover.report(Entry::template run<Known<>>(worker, this->routine, one, Work<T>{arena}),
                 this->info);
  }
};

/// An `OnLanes` entry at one fit.
template <class Entry, class F>
struct AtFit {
  template <class K, Lanes G, class R, class X, Scalar T>
  KOBALT_LANE static Report run(const LaneWorker<G>& worker, const R& routine, const X& x,
                                Work<T> work) {
    return Entry::template run<F>(worker.group, routine, x, work);
  }
};

/// As `PlainLanes`, for a fit.
template <class F, int Blocks>
struct FitLanes {
  using Type = LaneWorker<LaneGroup<F::width>>;
  static constexpr int width = F::width;
  static constexpr int breadth = F::rows;
  static constexpr std::size_t most_shared = std::size_t{100} * 1024;
  template <class T>
  static constexpr int blocks = Blocks;
};

template <class Entry, class F, int Blocks, class R>
bool try_unstaged(const char* label, const Space& space, const Job<R>& job) {
  return try_lane_worker<typename R::Value, FitLanes<F, Blocks>>(label, space, count_of(job),
                                                                 WhereItLies<R, Entry>{job});
}

}  // namespace gpu

template <class Entry, class Tuned, class F, class R>
bool try_launch(const WithSharedWork<Tuned, F>& /*kind*/, [[maybe_unused]] const char* label,
                [[maybe_unused]] const gpu::Space& space, [[maybe_unused]] const Job<R>& job) {
  if constexpr (std::same_as<Float<typename R::Value>, double>) {
    return gpu::try_unstaged<gpu::AtFit<Tuned, F>, F, 4>(label, space, job);
  } else {
    return false;
  }
}

template <class Entry, class... Fits, class R>
bool try_launch(const Unstaged<Fits...>& /*kind*/, const char* label, const gpu::Space& space,
                const Job<R>& job) {
  if ((gpu::try_unstaged<General, Fits, RoomyStagedLanes::blocks>(label, space, job) || ...))
    return true;
  gpu::launch_blocks<typename R::Value>(label, space, count_of(job),
                                        gpu::WhereItLies<R, General>{job});
  return true;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
