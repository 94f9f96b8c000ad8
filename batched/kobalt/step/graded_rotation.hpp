// Jacobi's rotation for two vectors that each keep their exponent apart, so that their lengths may
// differ by any factor. Drmač, SIAM J. Sci. Comput. 18 (1997).
#pragma once

#include "kobalt/step/rotation.hpp"
#include "kobalt/step/stopping.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Number T>
struct GradedThresholds {
  Float<T> settled2;  ///< as in `ColumnPair::step`
  Float<T> ignored2;  ///< the squared cosine up to which a pair of one length is not rotated

  /// For n vectors of n entries.
  KOBALT_INLINE GradedThresholds(const Stopping& stopping, int n)
      : settled2(stopping.tolerance<T>(least(n)) / least(n)),
        ignored2(abs2(larger(settled2, square_root(least(n)) * epsilon<T>))) {}

 private:
  KOBALT_INLINE static Float<T> least(int n) { return 2 + static_cast<Float<T>>(n) / 4; }
};

template <Number T>
struct GradedRotation {
  using R = Real<T>;
  Rotation<T> plain;  ///< of the vectors that are meant
  T to_x;             ///< the multiple of the stored y that x gains,
  T to_y;             ///< and that of x for y
  Mask<T> needed;
  Mask<T> unsettled;

  /// `pair` is of the stored vectors, and x's exponent is `lead` above y's.
  KOBALT_INLINE GradedRotation(const ColumnPair<T>& pair, const Index<T>& lead,
                               const Mask<T>& active, const GradedThresholds<T>& thresholds) {
    using I = Index<T>;
    using F = Format<Float<T>>;
    // A ratio below epsilon might as well be that.
    const auto share = [](const I& exponent) KOBALT_BODY {
      return power_of_two(I(F::bias) + larger(smaller(exponent, I(0)), I(-F::fraction_bits - 5)),
                          std::type_identity<R>{});
    };
    const R p = share(lead);
    const R q = share(-lead);
    const R lengths2 = pair.xx * pair.yy;
    const R overlap2 = abs2(pair.xy);
    // The small entries of the vectors need a cosine as small as the ratio of the lengths.
    const R ignored2 = R(thresholds.ignored2) * abs2(p * q);
    needed = active && overlap2 > mul_add(ignored2, lengths2, R(safe_square<T>));
    const R gap = p * p * pair.xx - q * q * pair.yy;
    const R coupling2 = select(needed, abs2(R(2) * p * q) * overlap2, R(1));
    const R run = magnitude(gap) + roots(mul_add(gap, gap, coupling2)).root;
    const R unit = roots(mul_add(run, run, coupling2)).inverse;
    const T sine = select(needed, negate_if(gap < R(0), unit + unit), R(0)) * pair.xy;
    plain = {select(needed, run * unit, R(1)), (p * q) * sine};
    to_x = (q * q) * conjugate(sine);
    to_y = -((p * p) * sine);
    const R settled2(thresholds.settled2);
    unsettled = needed && (overlap2 > settled2 * lengths2 || abs2(plain.s) > settled2);
  }

  KOBALT_INLINE void apply(T& x, T& y) const {
    const T old_x = x;
    const T old_y = y;
    x = mul_add(to_x, old_y, plain.c * old_x);
    y = mul_add(to_y, old_x, plain.c * old_y);
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
