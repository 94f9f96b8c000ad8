// A shift for a QR iteration that has stalled. Far from normal, a block's corner says little about
// its eigenvalues, and the usual shifts wander. So the secant method seeks a root of the whole
// block's determinant, which Hyman's recurrence evaluates, and no diagonal scaling changes. Higham,
// Accuracy and Stability of Numerical Algorithms, 2nd edition, section 14.6.1.
// LAPACK's lahqr takes a fixed exceptional shift instead.
#pragma once

#include "kobalt/algorithm/francis_step.hpp"
#include "kobalt/step/shift.hpp"
#include "kobalt/step/split_matrix.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// A constant multiple of the block's det(H - z I), as a fraction times 2^`exponent`. The column x
/// is workspace.
template <Number T>
KOBALT_INLINE ComplexOf<BuiltIn<T>> hyman_determinant(Matrix<T> h, const Unreduced<T>& block,
                                                      const ComplexOf<BuiltIn<T>>& z,
                                                      const SplitMatrix<T>& x, Index<T>& exponent) {
  using C = ComplexOf<BuiltIn<T>>;
  using P = BuiltIn<T>;
  using I = Index<T>;
  const int last = highest(block.hi);
  for (int i = 0; i <= last; ++i) x.set(i, 0, select(block.hi == I(i), C(1), C(0)));
  C determinant(0);
  exponent = I(0);
  for (int i = last; i >= 0; --i) {
    C sum = -product(z, x.get(i, 0));
    for (int j = i; j <= last; ++j) sum = mul_add(built_in<T>(h(i, j)), x.get(j, 0), sum);
    determinant = select(block.lo == I(i), sum, determinant);
    if (i == 0) break;
    const Mask<T> inside = block.lo < I(i) && !(block.hi < I(i));
    const C next = Divisor<C>(C(select(inside, P(-built_in<T>(h(i, i - 1))), P(1))))(sum);
    x.set(i - 1, 0, select(inside, next, x.get(i - 1, 0)));
    const Scaling<P> scaling(select(inside && pivot_size(next) > Real<P>(1), exponent_field(next),
                                    I(Format<Float<T>>::bias)));
    for (int j = i - 1; j <= last; ++j) x.set(j, 0, scaling.down() * x.get(j, 0));
    exponent = exponent + scaling.exponent();
  }
  return determinant;
}

/// Near an eigenvalue of the block, sought from the `usual` shift and one `other`. No step leaves
/// the disc of that `radius`.
template <Number T>
KOBALT_RARE Shifts<T> root_shifts(Matrix<T> h, const Unreduced<T>& block, const Shifts<T>& usual,
                                  const Shifts<T>& other, const Real<T>& radius, SplitMatrix<T> x) {
  using R = Real<BuiltIn<T>>;
  using C = ComplexOf<BuiltIn<T>>;
  constexpr int most_steps = 40;
  const auto point = [](const Shifts<T>& s) KOBALT_BODY {
    return C(built_in(s.centre)) + C(R(0), square_root(built_in(s.height2)));
  };
  C z = point(other);
  C next = point(usual);
  C value(0);
  Index<T> exponent(0);
  Mask<T> open(true);
  for (int step = 0; step < most_steps && any(open); ++step) {
    const C old_value = value;
    const Index<T> old_exponent = exponent;
    const C at = step == 0 ? z : next;
    value = hyman_determinant(h, block, at, x, exponent);
    if (step == 0) continue;
    const C fall = times_power_of_two(old_value, old_exponent - exponent) - value;
    const C move = product(Divisor<C>(one_for_zero(fall))(value), at - z);
    open = open && !is_zero(fall) && pivot_size(at + move) < built_in(radius);
    z = at;
    next = select(open, at + move, at);
    open = open && pivot_size(move) > R(4 * epsilon<T>) * pivot_size(at);
  }
  if constexpr (RealNumber<T>) {
    return {T(re(next)), T(abs2(im(next)))};
  } else {
    return {next, R(0)};
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
