// One implicit QR step on a real upper bidiagonal matrix.
// The Golub-Kahan step: Golub and Van Loan, Matrix Computations, 4th edition, section 8.6.
// LAPACK's counterpart is a sweep of bdsqr.
#pragma once

#include "kobalt/algorithm/implicit_qr.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The direction (f, g) of a step's first rotation. Wilkinson's shift is only ever formed as a
/// difference from the window's top, out of sums and differences, or it would be noise in a
/// cluster. With a zero on the diagonal there is no shift, and the step chases it to the corner.
template <RealNumber R>
KOBALT_INLINE void first_direction(const Diagonals<R>& b, const Window<R>& w, R& f, R& g) {
  using I = Index<R>;
  const I before = larger(w.hi - I(1), I(0));
  const R top_d = pick(b.d, w.lo);
  const R top_e = pick(b.e, w.lo);
  const R upper_d = pick(b.d, before);
  const R corner_e = pick(b.e, before);
  const R corner_d = pick(b.d, w.hi);
  const R half_gap = R(0.5) * mul_add(upper_d - corner_d, upper_d + corner_d, corner_e * corner_e);
  const R coupling2 = select(w.singular, R(1), abs2(corner_e * corner_d));
  const R pull = wilkinson_pull(half_gap, coupling2);
  f = select(w.singular, top_d, mul_add(top_d - corner_d, top_d + corner_d, pull));
  g = select(w.singular, top_e, top_d * top_e);
}

template <RealNumber R, std::derived_from<RotationList<R>> List>
KOBALT_INLINE void chase_bulge(const Diagonals<R>& b, const Window<R>& w, const List& left,
                               const List& right) {
  using I = Index<R>;
  constexpr bool packed = Packed<R>;
  R start_f;
  R start_g;
  first_direction(b, w, start_f, start_g);
  R d = b.d[w.first];
  R e = b.e[w.first];
  R above = packed ? R(0) : start_f;  // e[i - 1]
  R bulge = packed ? R(0) : start_g;
  for (int i = w.first; i < w.last; ++i) {
    const R next_d = b.d[i + 1];
    const R next_e = b.e[smaller(i + 1, w.last - 1)];
    const Mask<R> starts = Mask<R>(packed) && w.found && w.lo == I(i);
    R settled_e;
    const Rotation<R> of_columns =
        givens(select(starts, start_f, above), select(starts, start_g, bulge), settled_e);
    if (i > w.first) b.e[i - 1] = select(starts, above, settled_e);
    of_columns.apply(d, e);
    right.set(i, of_columns);
    if (i > w.first) left.meanwhile(i - 1);
    const Rotation<R> of_rows = givens(d, of_columns.s * next_d, b.d[i]);
    above = e;
    d = of_columns.c * next_d;
    of_rows.apply(above, d);
    const Mask<R> goes_on = Mask<R>(!packed) || I(i + 1) < w.hi;
    bulge = select(goes_on, of_rows.s * next_e, R(0));
    e = select(goes_on, of_rows.c * next_e, next_e);
    left.set(i, of_rows);
    right.meanwhile(i);
  }
  left.meanwhile(w.last - 1);
  b.e[w.last - 1] = above;
  b.d[w.last] = d;
}

/// The method of `implicit_qr` that finds singular values.
struct BidiagonalSteps {
  static constexpr bool signed_values = false;

  template <RealNumber R, std::derived_from<RotationList<R>> List>
  KOBALT_INLINE static void step(const Diagonals<R>& b, const Window<R>& w, const List& left,
                                 const List& right) {
    chase_bulge(b, w, left, right);
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
