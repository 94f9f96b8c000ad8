// Scaling the equations of a system, whatever has been done to its rows and columns.
//
// Rows and columns get exponents under which no entry is above 2, and one in each row and column is
// at least 1: the dual solution of the assignment problem for the largest product. Only the rows'
// are applied, since partial pivoting takes no notice of a column's scale. Entries that do not
// matter may come out as large as the assigned ones, so those go on the diagonal, to be favoured.
// Olschowka and Neumaier, Linear Algebra Appl. 240 (1996); Kuhn, Naval Res. Logist. Quart. 2
// (1955).
// LAPACK's nearest counterpart is geequb, which looks only at the largest entries.
#pragma once

#include "kobalt/core/integers.hpp"
#include "kobalt/step/pivot.hpp"
#include "kobalt/step/pivot_screen.hpp"
#include "kobalt/step/row_scaling.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The search keeps so many notes for each row, each in a scalar of workspace.
inline constexpr int notes_a_row = 5;
/// Without workspace, one thread keeps them on its stack, up to this n.
inline constexpr int stacked_notes = 64;

/// A matrix whose diagonal is within this many bits of its largest entry is scaled about as well as
/// `equilibrate` would have it.
template <Number T>
inline constexpr int diagonal_slack = sizeof(Float<T>) == 4 ? 10 : 16;

