// What a banded routine adds to routine.hpp's members. It passes along its operands once, or down
// and back again, and needs only a few entries of each at a time. It has
//   passes                                  1 or 2
//   each_reach(pass, f, x...)               f(reach, the same operand of each x...)
//   Carried<X>                              what goes from step to step, with its `outcome()`
//   sweep(pass, worker, x, carried, first, last)   those of the n steps
#pragma once

#include "kobalt/call/kernels.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// What step i of a pass needs of an operand: its lines from i - `lag` to i + `lead`. A line is a
/// column of band storage, or else a row.
struct Reach {
  bool read;
  bool written;
  int lag = 0;
  int lead = 0;
  bool is_band = false;
  int top = 0;    ///< of band storage, the first row that is needed,
  int rows = 0;   ///< their number,
  int spare = 0;  ///< and how many of them are only written

  KOBALT_INLINE Reach of_band(int first, int count, int unread = 0) const {
    return {read, written, lag, lead, true, first, count, unread};
  }
};

/// A GPU thread a matrix, where it lies, if the batch's own index runs fastest.
struct Interleaved : Kernel {};
/// Several matrices side by side, through windows in a GPU block's shared memory or a CPU's cache.
struct InWindows : Kernel {};
/// On a CPU, packs of right-hand sides against one factorisation that serves them all.
struct WithSharedFactors : Kernel {};

/// The `general` of a routine with one pass, in stretches that stay in a thread's cache.
template <Number X, class R, Worker W, class Operands>
KOBALT_INLINE Outcome<X> sweep_once(const R& routine, const W& worker, const Operands& x) {
  typename R::template Carried<X> carried;
  for (int first = 0, last = 0; first < x.a.cols; first = last) {
    last = Sequential<W> ? first + smaller(8, x.a.cols - first) : x.a.cols;
    routine.sweep(0, worker, x, carried, first, last);
  }
  return carried.outcome();
}

/// gbtrf's storage, with a pivot a column.
KOBALT_INLINE constexpr Misfit band_lu_misfit(Band band, Shape ab, int pivots) {
  if (band.lower < 0 || band.upper < 0)
    return {"AB", ab, "of a band whose lower and upper are not negative"};
  if (ab.rows <= 2 * std::int64_t{band.lower} + band.upper)
    return {"AB", ab, "at least 2 lower + upper + 1 tall"};
  return pivots == ab.cols ? Misfit{} : Misfit{"pivots", of_length(pivots), "n long", "AB", ab};
}

/// pbtrf's.
KOBALT_INLINE constexpr Misfit band_cholesky_misfit(Shape ab) {
  return ab.rows > 0 || ab.cols == 0 ? Misfit{} : Misfit{"AB", ab, "at least 1 tall"};
}

}  // namespace kobalt::impl::inline KOBALT_ABI
