// Plane rotations: Givens' for bidiagonal QR, and Jacobi's for a pair of columns.
// LAPACK's counterparts are lartg and laev2.
#pragma once

#include "kobalt/core/bits.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Takes (x, y) to (c x + conj(s) y, c y - s x).
template <Number S>
struct Rotation {
  Real<S> c;
  S s;

  template <Number T>
  KOBALT_INLINE void apply(T& x, T& y) const {
    const T old_x = x;
    const T old_y = y;
    x = mul_add(conjugate(s), old_y, c * old_x);
    y = mul_add(-s, old_x, c * old_y);
  }
};

/// The rotation that takes (f, g) to (r, 0). With g = 0 it is exactly the identity, which lets the
/// idle lanes of a pack pass through a step unchanged.
template <RealNumber R>
KOBALT_INLINE Rotation<R> givens(const R& f, const R& g, R& r) {
  // The addend keeps the root's argument normal, and is lost in any sum that counts.
  const R norm2 = mul_add(f, f, mul_add(g, g, R(safe_square<R> * epsilon<R>)));
  const Mask<R> needed = magnitude(g) > R(0) && norm2 > R(4 * safe_square<R>);
  const Roots<R> norm = roots<true>(norm2);
  const Rotation<R> rotation{select(needed, f * norm.inverse, R(1)),
                             select(needed, g * norm.inverse, R(0))};
  r = select(needed, norm.root, f);
  return rotation;
}

/// Two columns x and y, as Jacobi's method sees them.
template <Number T>
struct ColumnPair {
  using R = Real<T>;
  R xx;  ///< |x|^2
  R yy;  ///< |y|^2
  T xy;  ///< x^H y

  /// The smaller of the two rotations that make the columns orthogonal, or the identity where none
  /// is `needed`. Updates xx and yy, which may then come out slightly negative.
  KOBALT_INLINE Rotation<T> orthogonalise(const Mask<T>& needed) {
    const R gap = xx - yy;
    const T twice = xy + xy;
    const R coupling2 = select(needed, abs2(twice), R(1));
    const R radius = roots(mul_add(gap, gap, coupling2)).root;
    const R run = magnitude(gap) + radius;
    const R unit = roots(mul_add(run, run, coupling2)).inverse;
    const Mask<T> y_larger = gap < R(0);
    const Rotation<T> rotation{select(needed, run * unit, R(1)),
                               select(needed, negate_if(y_larger, unit), R(0)) * twice};
    const R moved = abs2(rotation.s) * negate_if(y_larger, radius);
    xx = xx + moved;
    yy = yy - moved;
    return rotation;
  }

  /// Rotates if `needed`, and notes in `unsettled` whether that calls for another sweep. A sweep
  /// whose squared cosines and sines were all below `settled2` leaves only their products behind,
  /// so no further sweep has to confirm it.
  KOBALT_INLINE Rotation<T> step(const Mask<T>& needed, const R& settled2, Mask<T>& unsettled) {
    const Mask<T> oblique = abs2(xy) > settled2 * xx * yy;
    const Rotation<T> rotation = orthogonalise(needed);
    unsettled = unsettled || (needed && (oblique || abs2(rotation.s) > settled2));
    return rotation;
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
