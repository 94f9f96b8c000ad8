// Moving numbers between the user's layout and one register of each pack of a tile.
#pragma once

#include <span>
#include <utility>

#include "kobalt/core/batch.hpp"
#include "kobalt/core/numerics_types.hpp"
#include "kobalt/kernel/simd/pack.hpp"
#include "kobalt/worker/loops.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The matrices of a batch that share one tile: at least one, and at most a lane each.
struct LaneRange {
  std::int64_t first;
  int count;
  std::int64_t ahead = 0;  ///< the entries from each load to a later one; 0 for the next pack's
};

/// Where the matrices start, for so many lanes from `first_lane` on.
KOBALT_HOST_KERNEL inline void list_offsets(const Layout& batch, LaneRange range, int first_lane,
                                            std::span<std::int64_t> offsets) {
  for (std::int64_t& offset : offsets)
    offset = offset_at(batch, range.first + smaller(first_lane++, range.count - 1));
}

/// The matrices behind one register of a pack that has `Registers` for each part. Spare lanes
/// repeat the last matrix: they never prolong an iteration, and what they store is that matrix's
/// own result again.
///
/// With `PlusZero`, every zero is stored as +0. A finished lane sits through its neighbours'
/// iterations under rotations by the identity, and the sign of a zero is the one trace that these
/// leave.
template <class E, int Registers, bool PlusZero = false>
class LaneMatrices {
  using R = std::conditional_t<std::is_const_v<E>, const Real<E>, Real<E>>;
  static constexpr int lanes = native::lanes<Real<E>>;
  static constexpr int width = Registers * lanes;
  using Register = native::Register<Real<E>>;

 public:
  KOBALT_HOST_INLINE LaneMatrices(const Batch<E>& batch, LaneRange range, int which)
      : layout_{batch.data, 0, 0, batch.row_stride, batch.col_stride},
        ahead_((range.ahead != 0 ? range.ahead : width * batch.batch_stride) * parts<E>),
        which_(which) {
    // A branch for each lane would be most of a small kernel's code.
    const auto start_at = [&](const auto& offset) KOBALT_BODY {
      unrolled<lanes>([&](int lane) KOBALT_BODY {
        start_[lane] = reinterpret_cast<R*>(batch.data + offset(lane));
      });
    };
    const bool full = range.count == width;
    const std::int64_t first = range.first + which * lanes;
    if (KOBALT_LIKELY(full && batch.indices == nullptr)) {
      start_at([&](int lane) KOBALT_BODY { return (first + lane) * batch.batch_stride; });
      spacing_ = batch.batch_stride;
    } else if (full && batch.offsets != nullptr) {
      start_at([&](int lane) KOBALT_BODY { return batch.offsets[batch.indices[first + lane]]; });
    } else {
      std::int64_t offsets[lanes];
      list_offsets(batch, range, which * lanes, offsets);
      start_at([&](int lane) KOBALT_BODY { return offsets[lane]; });
    }
  }

  /// A matrix without gaps moves a square of registers at a time. With `ByRows`, so do contiguous
  /// rows, and with `Interleaved`, an entry whose lanes are neighbours moves whole. `Size` is the
  /// static number of entries, or 0.
  template <bool ByRows, bool Interleaved, int Size, class P>
  KOBALT_HOST_INLINE void load(Matrix<P> tile, Entries which) const {
    if constexpr (constexpr int count = Size * parts<E>; is_few(count)) {
      if (spacing_ == Size && has_no_gaps(tile, which)) {
        Register all[count];
        unrolled<count>([&](int t) KOBALT_BODY { all[t] = number_at(start_[0] + t * lanes); });
        native::deal<true>(all);
        return unrolled<count>([&](int t) KOBALT_BODY { *line_from(tile, 0, 0, 1)[t] = all[t]; });
      }
    }
    if (Interleaved && spacing_ == 1) {
      return each_entry(tile, which, [&](Line to, std::int64_t at) KOBALT_BODY {
        Register both[parts<E>];
        unrolled<parts<E>>([&](int t)
                               KOBALT_BODY { both[t] = number_at(start_[0] + at + t * lanes); });
        __builtin_prefetch(start_[0] + at + 2 * ahead_, 0, 2);
        native::deal<true>(both);
        unrolled<parts<E>>([&](int t) KOBALT_BODY { *to[t] = both[t]; });
      });
    }
    each_register<ByRows>(
        tile, which,
        [&](Register* to, std::int64_t at)
            KOBALT_BODY { *to = gather(at, std::make_index_sequence<lanes>{}); },
        [&](Line to, std::int64_t at) KOBALT_BODY { load_square(to, at); });
  }