/// Whether a x = b has such a diagonal, rows that are alike, and room above and below.
template <Worker W, KernelScalar T>
KOBALT_INLINE bool is_even(const W& worker, Matrix<T> a, Matrix<T> b) {
  using F = Format<Float<T>>;
  const FieldRange<T> tops =
      field_range<T>(worker, a.rows, [&](int i) KOBALT_BODY { return largest_field_in(a.row(i)); });
  return tops.most - tops.least < 4 && tops.most > F::bias * 3 / 4 &&
         tops.most - diagonal_range(worker, a).least <= diagonal_slack<T> &&
         larger(tops.most, largest_exponent(worker, b)) < F::special - solution_headroom<T>;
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

/// The largest of 0 and `f(i)` for 0 <= i < n, for every thread. None writes before all have read.
template <Worker W, class F>
KOBALT_INLINE int largest_integer(const W& worker, int n, const F& f) {
  const float most = largest_for_all<float>(worker, n, [&](int i, float& top) KOBALT_BODY {
    top = larger(top, static_cast<float>(f(i)));
  });
  worker.sync();
  return static_cast<int>(most);
}

/// The most by which the exponents in one row of a differ.
template <Worker W, KernelScalar T>
KOBALT_INLINE int widest_row(const W& worker, Matrix<T> a) {
  return largest_integer(worker, a.rows, [&](int i) KOBALT_BODY {
    ExponentSpan span;
    span.take(a.row(i), 0);
    return span.high - span.low;
  });
}

/// `notes_a_row` lists of n integers. Two of them outlast the search, and say what it did.
struct EquationNotes {
  using Note = StoredInteger<std::int16_t>;
  Bytes room;
  int n;

  /// No entry's exponent is above row(i) + col(j). At the end, row i was multiplied by 2^row(i).
  KOBALT_INLINE Note row(int i) const { return note(0, i); }
  /// The row that has this column. At the end, the one that was then exchanged with row j.
  KOBALT_INLINE Note owner(int j) const { return note(1, j); }
  KOBALT_INLINE Note col(int j) const { return note(2, j); }
  /// The least gap to it from a row of the search's tree, or -1 once it is in that tree.
  KOBALT_INLINE Note slack(int j) const { return note(3, j); }
  /// The column by which the tree reached that row.
  KOBALT_INLINE Note before(int j) const { return note(4, j); }

 private:
  KOBALT_INLINE Note note(std::int64_t list, int i) const {
    return Note(static_cast<char*>(room.data) + (list * n + i) * room.stride);
  }
};

/// The Hungarian method, by shortest augmenting paths.
template <Worker W, KernelScalar T>
class Assignment : EquationNotes {
  static constexpr int none = -1;
  static constexpr int far = ExponentSpan::beyond;
  static constexpr int widest = 2 * Format<Float<T>>::bias;

 public:
  KOBALT_INLINE Assignment(const W& worker, Matrix<T> a, const EquationNotes& notes)
      : EquationNotes(notes), worker_(worker), a_(a) {}

  /// False if the zeros alone make the matrix singular, or its columns would span more than the
  /// range of numbers.
  KOBALT_INLINE bool solve() const {
    start();
    KOBALT_NO_UNROLL
    for (int i = 0; i < n; ++i) {
      if (!assign(i)) return false;
    }
    return true;
  }

 private:
  template <class F>
  KOBALT_INLINE void each(const F& f) const {
    worker_.for_each(n, f);
    worker_.sync();
  }

  /// A sparse matrix has many solutions, and the search stays near its start. So that is the
  /// scaling of the rows, or of the columns if those explain more.
  KOBALT_INLINE void start() const {
    const int in_columns = widest_row(worker_, a_.transposed());
    const bool by_columns = in_columns < widest_row(worker_, a_);
    each([&](int j) KOBALT_BODY {
      col(j).set(by_columns ? top_exponent(a_.col(j)) : 0);
      owner(j).set(none);
    });
    each([&](int i) KOBALT_BODY {
      int top = -far;
      KOBALT_NO_UNROLL
      for (int j = 0; j < n; ++j) {
        if (!is_zero(a_(i, j))) top = larger(top, exponent_of(a_(i, j)) - col(j).get());
      }
      row(i).set(top);
    });
  }

  /// Grows a tree from row `root` until it meets a column that has no owner.
  KOBALT_INLINE bool assign(int root) const {
    each([&](int j) KOBALT_BODY { slack(j).set(far); });
    int reached = none;
    for (int i = root; i != none;) {
      reached = nearest_column(i, reached);
      const int gap = slack(reached).get();
      i = owner(reached).get();
      worker_.sync();
      if (gap > widest || !close_gap(root, reached, gap)) return false;
    }
    worker_.once([&] {
      for (int j = reached; j != none; j = before(j).get())
        owner(j).set(before(j).get() == none ? root : owner(before(j).get()).get());
    });
    worker_.sync();
    return true;
  }

  /// Takes row i into the tree. Among equally near columns, one without an owner ends the search.
  KOBALT_INLINE int nearest_column(int i, int reached) const {
    each([&](int j) KOBALT_BODY {
      const int gap = is_zero(a_(i, j)) ? far : row(i).get() + col(j).get() - exponent_of(a_(i, j));
      if (slack(j).get() == none || gap >= slack(j).get()) return;
      slack(j).set(gap);
      before(j).set(reached);
    });
    // The nearness and the place, as one number.
    const int best = worker_.inner().template largest<int>(n, [&](int j, int& most) KOBALT_BODY {
      const int nearness = 2 * (far - slack(j).get()) + static_cast<int>(owner(j).get() == none);
      if (slack(j).get() != none) most = larger(most, nearness * far + far - 1 - j);
    });
    return far - 1 - best % far;
  }

  /// And takes column `reached` into the tree.
  KOBALT_INLINE bool close_gap(int root, int reached, int gap) const {
    each([&](int j) KOBALT_BODY {
      if (j == reached) {
        slack(j).set(none);
        row(root).add(-gap);
      } else if (slack(j).get() == none) {
        row(owner(j).get()).add(-gap);
        col(j).add(gap);
      } else if (slack(j).get() != far) {
        slack(j).add(-gap);
      }
    });
    return gap == 0 ||
           largest_integer(worker_, n, [&](int j) KOBALT_BODY { return col(j).get(); }) <= widest;
  }

  W worker_;
  Matrix<T> a_;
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
  const int wanted = larger(lossless + F::fraction_bits, -(of_a.high + of_a.low) / 2 - 8);
  // Where x may fill the range, a pivot below 1 would make its products with x underflow.
  return smaller(of_b.high - of_b.low > F::bias ? larger(wanted, 0) : wanted, highest);
}

/// The `favour` for `eliminate` afterwards.
inline constexpr int assigned_favour = 8;

/// x times 2^exponent, for any that `equilibrate` uses.
template <KernelScalar T>
KOBALT_INLINE T times_any_power(const T& x, int exponent) {
  return times_power_of_two(times_power_of_two<T>(x, exponent / 2), exponent - exponent / 2);
}

/// What became of det a: it was multiplied by 2^exponent, and negated if `odd`.
struct Equilibrated {
  int exponent;
  bool odd;
};

/// Multiplies each equation of the finite a x = b by a power of two, and reorders them. If `notes`
/// has no room, which only one thread may say, it goes by each row's largest entry alone.
template <Worker W, KernelScalar T>
KOBALT_RARE Equilibrated equilibrate(W worker, Matrix<T> a, Matrix<T> b, EquationNotes notes) {
  const int n = a.rows;
  bool assigned =
      notes.n > 0 && n < ExponentSpan::beyond && Assignment<W, T>(worker, a, notes).solve();
  const auto exponent = [&](int i) KOBALT_BODY {
    return assigned ? notes.row(i).get() : top_exponent(a.row(i));
  };
  const auto span_of = [&](Matrix<T> x) KOBALT_BODY {
    int ends[2];
    KOBALT_NO_UNROLL
    for (int end = 0; end < 2; ++end) {
      ends[end] = largest_integer(worker, n, [&](int i) KOBALT_BODY {
        ExponentSpan span;
        span.take(x.row(i), exponent(i));
        return end == 0 ? -span.low : span.high;
      });
    }
    return ExponentSpan{-ends[0], ends[1]};
  };
  ExponentSpan of_a;
  ExponentSpan of_b;
  for (;; assigned = false) {  // twice, if the first scaling does not fit in the range
    of_a = span_of(a);
    of_b = span_of(b);
    if (!assigned || larger(of_a.high, of_b.high) - of_b.low <= 2 * Format<Float<T>>::bias) break;
  }
  const int common = common_exponent<T>(of_a, of_b);
  Equilibrated done{0, false};
  worker.for_each(n, [&](int i) KOBALT_BODY {
    const int own = common - exponent(i);
    KOBALT_NO_UNROLL
    for (int j = 0; j < n + b.cols; ++j) {
      const Pointer<T> x = j < n ? &a(i, j) : &b(i, j - n);
      x[0] = times_any_power<T>(x[0], own);
    }
    notes.n > 0 ? notes.row(i).set(own) : void(done.exponent += own);
  });
  worker.once([&] {
    KOBALT_NO_UNROLL
    for (int j = 0; j < notes.n; ++j) {
      int place = assigned ? notes.owner(j).get() : j;
      while (place < j) place = notes.owner(place).get();  // It has made way already.
      notes.owner(j).set(place);
    }
  });
  worker.sync();
  KOBALT_NO_UNROLL
  for (int j = 0; j < notes.n; ++j) {
    done = {done.exponent + notes.row(j).get(), done.odd != (notes.owner(j).get() != j)};
    exchange_rows(worker, a, j, notes.owner(j).get());
    exchange_rows(worker, b, j, notes.owner(j).get());
    worker.sync();
  }
  return done;
}

/// The same by one thread that has no workspace.
template <KernelScalar T>
KOBALT_RARE Equilibrated equilibrate_alone(Matrix<T> a, Matrix<T> b) {
  std::int16_t stacked[notes_a_row * stacked_notes];
  return equilibrate(Thread{}, a, b,
                     {{&stacked[0], sizeof stacked[0]}, a.rows <= stacked_notes ? a.rows : 0});
}

}  // namespace kobalt::impl::inline KOBALT_ABI
