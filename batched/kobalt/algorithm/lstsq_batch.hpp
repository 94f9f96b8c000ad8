// A checked batch of least-squares problems, as the job that every back end runs; see job.hpp.
#pragma once

#include "kobalt/algorithm/job.hpp"
#include "kobalt/algorithm/least_squares.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T>
struct LstsqJob {
  Batch<const T> a;
  Batch<const T> b;
  Batch<T> x;
  Batch<Info> info;
  RankOptions options;

  std::int64_t breadth() const { return larger(a.rows > 128 ? breadth_of(a) : a.cols, b.cols); }
  KOBALT_INLINE std::size_t staged_size() const {
    return LstsqRoom<T>::size(shape_of(a), shape_of(b).cols);
  }

  template <Worker W, class Mover, Number X>
  KOBALT_INLINE void solve(const W& worker, const Mover& mover, Arena<X> arena) const {
    const LstsqRoom<X> room = LstsqRoom<X>::take(arena, shape_of(a), shape_of(b).cols);
    mover.load(a, room.a);
    mover.load(b, room.b());
    mover.report(least_squares(worker, room.a.as_const(), room, options), info);
    mover.store(room.x(), x);
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