  /// For contiguous rows of a register or more. Whole squares cover the part, and reach beyond it.
  template <class P>
  KOBALT_HOST_INLINE void load_rows(Matrix<P> tile, Part part) const {
    const int last = tile.cols * parts<E> - lanes;
    for (int i = 0; i < tile.rows; ++i) {
      const int end = (is_lower_part(part) ? i + 1 : tile.cols) * parts<E>;
      const std::int64_t row = i * layout_.row_stride * parts<E>;
      const Line line = line_from(tile, i, 0, tile.col_stride);
      int t = is_upper_part(part) ? smaller(i, tile.cols) * parts<E> : 0;
      Line to{line[t], line.stride};
      for (const int stop = smaller(end, last + 1); t < stop; t += lanes, to.first = to[lanes])
        load_square(to, row + t);
      if (t < end) load_square({line[last], line.stride}, row + last);
    }
  }

  template <bool ByRows, bool Interleaved, int Size, class P>
  KOBALT_HOST_INLINE void store(Matrix<P> tile, Entries which) const {
    const auto store_line = [&]<int Count>(Line from, std::int64_t at,
                                           std::integral_constant<int, Count>) KOBALT_BODY {
      Register all[Count];
      unrolled<Count>([&](int t) KOBALT_BODY { all[t] = finished(*from[t]); });
      native::deal<false>(all);
      unrolled<Count>([&](int t)
                          KOBALT_BODY { native::store(start_[0] + at + t * lanes, all[t]); });
    };
    if constexpr (constexpr int count = Size * parts<E>; is_few(count)) {
      if (spacing_ == Size && has_no_gaps(tile, which))
        return store_line(line_from(tile, 0, 0, 1), 0, fixed<count>);
    }
    if (Interleaved && spacing_ == 1) {
      return each_entry(tile, which, [&](Line from, std::int64_t at) KOBALT_BODY {
        __builtin_prefetch(start_[0] + at + 2 * ahead_, 1, 2);
        store_line(from, at, fixed<parts<E>>);
      });
    }
    each_register<ByRows>(
        tile, which,
        [&](const Register* from, std::int64_t at) KOBALT_BODY {
          const Register values = finished(*from);
          unrolled<lanes>([&](int lane) KOBALT_BODY { start_[lane][at] = values[lane]; });
        },
        [&](Line from, std::int64_t at) KOBALT_BODY {
          Register square[lanes];
          unrolled<lanes>([&](int t) KOBALT_BODY { square[t] = finished(*from[t]); });
          native::transpose<Real<E>>(square);
          unrolled<lanes>([&](int lane)
                              KOBALT_BODY { native::store(start_[lane] + at, square[lane]); });
        });
  }

 private:
  /// The tile's registers for numbers that are neighbours in the user's matrix.
  struct Line {
    Register* first;
    std::int64_t stride;  ///< in entries

    KOBALT_HOST_INLINE Register* operator[](int t) const {
      return first + Registers * (t / parts<E> * stride * parts<E> + t % parts<E>);
    }
  };

  /// Whether so many numbers a matrix are dealt out faster than a square is transposed.
  static constexpr bool is_few(int numbers) { return numbers > 1 && numbers <= lanes / 2 + 1; }
  KOBALT_HOST_INLINE static Register number_at(const R* from) {
    return native::load<Register>(from);
  }
  KOBALT_HOST_INLINE static Register finished(Register x) { return PlusZero ? x + R(0) : x; }

