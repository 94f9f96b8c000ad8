// What a banded routine adds to routine.hpp's members. It passes along its operands once, or down
// and back again, and needs only a few entries of each at a time. It has
//   passes                                  1 or 2
//   each_reach(pass, f, x...)               f(reach, the same operand of each x...)
//   Carried<X>                              what goes from step to step, with its `outcome()`
//   sweep(pass, worker, x, carried, first, last)   those of the n steps
#pragma once

#include "kobalt/call/candidates.hpp"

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

/// The steps from one slide of a CPU's windows to the next.
inline constexpr int cpu_window_steps = 128;

/// The `describe` of a banded routine.
template <class R, class X>
KOBALT_INLINE void describe_windows(const R& routine, const X& x, Task& task) {
  for (int pass = 0; pass < R::passes; ++pass) {
    std::size_t size = 0;
    routine.each_reach(
        pass,
        [&](const Reach& reach, const auto& operand) {
          const std::size_t lines = std::size_t{cpu_window_steps} + reach.lag + reach.lead;
          size += (lines + 1) * (reach.is_band ? reach.rows : operand.cols);
          task.band_rows_read += reach.rows;
        },
        x);
    task.window = larger(task.window, size);
  }
}

/// On a GPU, where the batch's own index runs fastest.
KOBALT_INLINE constexpr void consider_interleaved(Chooser& c, bool preferred = true) {
  if (c.site.level == Level::gpu_batch)
    c.consider(Kernel::interleaved, {}, true, preferred && c.task.interleaved);
}

/// Two passes then read the operands only once. Past 40 KB for 32 matrices and their padding, too
/// few blocks share a multiprocessor, and windows are faster.
KOBALT_INLINE constexpr void consider_whole_bands(Chooser& c, bool preferred = true) {
  if (c.site.level == Level::gpu_batch)
    c.consider(Kernel::whole_bands, {}, c.task.staged * 33 * c.site.number.bytes <= 40960,
               preferred);
}

/// On a CPU, windows pay once a pack of whole bands outgrows the second cache. If they bring the
/// same rows twice, they pay only where the whole would not go into packs at all.
KOBALT_INLINE constexpr void consider_windows(Chooser& c, bool preferred_on_cpu = true) {
  if (c.site.level == Level::gpu_batch) c.consider(Kernel::windows, {}, true);
  if (c.site.level != Level::cpu_batch) return;
  const auto pack = static_cast<std::size_t>(c.site.lanes) * c.site.number.bytes;
  const std::size_t whole = c.task.staged * pack;
  const std::size_t least =
      c.task.band_rows_read > c.task.a.rows ? packed_bytes : std::size_t{768} << 10;
  const bool pays = whole > least && c.task.window * pack <= smaller(whole / 2, packed_bytes);
  c.consider(Kernel::windows, {}, true, preferred_on_cpu && pays);
}

/// `consider_windows`, and then the last resorts. A CPU takes a band whose storage has more than
/// so many rows one at a time.
KOBALT_INLINE constexpr void otherwise_band(Chooser& c, int widest_packed,
                                            bool prefers_windows = true) {
  const bool wide = c.task.a.rows > widest_packed;
  consider_windows(c, prefers_windows && !wide);
  otherwise_general(c, Kernel::block, {.beyond = any_order, .sooner = wide});
}

/// The `general` of a routine with one pass, in chunks that stay in a thread's cache. A worker
/// that `TakesBlocks` always gets all steps at once.
template <Number X, class R, Worker W, class Operands>
KOBALT_INLINE Result<X> sweep_once(const R& routine, const W& worker, const Operands& x) {
  typename R::template Carried<X> carried;
  for (int first = 0, last = 0; first < x.a.cols; first = last) {
    last = Sequential<W> && !TakesBlocks<W> ? first + smaller(8, x.a.cols - first) : x.a.cols;
    routine.sweep(0, worker, x, carried, first, last);
  }
  return carried.outcome();
}

/// gbtrf's storage, with a pivot a column.
KOBALT_INLINE constexpr ShapeError band_lu_error(Band band, Shape ab, int pivots) {
  if (band.lower < 0 || band.upper < 0)
    return {"AB", ab, "of a band whose lower and upper are not negative"};
  if (ab.rows <= 2 * std::int64_t{band.lower} + band.upper)
    return {"AB", ab, "at least 2 lower + upper + 1 tall"};
  return pivots == ab.cols ? ShapeError{}
                           : ShapeError{"pivots", of_length(pivots), "n long", "AB", ab};
}

/// pbtrf's.
KOBALT_INLINE constexpr ShapeError band_cholesky_error(Shape ab) {
  return ab.rows > 0 || ab.cols == 0 ? ShapeError{} : ShapeError{"AB", ab, "at least 1 tall"};
}

}  // namespace kobalt::impl::inline KOBALT_ABI
