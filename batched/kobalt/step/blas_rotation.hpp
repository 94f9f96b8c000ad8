// Plane rotations in the conventions of the BLAS's rotg and rotmg.
// Lawson, Hanson, Kincaid and Krogh, ACM Trans. Math. Softw. 5 (1979).
#pragma once

#include "kobalt/step/norm.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// (c, s; -conj s, c) takes (a, b) to (r, 0), and a becomes r. A real b becomes the one number from
/// which c and s can be recovered.
template <Scalar T>
KOBALT_INLINE void blas_rotation(T& a, T& b, Real<T>& c, T& s) {
  using R = Real<T>;
  const R size_a = modulus(a);
  const R size_b = modulus(b);
  const R size = modulus(Kokkos::complex<R>(size_a, size_b));
  if (size_b == 0) {
    c = 1;
    s = b = 0;
  } else if constexpr (ComplexNumber<T>) {
    const T phase = size_a == 0 ? T(1) : a / size_a;
    c = size_a / size;
    s = phase * (conjugate(b) / size);
    a = phase * size;
  } else {
    const R r = negate_if((size_a > size_b ? a : b) < 0, size);
    c = a / r;
    s = b / r;
    a = r;
    b = size_a > size_b ? s : (c == 0 ? 1 : 1 / c);
  }
}

/// H of a rotation without roots. The flag is -1 for a full H, 0 if its diagonal is 1, 1 if its
/// other entries are 1 and -1, and -2 for the identity.
template <std::floating_point R>
struct ModifiedRotation {
  int flag = -2;
  R h[2][2] = {{1, 0}, {0, 1}};

  /// Whether BLAS's `param` has this entry, at 1 + i + 2 j.
  KOBALT_INLINE bool stores(int i, int j) const { return flag == -1 || flag == (i == j ? 1 : 0); }

  template <class P>
  KOBALT_INLINE static ModifiedRotation from(Vector<P> param) {
    ModifiedRotation found{static_cast<int>(param[0])};
    for (int t = 0; found.flag != -2 && t < 4; ++t)
      found.h[t % 2][t / 2] = found.stores(t % 2, t / 2) ? param[1 + t] : (t == 1 ? -1 : 1);
    return found;
  }

  /// The one that takes (x sqrt(d1), y sqrt(d2)) to its first axis. It updates d1, d2 and x.
  KOBALT_INLINE static ModifiedRotation make(R& d1, R& d2, R& x, R y) {
    if (d1 >= 0 && d2 * y == 0) return {};
    const R weight_x = d1 * x;
    const R weight_y = d2 * y;
    const bool keeps_order = magnitude(weight_x * x) > magnitude(weight_y * y);
    ModifiedRotation made = keeps_order
                                ? ModifiedRotation{0, {{1, weight_y / weight_x}, {-y / x, 1}}}
                                : ModifiedRotation{1, {{weight_x / weight_y, 1}, {-1, x / y}}};
    const R growth = made.h[0][0] * made.h[1][1] - made.h[0][1] * made.h[1][0];
    if (d1 < 0 || (keeps_order ? growth <= 0 : d2 < 0)) {
      d1 = d2 = x = 0;
      return {-1, {}};
    }
    const R first = keeps_order ? d1 : d2;
    d2 = (keeps_order ? d2 : d1) / growth;
    d1 = first / growth;
    x = (keeps_order ? x : y) * growth;
    x *= made.rescale(0, d1);
    made.rescale(1, d2);
    return made;
  }

 private:
  /// Brings a weight between 2^-24 and 2^24, and returns the factor that its row of H took.
  KOBALT_INLINE R rescale(int row, R& d) {
    R factor = 1;
    for (int turn = 0; turn < 64 && d != 0 && exponent_field(d) != Format<R>::special; ++turn) {
      const bool small = magnitude(d) <= R(0x1p-24);
      if (!small && magnitude(d) < R(0x1p24)) break;
      flag = -1;
      d *= small ? R(0x1p24) : R(0x1p-24);
      factor *= small ? R(0x1p-12) : R(0x1p12);
    }
    for (R& entry : h[row]) entry *= factor;
    return factor;
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
