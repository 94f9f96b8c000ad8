// A matrix in the registers of a group of lanes, dealt out cyclically over a grid of them. A step
// of a factorisation passes one column along the grid's rows and one row down its columns, by
// shuffles alone, so it needs no memory that the caller has not lent.
#pragma once

#include "kobalt/core/bits.hpp"
#include "kobalt/core/bucket.hpp"
#include "kobalt/worker/lanes.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// How a group holds a matrix, or else one strip of its columns at a time.
struct TileShape {
  int across;  ///< lanes along a row
  int cols;    ///< of a strip, and 0 if the group cannot hold even one
};

KOBALT_INLINE constexpr TileShape tile_shape(int number_bytes, const Bucket& bucket,
                                             int most_across = 4) {
  const int across =
      smaller(smaller(most_across, bucket.lanes), bucket.cols < 3 ? bucket.cols : most_across);
  const int height = divide_up(bucket.rows, bucket.lanes / across);
  return {across,
          height > 16 ? 0 : smaller(bucket.cols, bucket.bytes / number_bytes / height * across)};
}

/// The same as a type, for the `StaticBucket` B.
template <class T, class B, int Across = 4>
struct Tiling {
  static constexpr int rows = B::rows;
  static constexpr int across = tile_shape(sizeof(T), B::value(), Across).across;
  static constexpr int cols = tile_shape(sizeof(T), B::value(), Across).cols;
  /// Whether there may be more than one strip.
  static constexpr bool strips = cols < B::cols;
};

/// Lane `p * Across + q` holds the rows p, p + down, ... of the columns q, q + Across, ...
template <Scalar T, Lanes G, int Rows, int Cols, int Across>
class LaneTile {
 public:
  static constexpr int across = Across;
  static constexpr int down = G::width / Across;
  static constexpr int height = divide_up(Rows, down);
  static constexpr int width = divide_up(Cols, Across);

  /// Something for each of this lane's rows, or for each of its columns.
  template <class X, int N>
  struct Line {
    X at[N];
    KOBALT_LANE X& operator[](int i) { return at[i]; }
    KOBALT_LANE const X& operator[](int i) const { return at[i]; }
  };
  using Column = Line<T, height>;
  using Row = Line<T, width>;

  KOBALT_LANE explicit LaneTile(const G& group) : group_(group) {}

  KOBALT_LANE const G& group() const { return group_; }
  KOBALT_LANE int p() const { return static_cast<unsigned>(group_.lane()) / Across; }
  KOBALT_LANE int q() const { return static_cast<unsigned>(group_.lane()) % Across; }
  /// The row that is this lane's r-th, and the column that is its c-th.
  KOBALT_LANE int row(int r) const { return r * down + p(); }
  KOBALT_LANE int col(int c) const { return c * Across + q(); }
  KOBALT_LANE T& operator()(int r, int c) { return at_[r][c]; }
  KOBALT_LANE const T& operator()(int r, int c) const { return at_[r][c]; }

  /// f(r, c) for each of this lane's entries.
  template <class F>
  KOBALT_LANE static void each_entry(const F& f) {
    each<height>([&](int r) { each<width>([&](int c) { f(r, c); }); });
  }

  /// Zeros stand beyond the matrix, and for entries that are not wanted.
  KOBALT_LANE void load(Matrix<const T> a, Entries which = Entries::all) {
    const T* const first = a.data + (p() * a.row_stride + q() * a.col_stride);
    each_entry([&](int r, int c) {
      at_[r][c] = is_in(a.shape(), which, row(r), col(c)) ? first[offset(a, r, c)] : T(0);
    });
  }

  /// Its columns from `first` on.
  KOBALT_LANE void set_identity(int first) {
    each_entry([&](int r, int c) { at_[r][c] = T(row(r) == first + col(c)); });
  }

  KOBALT_LANE void store(Matrix<T> a, Entries which = Entries::all) const {
    // Through a shuffle, or the compiler keeps every address in a register from load to store.
    const unsigned lane = group_.from(group_.lane(), group_.lane());
    T* const first = a.data + (lane / Across * a.row_stride + lane % Across * a.col_stride);
    each_entry([&](int r, int c) {
      if (is_in(a.shape(), which, row(r), col(c))) first[offset(a, r, c)] = at_[r][c];
    });
  }

  /// This lane's rows of a column in memory.
  KOBALT_LANE Column fetch(Vector<const T> x) const {
    Column own;
    each<height>([&](int r) { own[r] = row(r) < x.size ? x[row(r)] : T(0); });
    return own;
  }

  /// The `value` of the lane in column `t` of this lane's row of the grid.
  template <class X>
  KOBALT_LANE X from_column(int t, const X& value) const {
    return Across == 1 ? value : group_.from(p() * Across + t, value);
  }
  /// The `value` of the lane in row `s` of this lane's column of the grid.
  template <class X>
  KOBALT_LANE X from_row(int s, const X& value) const {
    return down == 1 ? value : group_.from(s * Across + q(), value);
  }

  /// This lane's rows of column `c * Across + t`, from its own row `top` on.
  KOBALT_LANE Column column(int c, int t, int top = 0) const {
    Column own;
    each<height>([&](int r) { own[r] = r < top ? T(0) : from_column(t, at_[r][c]); });
    return own;
  }

  /// `value(r)` for the one row r that is `chosen`, without indexing any register at run time.
  template <class Chosen, class Value>
  KOBALT_LANE static auto of_row(const Chosen& chosen, const Value& value, int top = 0) {
    auto result = value(height - 1);
    each<height - 1>([&](int r) {
      if (r >= top) result = chosen(r) ? value(r) : result;
    });
    return result;
  }

  /// The sum over the lanes that share a column.
  template <class X>
  KOBALT_LANE X sum_down(const X& partial) const {
    return sum_across<Across, G::width>(group_, partial);
  }

  /// The largest exponent field of all entries.
  KOBALT_LANE int largest_field() const {
    int top = 0;
    each_entry([&](int r, int c) { top = larger(top, exponent_field(at_[r][c])); });
    return largest_across<1, G::width>(group_, top);
  }

  /// f(c, t) for the columns `c * Across + t` before `count`. Only c picks registers, so the loop
  /// over t stays rolled, and the code small enough for the instruction cache.
  template <bool Backwards = false, class F>
  KOBALT_LANE static void each_column(int count, const F& f) {
    each<width>([&](int turn) {
      const int c = Backwards ? width - 1 - turn : turn;
      const int end = smaller(Across, smaller(count, Cols) - c * Across);
      if constexpr (Cols <= 8 || (Backwards && Across <= 2)) {
        each<Across>([&](int step) {
          if (const int t = Backwards ? Across - 1 - step : step; t < end) f(c, t);
        });
      } else {
        KOBALT_NO_UNROLL
        for (int step = 0; step < end; ++step) f(c, Backwards ? end - 1 - step : step);
      }
    });
  }

 private:
  KOBALT_LANE static bool is_in(Shape shape, Entries which, int i, int j) {
    return i < shape.rows && j < shape.cols && (which == Entries::all || j <= i);
  }
  template <class E>
  KOBALT_LANE static std::int64_t offset(Matrix<E> a, int r, int c) {
    return r * down * a.row_stride + c * Across * a.col_stride;
  }

  G group_;
  T at_[height][width];
};

/// f(first column) for each strip of a matrix with `cols` columns.
template <class L, class F>
KOBALT_LANE void each_strip(int cols, const F& f) {
  if constexpr (L::strips) {
    KOBALT_NO_UNROLL
    for (int first = 0; first < cols; first += L::cols) f(first);
  } else {
    f(0);
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
