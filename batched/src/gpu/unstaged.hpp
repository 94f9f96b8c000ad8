// A job for a group of lanes or a block, with only its workspace in shared memory.
#pragma once

#include "src/gpu/staged_lanes.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

struct General {
  template <Worker W, class R, class X, Scalar T>
  KOBALT_INLINE static Result<> run(const W& worker, const R& routine, const X& x, Work<T> work) {
    return screened_general(worker, routine, x, work);
  }
};

template <class B>
struct InStrips {
  template <Lanes G, class R, class X, Scalar T>
  KOBALT_LANE static Result<> run(const LaneWorker<G>& worker, const R& routine, const X& x,
                                  Work<T> work) {
    return R::InStrips::template run<B>(worker.group, routine, x, work);
  }
};

/// The method's `run`, on operands where they lie.
template <class R, class Method = General>
struct WhereItLies : Job<R> {
  std::int64_t breadth() const { return this->routine.breadth(this->x); }
  KOBALT_INLINE std::size_t staged_size() const {
    return this->routine.workspace(this->x, Ownership::borrowed);
  }

  template <Worker W, class Mover, Scalar T>
  KOBALT_INLINE void solve(const W& worker, const Mover& mover, Arena<T> arena) const {
    const Problem<R> one = problem_at<R>(*this, mover.b);
    [[maybe_unused]] const Result<> outcome =
        Method::run(worker, this->routine, one, Work<T>{arena});
    if constexpr (R::reports) mover.report(outcome, this->info);
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
