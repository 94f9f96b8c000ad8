// The scaling of ordinary equations before partial pivoting, and the sign that they were not
// ordinary. Rows only ever move up, by a power of two, so no entry is lost.
// Higham, Accuracy and Stability of Numerical Algorithms, 2nd edition, section 9.8.
#pragma once

#include "kobalt/step/shift.hpp"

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

/// The exponent field to which rows are lifted before anything is known of the others.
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

/// Multiplies equation i of a x = b.
template <Number T>
KOBALT_INLINE void scale_equation(Matrix<T> a, Matrix<T> b, int i, const Real<T>& factor) {
  for (int j = 0; j < a.cols; ++j) a(i, j) = factor * a(i, j);
  for (int j = 0; j < b.cols; ++j) b(i, j) = factor * b(i, j);
}

/// Pivots this many bits apart may be noise, or the fruit of a search that scaling misled. Noise is
/// far smaller unless an earlier pivot was small too, so one of the two lies near the root of
/// epsilon or below.
template <Number T>
inline constexpr int suspect_bits = sizeof(Float<T>) == 4 ? 12 : 22;

/// The least and the largest exponent field of the pivots.
template <Number T>
struct PivotRange {
  using I = Index<T>;
  using F = Format<Float<T>>;
  I least{F::special};
  I most{0};

  KOBALT_INLINE void take(const I& field) {
    least = smaller(least, field);
    most = larger(most, field);
  }
  /// If so, all are finite and far from zero too.
  KOBALT_INLINE Mask<T> is_narrow() const {
    return most - least < I(suspect_bits<T>) && least > I(F::fraction_bits) && most < I(F::special);
  }
};

/// Of a's diagonal.
template <Worker W, Number T>
KOBALT_INLINE PivotRange<T> diagonal_range(const W& worker, Matrix<T> a) {
  if constexpr (Sequential<W>) {
    PivotRange<T> range;
    in_order(worker, a.rows, [&](int i) KOBALT_BODY { range.take(exponent_field(a(i, i))); });
    return range;
  } else {
    const auto largest = [&](const auto& field) KOBALT_BODY {
      return largest_field_of<T>(worker, Shape{a.rows, 1}, Entries::all, field);
    };
    const Index<T> special(Format<Float<T>>::special);
    return {special -
                largest([&](int i, int) KOBALT_BODY { return special - exponent_field(a(i, i)); }),
            largest([&](int i, int) KOBALT_BODY { return exponent_field(a(i, i)); })};
  }
}

/// A matrix whose diagonal is within this many bits of each row's largest entry is scaled about as
/// well as `equilibrate` would have it.
template <Number T>
inline constexpr int diagonal_slack = sizeof(Float<T>) == 4 ? 10 : 16;

/// Lifts to `level` each equation that has such a diagonal entry and room to move, and says whether
/// all did.
template <Worker W, KernelScalar T>
KOBALT_INLINE bool lift_ordinary_equations(const W& worker, Matrix<T> a, Matrix<T> b, int level) {
  using F = Format<Float<T>>;
  const auto is_left = [&](int i, bool moves) KOBALT_BODY {
    const int top = largest_field_in(a.row(i));
    const int rise = level - top;
    const bool ordinary = top > F::fraction_bits && rise <= F::bias &&
                          top - exponent_field(a(i, i)) <= diagonal_slack<T> &&
                          level < F::special - growth_headroom &&
                          largest_field_in(b.row(i)) + rise < F::special - solution_headroom<T>;
    if (ordinary && moves)
      scale_equation(a, b, i, power_of_two(F::bias + rise, std::type_identity<Real<T>>{}));
    return static_cast<int>(!ordinary);
  };
  // A team's threads each look at all rows, so those must have moved before.
  constexpr bool in_one_pass = Sequential<W> || requires { worker.largest_field(0); };
  if constexpr (!in_one_pass) worker.for_each(a.rows, [&](int i) { is_left(i, true); });
  worker.sync();
  const int left =
      largest_field_of<T>(worker, Shape{a.rows, 1}, Entries::all,
                          [&](int i, int) KOBALT_BODY { return is_left(i, in_one_pass); });
  worker.sync();
  return left == 0;
}

/// Whether each row has an entry within three bits of the exponent field `top`. Nearly always, the
/// first two that it tries decide.
template <Worker W, KernelScalar T>
KOBALT_INLINE bool rows_reach(const W& worker, Matrix<T> a, int top) {
  const auto falls_short = [&](int i, int) KOBALT_BODY {
    return static_cast<int>(larger(exponent_field(a(i, i)),
                                   exponent_field(a(i, i > 0 ? i - 1 : a.cols - 1))) < top - 3 &&
                            largest_field_in(a.row(i)) < top - 3);
  };
  return largest_field_of<T>(worker, Shape{a.rows, 1}, Entries::all, falls_short) == 0;
}

/// Brings ordinary equations to one level, unless they have one, and returns it. It is 0 for
/// others.
template <Worker W, KernelScalar T>
KOBALT_INLINE int level_ordinary_equations(const W& worker, Matrix<T> a, Matrix<T> b) {
  using F = Format<Float<T>>;
  const PivotRange<T> diagonal = diagonal_range(worker, a);
  const int top = largest_exponent(worker, a);
  const bool even = top - diagonal.least <= diagonal_slack<T> && top > F::bias * 3 / 4 &&
                    larger(top, largest_exponent(worker, b)) < F::special - solution_headroom<T> &&
                    rows_reach(worker, a, top);
  worker.sync();
  if (even) return top;
  // To lift only some equations, and by much, would mislead `equilibrate`.
  if (diagonal.most - diagonal.least >= F::bias / 8) return 0;
  const int level = larger(diagonal.most + diagonal_slack<T>, F::bias);
  return lift_ordinary_equations(worker, a, b, level) ? level : 0;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
