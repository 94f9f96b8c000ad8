// One implicit QR step on a real symmetric tridiagonal matrix.
// With Wilkinson's shift: Golub and Van Loan, Matrix Computations, 4th edition, section 8.3.
// LAPACK's counterpart is a sweep of steqr.
#pragma once

#include "kobalt/algorithm/implicit_qr.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The method of `implicit_qr` that finds eigenvalues. It has one side of vectors, the left.
struct TridiagonalSteps {
  static constexpr bool signed_values = true;

  template <RealNumber R, std::derived_from<RotationList<R>> List>
  KOBALT_INLINE static void step(const Diagonals<R>& t, const Window<R>& w, const List& rotations,
                                 const List& /*right*/) {
    using I = Index<R>;
    const R start_f = shifted_top(t, w);
    const R start_g = pick(t.e, w.lo);
    R d = t.d[w.first];
    R e = t.e[w.first];
    R above(0);  // e[i - 1]
    R bulge(0);
    for (int i = w.first; i < w.last; ++i) {
      R next_d = t.d[i + 1];
      const R next_e = t.e[smaller(i + 1, w.last - 1)];
      const Mask<R> starts = w.found && w.lo == I(i);
      R settled_e;
      const Rotation<R> rotation =
          givens(select(starts, start_f, above), select(starts, start_g, bulge), settled_e);
      if (i > w.first) t.e[i - 1] = select(starts, above, settled_e);
      above = e;
      rotation.apply(d, e);
      rotation.apply(above, next_d);
      rotation.apply(d, above);
      rotation.apply(e, next_d);
      t.d[i] = d;
      d = next_d;
      const Mask<R> goes_on = I(i + 1) < w.hi;
      bulge = select(goes_on, rotation.s * next_e, R(0));
      e = select(goes_on, rotation.c * next_e, next_e);
      rotations.set(i, rotation);
      if (i > w.first) rotations.meanwhile(i - 1);
    }
    rotations.meanwhile(w.last - 1);
    t.e[w.last - 1] = above;
    t.d[w.last] = d;
  }

 private:
  /// The window's first entry less Wilkinson's shift, which is never formed by itself.
  template <RealNumber R>
  KOBALT_INLINE static R shifted_top(const Diagonals<R>& t, const Window<R>& w) {
    const Index<R> before = larger(w.hi - Index<R>(1), Index<R>(0));
    const R corner = pick(t.d, w.hi);
    const R half_gap = R(0.5) * (pick(t.d, before) - corner);
    return pick(t.d, w.lo) - corner +
           wilkinson_pull(half_gap, select(w.found, abs2(pick(t.e, before)), R(1)));
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