  KOBALT_HOST_INLINE void load_square(Line to, std::int64_t at) const {
    Register square[lanes];
    unrolled<lanes>([&](int lane) KOBALT_BODY {
      square[lane] = number_at(start_[lane] + at);
      __builtin_prefetch(start_[lane] + at + ahead_, 0, 2);
    });
    native::transpose<Real<E>>(square);
    unrolled<lanes>([&](int t) KOBALT_BODY { *to[t] = square[t]; });
  }

  template <class P>
  KOBALT_HOST_INLINE Line line_from(Matrix<P> tile, int i, int j, std::int64_t stride) const {
    return {reinterpret_cast<Register*>(&writable(tile)(i, j)) + which_, stride};
  }
  template <class P>
  KOBALT_HOST_INLINE bool has_no_gaps(Matrix<P> tile, Entries which) const {
    return which == Entries::all && tile.row_stride == tile.cols &&
           (tile.rows == 1 || layout_.row_stride == tile.cols) &&
           (tile.cols == 1 || (tile.col_stride == 1 && layout_.col_stride == 1));
  }

  /// f(the registers of an entry's parts, the offset of its first)
  template <class P, class F>
  KOBALT_HOST_INLINE void each_entry(Matrix<P> tile, Entries which, const F& f) const {
    for (int i = 0; i < tile.rows; ++i) {
      for (int j = 0; j < (which == Entries::all ? tile.cols : i + 1); ++j)
        f(line_from(tile, i, j, 0), (i * layout_.row_stride + j * layout_.col_stride) * parts<E>);
    }
  }

  /// one(the tile's register, the offset of its number) for each part of each entry, or else
  /// square(a line, that offset) for the first of each `lanes` of them.
  template <bool ByRows, class P, class One, class Square>
  KOBALT_HOST_INLINE void each_register(Matrix<P> tile, Entries which, const One& one,
                                        const Square& square) const {
    const int all_parts = tile.rows * tile.cols * parts<E>;
    if (all_parts >= lanes && has_no_gaps(tile, which))
      return along_line(line_from(tile, 0, 0, 1), 0, all_parts, one, square);
    for (int i = 0; i < tile.rows; ++i) {
      const int cols = which == Entries::all ? tile.cols : i + 1;
      const std::int64_t at = i * layout_.row_stride * parts<E>;
      if (ByRows && (tile.cols == 1 || layout_.col_stride == 1) && cols * parts<E> >= lanes) {
        along_line(line_from(tile, i, 0, tile.col_stride), at, cols * parts<E>, one, square);
        continue;
      }
      for (int j = 0; j < cols; ++j) {
        unrolled<parts<E>>([&](int part) KOBALT_BODY {
          one(line_from(tile, i, j, 0)[part], at + j * layout_.col_stride * parts<E> + part);
        });
      }
    }
  }

  /// The same for at least `lanes` neighbouring numbers. The last square steps back to end with
  /// them, unless it would gain too few.
  template <class One, class Square>
  KOBALT_HOST_INLINE static void along_line(Line line, std::int64_t at, int length, const One& one,
                                            const Square& square) {
    int t = 0;
    for (; length - t > lanes / 4; t += lanes) {
      const int start = smaller(t, length - lanes);
      square(Line{line[start], line.stride}, at + start);
    }
    for (int k = 0; k < lanes / 4 && t + k < length; ++k) one(line[t + k], at + t + k);
  }

  template <std::size_t... Each>
  KOBALT_HOST_INLINE Register gather(std::int64_t at,
                                     std::index_sequence<Each...> /*lanes*/) const {
    return Register{start_[Each][at]...};
  }

  Matrix<E> layout_;
  std::int64_t ahead_;
  std::int64_t spacing_ = 0;  // from one lane's matrix to the next, if that is even
  int which_;                 // of the pack's registers
  R* start_[lanes];
};

}  // namespace kobalt::impl::inline KOBALT_ABI
