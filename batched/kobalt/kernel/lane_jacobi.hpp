// One-sided Jacobi in the registers of a group of lanes.
//
// A lane holds two columns, x and y, of A and of V, or one part of their rows. It rotates them
// without any communication, and then passes on just one: y to the left, and after the next
// rotation x to the right. This is the odd-even ordering, in which n steps bring all pairs
// together. Hestenes, J. SIAM 6 (1958); Luk and Park, SIAM J. Sci. Stat. Comput. 10 (1989).
#pragma once

#include "kobalt/algorithm/svd.hpp"
#include "kobalt/kernel/lane_tile.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The fewest lanes over which to split the rows of A, and with `vectors` those of V. A lane then
/// has twice the bucket's bytes at most: two columns of both, or three of A while U is completed.
KOBALT_INLINE constexpr int jacobi_splits(int number_bytes, const Bucket& bucket, bool vectors) {
  int splits = 1;
  KOBALT_UNROLL
  for (int step = 0; step < 7; ++step) {  // to more lanes than any group has
    const int a_rows = divide_up(bucket.rows, splits);
    const int v_rows = vectors ? divide_up(smaller(bucket.rows, bucket.cols), splits) : 0;
    if (larger(2 * (a_rows + v_rows), 3 * a_rows) * number_bytes > 2 * bucket.bytes) splits *= 2;
  }
  return splits;
}

/// The columns that a group holds, where the matrix has up to n.
KOBALT_INLINE constexpr int jacobi_columns(int n) { return larger(power_of_two_for(n), 2); }

/// The same for a bucket, whose lanes may be just as many as its pairs of columns.
KOBALT_INLINE constexpr int jacobi_columns(const Bucket& bucket) {
  return bucket.cols == 2 * bucket.lanes ? bucket.cols : jacobi_columns(bucket.cols);
}

/// The lanes that hold all of the matrix.
KOBALT_INLINE constexpr int jacobi_lanes(int number_bytes, const Bucket& bucket, bool vectors) {
  return jacobi_columns(bucket.cols) / 2 * jacobi_splits(number_bytes, bucket, vectors);
}

/// For N columns, with M rows of A and K of V, which may be 0. N is a power of two, or twice the
/// width of the group.
template <Scalar T, int M, int N, int K, Lanes G>
class LaneJacobi {
 protected:
  using R = Real<T>;
  static constexpr int pairs = N / 2;
  static constexpr int splits = G::width / pairs;
  static constexpr int a_rows = divide_up(M, splits);
  static constexpr int v_rows = divide_up(K, splits);
  static constexpr int rows = a_rows + v_rows;
  /// Scaled up by this, the product of two squared norms and a squared tolerance is normal in
  /// float.
  static constexpr R headroom = sizeof(R) == 4 ? 4096 : 1;

  struct Column {
    T entry[rows];  // this lane's rows of A V, then of V
    R norm2;
    int place;  // among the sorted columns
  };

  KOBALT_LANE explicit LaneJacobi(const G& group)
      : group_(group), pair_(group.lane() % pairs), part_(group.lane() / pairs) {}

  /// The row of the matrix that is this lane's i-th.
  KOBALT_LANE int row(int i) const { return i * splits + part_; }

  template <class X>
  KOBALT_LANE X over_rows(const X& partial) const {
    return sum_across<pairs, G::width>(group_, partial);
  }

  /// Measures the columns, and returns the sum of their squared norms.
  KOBALT_LANE R total2() {
    measure();
    return sum_across<1, pairs>(group_, x_.norm2 + y_.norm2);
  }

  /// With a zero row or two equal rows, a column decays into noise that never turns orthogonal.
  /// Below this squared norm it counts as zero, and its column of U is made up afterwards.
  KOBALT_LANE static R floor_for(R total2) {
    return abs2(epsilon<T>) * larger(total2, abs2(Scaling<T>::least_norm * headroom));
  }

