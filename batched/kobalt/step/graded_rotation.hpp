// Jacobi's rotation for two vectors that each keep a weight apart, so that their lengths may
// differ by any factor. Drmač, SIAM J. Sci. Comput. 18 (1997).
// LAPACK's counterpart is the rotation within gesvj.
#pragma once

#include "kobalt/step/rotation.hpp"
#include "kobalt/step/stopping.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Number T>
struct GradedThresholds {
  Float<T> settled2;  ///< as in `ColumnPair::step`
  Float<T> ignored2;  ///< the squared cosine up to which a pair of one weight is not rotated
  /// The squared angle up to which it is rotated all the same. The rounding of such rotations can
  /// keep a cluster from settling, so late sweeps make none.
  Float<T> harmless2;

  /// For that sweep over n vectors of n entries.
  KOBALT_INLINE GradedThresholds(const Stopping& stopping, int n, int sweep)
      : settled2(stopping.tolerance<T>(least(n)) / least(n)),
        ignored2(abs2(larger(settled2, square_root(least(n)) * epsilon<T>))),
        harmless2(sweep < 9 ? epsilon<T> / 2 : 0) {}

 private:
  KOBALT_INLINE static Float<T> least(int n) { return 2 + static_cast<Float<T>>(n) / 4; }
};

template <Number T>
struct GradedRotation {
  Rotation<T> plain;  ///< of the vectors that are meant, if they have no signs
  T to_x;             ///< the multiple of the stored y that x gains,
  T to_y;             ///< and that of x for y
  Mask<T> needed;
  Mask<T> unsettled;

  KOBALT_INLINE void apply(T& x, T& y) const {
    const T old_x = x;
    const T old_y = y;
    x = mul_add(to_x, old_y, plain.c * old_x);
    y = mul_add(to_y, old_x, plain.c * old_y);
  }
};

/// The weights of x and y, of which the larger is about 1. One below epsilon might as well be that.
template <RealNumber R>
struct PairWeights {
  R x2;       ///< the square of x's,
  R y2;       ///< and of y's, negated if the two have opposite signs
  R product;  ///< of the two, where they have no signs
};

/// The rotation that makes x and y orthogonal, which is hyperbolic for opposite signs. `pair` is of
/// the stored vectors, and takes their new lengths.
template <bool HasSigns, Number T>
KOBALT_INLINE GradedRotation<T> rotate_graded(ColumnPair<T>& pair,
                                              const PairWeights<Real<T>>& weights,
                                              const Mask<T>& active,
                                              const GradedThresholds<T>& thresholds) {
  using R = Real<T>;
  const R& p2 = weights.x2;
  const R& q2 = weights.y2;
  const R ratio2 = magnitude(R(p2 * q2));
  const R lengths2 = pair.xx * pair.yy;
  const R overlap2 = abs2(pair.xy);
  const R gap = p2 * pair.xx - q2 * pair.yy;
  // The small entries of the vectors need a cosine as small as the ratio of the weights. A smaller
  // one may be all that couples two sides of a penalty, so it is taken out too where its angle is
  // too small to disturb the other pairs.
  const Mask<T> needed = active && overlap2 > R(safe_square<T>) &&
                         (overlap2 > R(thresholds.ignored2) * ratio2 * lengths2 ||
                          ratio2 * overlap2 < R(thresholds.harmless2) * abs2(gap));
  const R coupling2 = R(4) * (p2 * q2) * overlap2;
  // Vectors that are nearly parallel would take a hyperbolic rotation of any size. The margin
  // bounds it, and keeps the roots' arguments normal.
  R margin = select(needed, R(0), R(1));
  if constexpr (HasSigns) margin = mul_add(R(-0x1p-12), smaller(coupling2, R(0)), margin);
  const R radius = roots<true>(R(magnitude(mul_add(gap, gap, coupling2)) + margin)).root;
  const R run = magnitude(gap) + radius;
  const R unit = roots<true>(mul_add(run, run, coupling2)).inverse;
  const Mask<T> y_larger = gap < R(0);
  const R rough_c = select(needed, run * unit, R(1));
  const T rough_sine = unit * T(select(needed, negate_if(y_larger, R(2)), R(0)) * pair.xy);
  // A rotation that stretched the vectors by even an ulp would outdate their lengths, and a cluster
  // would then never settle. One step of Newton's iteration takes that out.
  const R shrink =
      R(-0.5) * mul_add(R(p2 * q2), abs2(rough_sine), mul_add(rough_c, rough_c, R(-1)));
  const T sine = mul_add(shrink, rough_sine, rough_sine);
  const Rotation<T> plain{mul_add(shrink, rough_c, rough_c), weights.product * sine};
  const R moved = abs2(sine) * negate_if(y_larger, radius);
  pair.xx = larger(mul_add(q2, moved, pair.xx), R(epsilon<T>) * pair.xx);
  pair.yy = larger(mul_add(-p2, moved, pair.yy), R(epsilon<T>) * pair.yy);
  const R settled2(thresholds.settled2);
  return {plain, q2 * conjugate(sine), -(p2 * sine), needed,
          needed && (overlap2 > settled2 * lengths2 || ratio2 * abs2(sine) > settled2)};
}

}  // namespace kobalt::impl::inline KOBALT_ABI
