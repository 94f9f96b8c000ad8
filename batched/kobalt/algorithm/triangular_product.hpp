// The product with a triangular matrix, and its inverse, both in place.
// Higham, Accuracy and Stability of Numerical Algorithms, 2nd edition, section 14.2.
// The counterparts are the BLAS's trmm and LAPACK's trti2.
#pragma once

#include "kobalt/step/elimination.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// b = alpha a b, whatever lies outside a's triangle. The caller synchronises afterwards.
template <Worker W, Number T>
KOBALT_INLINE void multiply_by_triangle(const W& worker, const T& alpha, Matrix<const T> a,
                                        TriangleOf form, Matrix<T> b) {
  if (form.transposed) a = a.transposed();
  const auto entry = [&](int i, int j)
                         KOBALT_BODY { return conjugate_if<T>(form.conjugated, a(i, j)); };
  const bool reads = !is_just(alpha, 0);
  for_each_strip<strip_columns<T>>(worker, b.cols, [&](int first, auto width) KOBALT_BODY {
    using Row = Run<T, decltype(width)::value>;
    const auto row = [&](int i) KOBALT_BODY { return Row::load(&b(i, first), b.col_stride); };
    for (int step = 0; step < b.rows; ++step) {
      const int i = form.lower ? b.rows - 1 - step : step;
      Row sum = form.unit ? row(i) : row(i).times(entry(i, i));
      for (int k = form.lower ? 0 : i + 1; k < (form.lower ? i : b.rows); ++k)
        sum.add(entry(i, k), row(k));
      (reads ? sum.times(alpha) : zero_run<T, decltype(width)::value>())
          .store(&b(i, first), b.col_stride);
    }
  });
}

/// By Gauss and Jordan's steps, for a lower triangle. Unless that is `regular`, nothing is written,
/// but the barriers are met all the same.
template <Worker W, Number T>
KOBALT_INLINE void invert_triangle(const W& worker, Matrix<T> a, bool unit, bool regular) {
  if (!regular && !SharesBarriers<W>) return;
  const bool divides = regular && !unit;
  for (int k = 0; k < a.rows; ++k) {
    const Reciprocal<T> divide(divides ? T(a(k, k)) : T(1));
    const Vector<T> left = a.row(k).first(k);
    const Vector<T> below = a.col(k).from(k + 1).first(regular ? a.rows - k - 1 : 0);
    if (divides) worker.for_each(k, [&](int j) KOBALT_BODY { left[j] = divide(left[j]); });
    worker.sync();
    subtract_outer(worker, below.as_const(), false, left.as_const(),
                   a.block(k + 1, 0, below.size, k));
    worker.sync();
    worker.for_each(below.size, [&](int i) KOBALT_BODY { below[i] = -divide(below[i]); });
    if (divides) worker.once([&] { a(k, k) = divide(T(1)); });
    worker.sync();
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