  /// The norm bounds every eigenvalue of a Hermitian matrix, and the margin keeps each column of
  /// the shifted one well above the floor.
  KOBALT_LANE static R shift_for(R total2) {
    return larger(R(1.125) * square_root(total2), Scaling<T>::least_norm * headroom);
  }

  /// The shift costs each value a few epsilon of itself. One that is far smaller is found again
  /// from its vector, as a Rayleigh quotient, whose error is of second order.
  KOBALT_LANE static bool is_small(R value, R shift) { return magnitude(value) < shift / 1024; }

  struct Sweeps {
    int count;
    bool converged;
  };

  struct Thresholds {
    /// The squared cosine up to which a pair of one length is not rotated. For others it falls with
    /// the ratio of their lengths, as the small entries of the vectors need.
    R ignored2;
    R settled2;  ///< as in `ColumnPair::step`
  };

  /// `least` is the smallest tolerance on the cosines, in epsilons. What is ignored must stay far
  /// below what counts as settled, or the last sweeps converge only linearly.
  KOBALT_LANE static Thresholds thresholds_for(const Stopping& stopping, R least) {
    const R settled2 = stopping.tolerance<T>(least) / (2 + R(M) / 4);
    return {abs2(larger(settled2, least * epsilon<T>)), settled2};
  }

  KOBALT_LANE Sweeps iterate(Shape a, const Stopping& stopping, R least) {
    floor2_ = floor_for(total2());

    const int ring = (a.cols + 1) / 2;
    const Thresholds thresholds = thresholds_for(stopping, least);
    const G all = group_;
    int sweeps = 0;
    bool unsettled = false;
    do {
      unsettled = group_.any(sweep(ring, thresholds));
      measure();
      ++sweeps;
    } while (
        group_.stay(unsettled && static_cast<std::int64_t>(sweeps) * a.cols < stopping.max_steps));
    group_ = all;
    return {sweeps, !unsettled};
  }

  template <bool Surveys = false, class Entry>
  KOBALT_LANE Scaling<T> load(Shape a, const Entry& entry) {
    int top = 0;
    int least = Format<R>::special;
    each_column([&](Column& column, int j) {
      int own = 0;
      KOBALT_LANE_UNROLL
      for (int i = 0; i < a_rows; ++i) {
        column.entry[i] = row(i) < a.rows && j < a.cols ? entry(row(i), j) : T(0);
        own = larger(own, exponent_field(column.entry[i]));
      }
      top = larger(top, own);
      if constexpr (Surveys) own = largest_across<pairs, G::width>(group_, own);
      least = own > 0 ? smaller(least, own) : least;
      KOBALT_LANE_UNROLL
      for (int i = 0; i < v_rows; ++i) column.entry[a_rows + i] = T(row(i) == j && j < a.cols);
    });
    top = largest_across<1, G::width>(group_, top);
    if constexpr (Surveys) spread_ = top - least;
    const Scaling<T> scaling(top);
    KOBALT_LANE_UNROLL
    for (int i = 0; i < a_rows; ++i) {
      x_.entry[i] = R(headroom) * scaling.apply(x_.entry[i]);
      y_.entry[i] = R(headroom) * scaling.apply(y_.entry[i]);
    }
    return scaling;
  }

  /// f(column, the index under which it is loaded)
  template <class F>
  KOBALT_LANE void each_column(const F& f) {
    f(x_, 2 * pair_);
    f(y_, 2 * pair_ + 1);
  }

  KOBALT_LANE R squares(const T* entry, int count) const {
    R sum = 0;
    KOBALT_LANE_UNROLL
    for (int i = 0; i < count; ++i) sum = add_abs2(entry[i], sum);
    return over_rows(sum);
  }

  /// x^H y over the rows of A, in two chains.
  KOBALT_LANE T dot(const T* x, const T* y) const {
    if (a_rows == 1) return over_rows(product(conjugate(x[0]), y[0]));
    T sums[2] = {product(conjugate(x[0]), y[0]), product(conjugate(x[1 % a_rows]), y[1 % a_rows])};
    KOBALT_LANE_UNROLL
    for (int i = 2; i < a_rows; ++i) sums[i % 2] = mul_add(conjugate(x[i]), y[i], sums[i % 2]);
    return over_rows(sums[0] + sums[1]);
  }

