// Workers: who runs an algorithm's loops. An algorithm is written once against these members.
//
//   for_each(n, f)   f(i) for 0 <= i < n, spread over every thread and lane, in any order
//   split(n, f)      the same, spread over threads only; f goes on with `inner()`
//   inner()          the worker made of the calling thread's own vector lanes
//   once(f)          f() on one lane of one thread
//   sync()           a barrier: what was written before it can be read after it
//   sum, largest     reductions. Only inner workers have them, since across a GPU block one costs
//                    two barriers: each thread of a team reduces for itself instead
//   lanes()          how many share such a reduction, where that is more than one
//
// A worker may overload a step or an algorithm for its own type, where it has a faster way.
// Code outside these loops runs on every thread and lane, and must not write shared memory.
#pragma once

#include <Kokkos_Core.hpp>

#include "kobalt/worker/target.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class W>
concept Worker = requires(const W& worker) {
  worker.sync();
  worker.inner();
};

/// One thread and one lane.
struct Thread {
  template <std::integral I, class F>
  KOBALT_INLINE void for_each(I n, const F& f) const {
    for (I i = 0; i < n; ++i) f(i);
  }
  template <class F>
  KOBALT_INLINE void split(int n, const F& f) const {
    for_each(n, f);
  }
  KOBALT_INLINE Thread inner() const { return {}; }
  template <class F>
  KOBALT_INLINE void once(const F& f) const {
    f();
  }
  KOBALT_INLINE void sync() const {}
  /// `add(i, total)` adds term i to a running total.
  template <class T, class F>
  KOBALT_INLINE T sum(int n, const F& add) const {
    T total(0);
    for (int i = 0; i < n; ++i) add(i, total);
    return total;
  }
  /// `raise(i, most)` raises a running maximum of non-negative terms.
  template <class T, class F>
  KOBALT_INLINE T largest(int n, const F& raise) const {
    return sum<T>(n, raise);
  }
};

template <class W>
concept Sequential = std::derived_from<W, Thread>;

/// A thread on a matrix of at most `Most` rows and columns. Its loops over them are unrolled, so
/// that the matrix can stay in registers.
template <int Most>
struct Unrolled : Thread {
  template <class F>
  KOBALT_INLINE void for_each(int n, const F& f) const {
    KOBALT_UNROLL_AT_O2
    for (int i = 0; i < n; ++i) f(i);
  }
};

/// The bound of an `Unrolled` thread, and 0 for every other worker.
template <class W>
inline constexpr int bound_of = 0;
template <int Most>
inline constexpr int bound_of<Unrolled<Most>> = Most;

/// f() on one thread, and its result for all. A worker that can pass it on overloads this.
template <Sequential W, class F>
KOBALT_INLINE auto once_for_all(const W& /*worker*/, const F& f) {
  return f();
}

/// A thread whose matrices are best laid out by columns, and walked along them.
template <class W>
concept ColumnOriented = W::column_oriented;

/// A thread that has fast products, for which a step should take as much of a matrix as it can.
template <class W>
concept TakesBlocks = W::takes_blocks;

/// A worker whose threads are few and strong, so that each should take several rows or columns.
template <class W>
concept TakesStrips = Sequential<W> || W::on_host;

/// A worker whose threads are so few that each may as well take a whole column of a square matrix.
template <class W>
concept TakesColumns = W::takes_columns;

/// A user's team on a GPU. Its operands may lie in device memory, where each store that another
/// thread waits for costs hundreds of cycles.
template <class W>
concept GpuTeam = on_device && !W::on_host;

/// A worker whose barriers take in other matrices, so that their number must not depend on the
/// data.
template <class W>
concept SharesBarriers = W::shares_barriers;

/// Whether `mask` holds for any matrix that shares the worker's SIMD lanes or barriers.
template <Worker W, class M>
KOBALT_INLINE bool any_at_work([[maybe_unused]] const W& worker, const M& mask) {
  if constexpr (requires { worker.group.any_together(mask); }) {
    return worker.group.any_together(mask);
  } else {
    return any(mask);
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
