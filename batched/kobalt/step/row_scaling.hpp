// The scaling of equations before partial pivoting. Rows only ever move up, by a power of two, so
// no entry is lost. Partial pivoting takes no notice of a column's scale, so where the columns
// explain the rows' sizes, all rows move alike, and the pivots are those of LAPACK's getrf. Higham,
// Accuracy and Stability of Numerical Algorithms, 2nd edition, section 9.8.
#pragma once

#include "kobalt/step/grading.hpp"
#include "kobalt/step/pivot.hpp"
#include "kobalt/step/shift.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The exponent field to which rows are lifted.
template <Number T>
inline constexpr int common_level = Format<Float<T>>::bias * 3 / 2;

/// The factor that lifts a row whose largest exponent field is `top` to that level. Where there is
/// none it is 0, which leaves a zero pivot.
template <Number T>
KOBALT_INLINE Real<T> lift_for(const Index<T>& top) {
  using I = Index<T>;
  constexpr int bias = Format<Float<T>>::bias;
  const I rise = I(common_level<T>) - top;
  return power_of_two(select(rise < I(0) || rise > I(bias), I(0), rise + I(bias)),
                      std::type_identity<Real<T>>{});
}

/// The inverse of that.
template <RealNumber R>
KOBALT_INLINE Index<R> top_lifted_by(const R& factor) {
  return Index<R>(common_level<R> + Format<Float<R>>::bias) - exponent_field(factor);
}

/// Whether rows with these largest exponent fields are too alike to be worth scaling apart.
template <Number T>
KOBALT_INLINE Mask<T> is_level(const FieldRange<T>& tops) {
  return tops.most - tops.least < Index<T>(6);
}

/// The range of the rows' largest exponent fields.
template <Worker W, Number T>
KOBALT_INLINE FieldRange<T> row_tops(const W& worker, Matrix<const T> a) {
  return field_range<T>(worker, a.rows,
                        [&](int i) KOBALT_BODY { return largest_field_in(a.row(i)); });
}

template <Number T>
struct RowScaling {
  Mask<T> level;    ///< the rows were alike as they stood
  Mask<T> uniform;  ///< they were, or would be with the columns scaled, and all have one factor
};

/// The sum of the sizes of a line's entries, each times `scale` and then times its weight.
template <Worker W, Number T>
KOBALT_INLINE Real<T> weighted_size(const W& worker, Vector<const T> line, const Real<T>& scale,
                                    Vector<Real<T>> weights) {
  using R = Real<T>;
  R sum(0);
  in_order(worker, line.size, [&](int t) KOBALT_BODY {
    sum = mul_add(R(scale * pivot_size(line[t])), R(weights[t]), sum);
  });
  return sum;
}

/// Fills `factors`. Rows that differ are scaled by their largest entries, and then by their sums
/// once the columns' sums are even: that takes out most of what a large column did to the first
/// step. `weights` is workspace, with an entry a column.
template <Worker W, Number T>
KOBALT_INLINE RowScaling<T> choose_row_factors(const W& worker, Matrix<const T> a,
                                               Vector<Real<T>> factors, Vector<Real<T>> weights) {
  using R = Real<T>;
  const int n = a.rows;
  const auto each = [&](const auto& f) KOBALT_BODY {
    worker.for_each(n, f);
    worker.sync();
  };
  const auto down = [](const Index<T>& field) KOBALT_BODY { return Scaling<T>(field).down(); };
  const auto weighted_field = [&](Vector<const T> line, Vector<R> by) KOBALT_BODY {
    return exponent_field(weighted_size(worker, line, R(1), by));
  };
  const auto row_field = [&](int i) KOBALT_BODY { return weighted_field(a.row(i), weights); };

  FieldRange<T> tops;
  if constexpr (Sequential<W>) {  // It keeps them, where threads that share need a second pass.
    in_order(worker, n, [&](int i) KOBALT_BODY {
      const Index<T> top = largest_field_in(a.row(i));
      tops.take(top);
      factors[i] = down(top);
    });
  } else {
    tops = row_tops(worker, a);
  }
  const R common = lift_for<T>(tops.most);
  RowScaling<T> found{is_level(tops), is_level(tops)};
  if (!KOBALT_LIKELY(!any_at_work(worker, !found.level))) {
    each([&](int j) KOBALT_BODY { weights[j] = down(largest_field_in(a.col(j))); });
    const Mask<T> explained = is_level(field_range<T>(worker, n, row_field));
    found.uniform = found.level || explained;
  }
  if (KOBALT_LIKELY(!any_at_work(worker, !found.uniform))) {
    each([&](int i) KOBALT_BODY { factors[i] = common; });
    return found;
  }
  if constexpr (!Sequential<W>)
    each([&](int i) KOBALT_BODY { factors[i] = down(largest_field_in(a.row(i))); });
  each([&](int j) KOBALT_BODY { weights[j] = down(weighted_field(a.col(j), factors)); });
  each([&](int i) KOBALT_BODY {
    const Index<T> top = Index<T>(2 * Format<Float<T>>::bias) - exponent_field(R(factors[i]));
    const R sum = weighted_size(worker, a.row(i), R(factors[i]), weights);
    factors[i] = select(found.uniform, common,
                        lift_for<T>(top + exponent_field(sum) - Index<T>(Format<Float<T>>::bias)));
  });
  return found;
}

/// Multiplies equation i of a x = b.
template <Number T>
KOBALT_INLINE void scale_equation(Matrix<T> a, Matrix<T> b, int i, const Real<T>& factor) {
  for (int j = 0; j < a.cols; ++j) a(i, j) = factor * a(i, j);
  for (int j = 0; j < b.cols; ++j) b(i, j) = factor * b(i, j);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
