// Whether a matrix is graded: its rows or columns differ so much in size that an error of epsilon
// times its norm would spoil small values which its entries determine well.
// Demmel and Veselić, SIAM J. Matrix Anal. Appl. 13 (1992).
// LAPACK has no counterpart.
#pragma once

#include "kobalt/step/scaling.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The largest exponent field in x. A pack's may miss a NaN.
template <Number T>
KOBALT_INLINE Index<T> largest_field_in(Vector<T> x) {
  if constexpr (Packed<T>) {
    Real<T> most(0);
    for (int j = 0; j < x.size; ++j) {
      most = larger(magnitude(re(x[j])), most);
      if constexpr (ComplexNumber<T>) most = larger(magnitude(im(x[j])), most);
    }
    return exponent_field(most);
  } else {
    int top = 0;
    for (int j = 0; j < x.size; ++j) top = larger(top, exponent_field(x[j]));
    return top;
  }
}

/// The least and the largest of some exponent fields.
template <Number T>
struct FieldRange {
  using I = Index<T>;
  I least{Format<Float<T>>::special};
  I most{0};

  KOBALT_INLINE void take(const I& field) {
    least = smaller(least, field);
    most = larger(most, field);
  }
};

/// Of `field(i)` for 0 <= i < n. With `SkipsZeros`, a field of 0 does not count as the least.
template <Number T, bool SkipsZeros = false, Worker W, class Field>
KOBALT_INLINE FieldRange<T> field_range(const W& worker, int n, const Field& field) {
  using I = Index<T>;
  const I special(Format<Float<T>>::special);
  const auto low = [&](const I& own)
                       KOBALT_BODY { return SkipsZeros ? select(own == I(0), special, own) : own; };
  FieldRange<T> range;
  const auto take = [&](int i) KOBALT_BODY {
    const I own = field(i);
    range = {smaller(range.least, low(own)), larger(range.most, own)};
  };
  if constexpr (Sequential<W>) {
    in_order(worker, n, take);
    return range;
  } else if constexpr (requires { worker.largest_field(0); }) {
    worker.for_each(n, take);
    return {special - worker.largest_field(special - range.least),
            worker.largest_field(range.most)};
  } else {
    const auto largest = [&](const auto& of) KOBALT_BODY {
      return worker.inner().template largest<I>(n,
                                                [&](int i, I& top) { top = larger(top, of(i)); });
    };
    return {special - largest([&](int i) { return special - low(field(i)); }), largest(field)};
  }
}

/// Rows or columns whose largest entries lie so many bits apart count as graded. Zero ones do not.
inline constexpr int graded_bits = 5;

template <Worker W, Number T>
KOBALT_INLINE Mask<T> has_graded_columns(const W& worker, Matrix<const T> a) {
  const FieldRange<T> tops = field_range<T, true>(
      worker, a.cols, [&](int j) KOBALT_BODY { return largest_field_in(a.col(j)); });
  return !(tops.most - tops.least < Index<T>(graded_bits));
}

/// For a matrix that is at least as tall as it is wide. One that has rows to spare may have small
/// ones by chance, so those must be more than half of the surplus.
template <Worker W, Number T>
KOBALT_INLINE Mask<T> has_graded_rows(const W& worker, Matrix<const T> a) {
  using R = PlainReal<T>;
  using I = Index<T>;
  const auto top_of = [&](int i) KOBALT_BODY { return largest_field_in(a.row(i)); };
  const FieldRange<T> tops = field_range<T, true>(worker, a.rows, top_of);
  Mask<T> some = !(tops.most - tops.least < I(graded_bits));
  if (a.rows == a.cols || !any_at_work(worker, some)) return some;
  const R count = sum_for_all<R>(worker, a.rows, [&](int i, R& sum) KOBALT_BODY {
    const I top = top_of(i);
    sum = sum + select(top == I(0) || tops.most - top < I(graded_bits), R(0), R(2));
  });
  return some && count > R(a.rows - a.cols);
}

template <Worker W, Number T>
KOBALT_INLINE Mask<T> is_graded(const W& worker, Matrix<const T> a) {
  if (a.cols < 2) return Mask<T>(false);
  const Mask<T> in_rows = has_graded_rows(worker, a);
  const Mask<T> in_columns = has_graded_columns(worker, a);
  return in_rows || in_columns;
}

/// Whether A has only three diagonals, and the middle one does not dominate. If it is bidiagonal,
/// its entries determine every singular value, however small, and LAPACK finds them so.
/// Demmel and Kahan, SIAM J. Sci. Stat. Comput. 11 (1990).
template <Worker W, Number T>
KOBALT_INLINE Mask<T> is_steep_band(const W& worker, Matrix<const T> a) {
  using R = PlainReal<T>;
  using I = Index<T>;
  if (a.cols < 3) return Mask<T>(false);
  Mask<T> no_corners =
      larger(exponent_field(a(a.cols - 1, 0)), exponent_field(a(0, a.cols - 1))) == I(0);
  if (KOBALT_LIKELY(!any_at_work(worker, no_corners))) return no_corners;
  const R worst = largest_for_all<R>(worker, a.rows, [&](int i, R& most) KOBALT_BODY {
    const I middle = exponent_field(a(smaller(i, a.cols - 1), smaller(i, a.cols - 1)));
    for (int j = 0; j < a.cols; ++j) {
      const bool beside = j == i - 1 || j == i + 1;
      const I field = exponent_field(a(i, j));
      const Mask<T> harmless =
          Mask<T>(j == i) || field == I(0) || (Mask<T>(beside) && field < middle);
      most = larger(most, select(harmless, R(0), R(beside ? 1 : 2)));
    }
  });
  return worst == R(1);
}

/// From the lower triangle. A small row is a small column too, so fewer bits count.
template <Worker W, Number T>
KOBALT_INLINE Mask<T> is_graded_hermitian(const W& worker, Matrix<const T> a) {
  const FieldRange<T> tops = field_range<T, true>(worker, a.rows, [&](int i) KOBALT_BODY {
    Index<T> top = exponent_field(re(a(i, i)));
    if constexpr (Sequential<W>) {
      top = larger(
          top, larger(largest_field_in(a.row(i).first(i)), largest_field_in(a.col(i).from(i + 1))));
    } else {  // Every lane makes the same number of steps.
      for (int j = 0; j < a.cols; ++j)
        top = larger(top, j == i ? 0 : exponent_field(a(larger(i, j), smaller(i, j))));
    }
    return top;
  });
  return !(tops.most - tops.least < Index<T>(graded_bits - 1));
}

/// How many times its own size a line of a graded matrix may take in from the others.
inline constexpr double most_graded_growth = 64;

/// Whether a reflector adds to none of the lines that it mixes more than `most_growth` times its
/// size, so that its rounding errors stay small beside that. It has tau as its first entry.
template <Scalar T, std::invocable<int> Size2>
KOBALT_INLINE bool keeps_grading(Vector<const T> reflector, const Size2& size2_of,
                                 double most_growth = most_graded_growth) {
  double taken2 = 0;
  double given2 = 0;
  for (int i = 0; i < reflector.size; ++i) {
    const double entry2 = i == 0 ? 1 : abs2(reflector[i]);
    const double size2 = size2_of(i);
    taken2 += entry2 * size2;
    given2 = larger(given2, entry2 / size2);
  }
  return abs2(reflector[0]) * taken2 * given2 <= most_growth * most_growth;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
