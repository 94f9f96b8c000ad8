// Scaling the equations of a system, whatever has been done to its rows and columns.
//
// Rows and columns get exponents under which no entry is above 2, and one in each row and column is
// at least 1: the dual solution of the assignment problem for the largest product. Only the rows'
// are applied, since partial pivoting takes no notice of a column's scale. Entries that do not
// matter may come out as large as the assigned ones, so those go on the diagonal, to be favoured.
// Olschowka and Neumaier, Linear Algebra Appl. 240 (1996); Kuhn, Naval Res. Logist. Quart. 2
// (1955).
#pragma once

#include "kobalt/core/integers.hpp"
#include "kobalt/step/pivot.hpp"
#include "kobalt/step/row_scaling.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Up to this n, the search keeps its notes on the stack.
inline constexpr int stacked_notes = 64;
inline constexpr int notes_a_row = 5;

/// The scalars of workspace that it needs beyond that.
KOBALT_INLINE constexpr std::size_t notes_size(int n) {
  return n > stacked_notes ? notes_a_row * static_cast<std::size_t>(n) : 0;
}

/// Of a finite x that is not zero, subnormal or not.
template <KernelScalar T>
KOBALT_INLINE int exponent_of(const T& x) {
  using F = Format<Float<T>>;
  if (exponent_field(x) > 0) return exponent_field(x) - F::bias;
  return exponent_field(T(Real<T>(1 / epsilon<T>) * x)) - F::bias - F::fraction_bits;
}

/// The least and the largest of some exponents.
struct ExponentSpan {
  static constexpr int beyond = 1 << 14;
  int low = beyond;
  int high = -beyond;

  /// Those of x's entries that are not zero, less `offset`.
  template <KernelScalar T>
  KOBALT_INLINE void take(Vector<T> x, int offset) {
    KOBALT_NO_UNROLL
    for (int j = 0; j < x.size; ++j) {
      if (is_zero(x[j])) continue;
      low = smaller(low, exponent_of(x[j]) - offset);
      high = larger(high, exponent_of(x[j]) - offset);
    }
  }
};

/// The largest exponent in x, or 0 if it is zero.
template <KernelScalar T>
KOBALT_INLINE int top_exponent(Vector<T> x) {
  ExponentSpan span;
  span.take(x, 0);
  return span.high < span.low ? 0 : span.high;
}

/// The most by which the exponents in one row of a differ.
template <KernelScalar T>
KOBALT_INLINE int widest_row(Matrix<T> a) {
  int widest = 0;
  KOBALT_NO_UNROLL
  for (int i = 0; i < a.rows; ++i) {
    ExponentSpan span;
    span.take(a.row(i), 0);
    widest = larger(widest, span.high - span.low);
  }
  return widest;
}

/// The Hungarian method, by shortest augmenting paths.
template <KernelScalar T>
class Assignment {
  using Note = StoredInteger<std::int16_t>;
  static constexpr int none = -1;
  static constexpr int far = ExponentSpan::beyond;

 public:
  /// `notes` has room for `notes_a_row` n of 16 bits, `stride` bytes apart.
  KOBALT_INLINE Assignment(Matrix<T> a, void* notes, std::int64_t stride)
      : a_(a), notes_(static_cast<char*>(notes)), stride_(stride) {}

  /// False if the zeros alone make the matrix singular, or its columns would span more than the
  /// range of numbers.
  KOBALT_INLINE bool solve() const {
    start();
    KOBALT_NO_UNROLL
    for (int i = 0; i < a_.rows; ++i) {
      if (!assign(i)) return false;
    }
    return true;
  }

  /// No entry's exponent is above row(i) + col(j).
  KOBALT_INLINE Note row(int i) const { return note(i, 0); }

  /// Gives each row of a, and of b, the place of its column. Says whether that was an odd
  /// permutation.
  KOBALT_INLINE bool move_to_diagonal(Matrix<T> b) const {
    bool odd = false;
    KOBALT_NO_UNROLL
    for (int j = 0; j < a_.cols; ++j) {
      int place = owner(j).get();
      while (place < j) place = owner(place).get();  // It has made way already.
      owner(j).set(place);
      odd = odd != (place != j);
      exchange_rows(Thread{}, a_, j, place);
      exchange_rows(Thread{}, b, j, place);
    }
    return odd;
  }

 private:
  KOBALT_INLINE Note note(int i, int which) const {
    return Note(notes_ + (i * notes_a_row + which) * stride_);
  }
  KOBALT_INLINE Note col(int j) const { return note(j, 1); }
  /// The row that has this column.
  KOBALT_INLINE Note owner(int j) const { return note(j, 2); }
  /// The least gap to it from a row of the search's tree, or `none` once it is in that tree.
  KOBALT_INLINE Note slack(int j) const { return note(j, 3); }
  /// The column by which the tree reached that row.
  KOBALT_INLINE Note before(int j) const { return note(j, 4); }

  /// A sparse matrix has many solutions, and the search stays near its start. So that is the
  /// scaling of the rows, or of the columns if those explain more.
  KOBALT_INLINE void start() const {
    const bool by_columns = widest_row(a_.transposed()) < widest_row(a_);
    KOBALT_NO_UNROLL
    for (int j = 0; j < a_.cols; ++j) {
      col(j).set(by_columns ? top_exponent(a_.col(j)) : 0);
      owner(j).set(none);
    }
    KOBALT_NO_UNROLL
    for (int i = 0; i < a_.rows; ++i) {
      int top = -far;
      KOBALT_NO_UNROLL
      for (int j = 0; j < a_.cols; ++j) {
        if (!is_zero(a_(i, j))) top = larger(top, exponent_of(a_(i, j)) - col(j).get());
      }
      row(i).set(top);
    }
  }

