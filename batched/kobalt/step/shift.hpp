// Moving a matrix away from the ends of the range, and no further. Unlike `Scaling`, this keeps the
// small entries of a badly scaled matrix, on which the solution of a system may rest.
// LAPACK's gels does the like with lascl.
#pragma once

#include "kobalt/step/scaling.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// x times 2^exponent. Past twice the bias, the exponent counts as that.
template <Number T>
KOBALT_INLINE T times_power_of_two(T x, Index<T> exponent) {
  using I = Index<T>;
  constexpr int bias = Format<Float<T>>::bias;
  unrolled<2>([&](int) {
    const I step = larger(smaller(exponent, I(bias)), I(1 - bias));
    x = power_of_two(step + I(bias), std::type_identity<Real<T>>{}) * x;
    exponent = exponent - step;
  });
  return x;
}

template <Worker W, Number T>
KOBALT_INLINE void shift_entries(const W& worker, Matrix<T> a, const Index<T>& exponent) {
  if (!all(exponent == Index<T>(0)))
    for_each_entry(worker, a.shape(),
                   [&](int i, int j) { a(i, j) = times_power_of_two(T(a(i, j)), exponent); });
  worker.sync();
}

template <Number T>
struct Shift {
  Index<T> exponent;  ///< of the factor that was applied
  Mask<T> finite;
};

/// Bits of headroom above a matrix for the growth of its factors, and above a right-hand side for
/// the condition number too.
inline constexpr int growth_headroom = 24;
template <Number T>
inline constexpr int solution_headroom = growth_headroom + Format<Float<T>>::fraction_bits;

/// For a matrix that needs `bits` of headroom.
template <Worker W, Number T>
KOBALT_INLINE Shift<T> find_shift(const W& worker, Matrix<const T> a, int bits) {
  using I = Index<T>;
  using F = Format<Float<T>>;
  const I top = largest_exponent(worker, writable(a));
  return {larger(smaller(top, I(F::special - 1 - bits)), I(F::bias / 2)) - top,
          top < I(F::special)};
}

}  // namespace kobalt::impl::inline KOBALT_ABI