  KOBALT_LANE void measure() {
    x_.norm2 = squares(x_.entry, a_rows);
    y_.norm2 = squares(y_.entry, a_rows);
  }

  /// Rotates x and y, or exchanges them, and then replaces `leaving` by that of lane `source`.
  KOBALT_LANE void step(bool exchange, Thresholds thresholds, Column& leaving, int source,
                        bool& unsettled) {
    ColumnPair<T> pair{x_.norm2, y_.norm2, dot(x_.entry, y_.entry)};
    const bool needed = !exchange && pair.xx > floor2_ && pair.yy > floor2_ &&
                        abs2(pair.xy) > thresholds.ignored2 * abs2(smaller(pair.xx, pair.yy));
    Rotation<T> rotation = pair.step(needed, thresholds.settled2, unsettled);
    if (exchange) rotation = {R(0), T(1)};
    x_.norm2 = exchange ? pair.yy : pair.xx;
    y_.norm2 = exchange ? pair.xx : pair.yy;
    leaving.norm2 = group_.from(source, leaving.norm2);
    KOBALT_LANE_UNROLL
    for (int i = 0; i < rows; ++i) {
      rotation.apply(x_.entry[i], y_.entry[i]);
      leaving.entry[i] = group_.from(source, leaving.entry[i]);
    }
  }

  /// The first `ring` pairs of lanes take part. In every second step the last of them holds the
  /// two ends of the row of columns, which only change hands.
  KOBALT_LANE bool sweep(int ring, Thresholds thresholds) {
    const int self = group_.lane();
    const bool last = pair_ == ring - 1;
    const int right = pair_ >= ring ? self : (last ? self - pair_ : self + 1);
    const int left = pair_ >= ring ? self : (pair_ == 0 ? self + ring - 1 : self - 1);
    bool unsettled = false;
    for (int round = 0; round < ring; ++round) {
      step(false, thresholds, y_, right, unsettled);
      step(last, thresholds, x_, left, unsettled);
    }
    return unsettled;
  }

  /// Columns that only pad the matrix, known by their zero V, sort after a true zero column.
  KOBALT_LANE R sort_key(const Column& column) const {
    if constexpr (K > 0) {
      return squares(column.entry + a_rows, v_rows) > 0 ? column.norm2 : R(-1);
    } else {
      return column.norm2;
    }
  }

  KOBALT_LANE void sort() {
    const R x_key = sort_key(x_);
    const R y_key = sort_key(y_);
    x_.place = 0;
    y_.place = 0;
    for (int other = 0; other < pairs; ++other) {
      const R x = group_.from(other, x_key);
      const R y = group_.from(other, y_key);
      x_.place +=
          (other < pair_ ? x >= x_key : x > x_key) + (other < pair_ ? y >= x_key : y > x_key);
      y_.place +=
          (other <= pair_ ? x >= y_key : x > y_key) + (other < pair_ ? y >= y_key : y > y_key);
    }
  }

  KOBALT_LANE void store(const Column& column, int first, int count, Matrix<T> to,
                         bool finite) const {
    if (column.place >= to.cols) return;
    const Vector<T> target = to.col(column.place);
    KOBALT_LANE_UNROLL
    for (int i = 0; i < count; ++i) {
      T value = first == 0 ? column.entry[i] : conjugate(column.entry[first + i]);
      set_nan_if(!finite, value);
      if (row(i) < to.rows) target[row(i)] = value;
    }
  }

  G group_;
  int pair_;
  int part_;
  /// After a survey, the bits by which one of this lane's columns, if not zero, is below the
  /// largest.
  int spread_ = 0;
  R floor2_ = 0;
  Column x_;
  Column y_;
};

}  // namespace kobalt::impl::inline KOBALT_ABI