  /// Grows a tree from row `root` until it meets a column that has no owner.
  KOBALT_INLINE bool assign(int root) const {
    KOBALT_NO_UNROLL
    for (int j = 0; j < a_.cols; ++j) slack(j).set(far);
    int reached = none;
    for (int i = root; i != none; i = owner(reached).get()) {
      reached = nearest_column(i, reached);
      if (reached == none || !close_gap(root, slack(reached).get())) return false;
      slack(reached).set(none);
    }
    for (int j = reached; j != none; j = before(j).get())
      owner(j).set(before(j).get() == none ? root : owner(before(j).get()).get());
    return true;
  }

  /// Takes row i into the tree. Among equally near columns, one without an owner ends the search.
  KOBALT_INLINE int nearest_column(int i, int reached) const {
    int nearest = none;
    int least = 2 * far;
    KOBALT_NO_UNROLL
    for (int j = 0; j < a_.cols; ++j) {
      if (slack(j).get() == none) continue;
      const int gap = is_zero(a_(i, j)) ? far : row(i).get() + col(j).get() - exponent_of(a_(i, j));
      if (gap < slack(j).get()) {
        slack(j).set(gap);
        before(j).set(reached);
      }
      const int distance = 2 * slack(j).get() + static_cast<int>(owner(j).get() != none);
      nearest = distance < least ? j : nearest;
      least = smaller(least, distance);
    }
    return nearest;
  }

  KOBALT_INLINE bool close_gap(int root, int gap) const {
    if (gap == 0) return true;
    row(root).add(-gap);
    KOBALT_NO_UNROLL
    for (int j = 0; j < a_.cols; ++j) {
      if (slack(j).get() == none) {
        row(owner(j).get()).add(-gap);
        col(j).add(gap);
        if (col(j).get() > 2 * Format<Float<T>>::bias) return false;
      } else if (slack(j).get() != far) {
        slack(j).add(-gap);
      }
    }
    return true;
  }

  Matrix<T> a_;
  char* notes_;
  std::int64_t stride_;
};

/// The exponent to add to all equations, whose entries then have these. An even matrix should lie
/// just below 1, where no product is larger than the solution. It rises to save small entries, and
/// their products.
template <KernelScalar T>
KOBALT_INLINE int common_exponent(ExponentSpan of_a, ExponentSpan of_b) {
  using F = Format<Float<T>>;
  const int high = larger(of_a.high, of_b.high);
  const int lossless = 1 - F::bias - smaller(of_a.low, of_b.low);
  const int highest = larger(F::bias - solution_headroom<T> - high,
                             smaller(smaller(lossless, -of_a.high), F::bias - high));
  return smaller(larger(lossless + F::fraction_bits, -(of_a.high + of_a.low) / 2 - 8), highest);
}

/// The `favour` for `eliminate` afterwards.
inline constexpr int assigned_favour = 8;

/// Reorders the equations of the finite a x = b, and multiplies each by a power of two or its
/// negative. That multiplies det a by 2 to the power that it returns. Past `stacked_notes` and
/// without `spare`, it goes by each row's largest entry alone.
template <KernelScalar T>
KOBALT_RARE int equilibrate(Matrix<T> a, Matrix<T> b, Vector<T> spare) {
  std::int16_t stacked[notes_a_row * stacked_notes];
  const bool small = a.rows <= stacked_notes;
  const Bytes notes = small ? Bytes{&stacked[0], sizeof stacked[0]} : bytes_of(spare);
  const Assignment<T> assignment(a, notes.data, notes.stride);
  bool assigned = (small || spare.size > 0) && a.rows < ExponentSpan::beyond && assignment.solve();
  const auto exponent = [&](int i) {
    return assigned ? assignment.row(i).get() : top_exponent(a.row(i));
  };
  ExponentSpan of_a;
  ExponentSpan of_b;
  for (;; assigned = false) {  // twice, if the first scaling does not fit in the range
    of_a = of_b = {0, 0};
    KOBALT_NO_UNROLL
    for (int i = 0; i < a.rows; ++i) {
      const int own = exponent(i);
      of_a.take(a.row(i), own);
      of_b.take(b.row(i), own);
    }
    if (!assigned || larger(of_a.high, of_b.high) - of_b.low <= 2 * Format<Float<T>>::bias) break;
  }
  const int common = common_exponent<T>(of_a, of_b);
  int total = 0;
  KOBALT_NO_UNROLL
  for (int i = 0; i < a.rows; ++i) {
    const int own = common - exponent(i);
    KOBALT_NO_UNROLL
    for (int j = 0; j < a.cols + b.cols; ++j) {
      const Pointer<T> x = j < a.cols ? &a(i, j) : &b(i, j - a.cols);
      x[0] = times_power_of_two(times_power_of_two<T>(x[0], own / 2), own - own / 2);
    }
    total += own;
  }
  if (assigned && assignment.move_to_diagonal(b)) scale_equation(a, b, 0, Real<T>(-1));
  return total;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
