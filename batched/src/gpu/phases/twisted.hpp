// An eigenvector of a real symmetric tridiagonal matrix, from a twisted factorisation at its value.
// Fernando, SIAM J. Matrix Anal. Appl. 18 (1997); Parlett and Dhillon, Linear Algebra Appl. 267
// (1997). LAPACK's counterpart is lar1v.
#pragma once

#include "kobalt/core/matrix.hpp"
#include "src/gpu/phases/sturm.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// The vector of one value of a `SturmSequence`. With `Paired`, the even entries go to the lower
/// half of z and the odd ones to the upper: they are a right and a left singular vector.
template <bool Paired>
struct TwistedVector {
  static constexpr int at_once = 8;
  SturmSequence t;
  Vector<double> z;
  Vector<double> spare;

  /// Says whether its residual is within `tolerance` times its length, in each half if it has two.
  KOBALT_INLINE bool find(double value, double tolerance) const {
    double pivot = t.d(t.order() - 1) - value;
    for (int i = t.order() - 1; i > 0; --i) {  // The factorisation from below.
      const double ratio = at(z, i) = t.e(i) * reciprocal(pivot);
      pivot = mul_add(-t.e(i), ratio, t.d(i - 1) - value);
    }
    // That from above. The twist is where the two leave the least residual between them.
    int twist = 0;
    double residual = magnitude(pivot);
    pivot = t.d(0) - value;
    in_turn(false, z, 1, [&](int i, double from_below) {
      const double rest = magnitude(mul_add(-t.e(i), from_below, pivot));
      twist = rest < residual ? i - 1 : twist;
      residual = smaller(residual, rest);
      const double ratio = at(spare, i - 1) = t.e(i) * reciprocal(pivot);
      pivot = mul_add(-t.e(i), ratio, t.d(i) - value);
    });
    twist = magnitude(pivot) < residual ? t.order() - 1 : twist;
    residual = smaller(residual, magnitude(pivot));

    double length2 = 1;
    double odd2 = twist % 2;
    for (int pass = 0; pass < 2; ++pass) {
      const bool upwards = pass == 1;
      double entry = 1;
      in_turn(upwards, upwards ? spare : z, 1 - pass, [&](int i, double ratio) {
        if (upwards ? i >= twist : i <= twist) return;
        at(z, i) = entry *= -ratio;
        length2 = mul_add(entry, entry, length2);
        odd2 += i % 2 == 1 ? entry * entry : 0;
      });
    }
    at(z, twist) = 1;
    return abs2(residual) <= abs2(tolerance) * length2 &&
           (!Paired || magnitude(2 * odd2 - length2) < length2 / 2);
  }

 private:
  KOBALT_INLINE double& at(Vector<double> x, int i) const {
    return x[Paired ? i / 2 + (i % 2 == 0 ? t.order() / 2 : 0) : i];
  }
  KOBALT_INLINE static double reciprocal(double pivot) {
    return 1 / (magnitude(pivot) < 0x1p-240 ? 0x1p-240 : pivot);
  }
  /// f(i, entry i of x) for all but one i, from `first` on, in order or `backwards`. Several loads
  /// are in flight at once.
  template <class F>
  KOBALT_INLINE void in_turn(bool backwards, Vector<double> x, int first, const F& f) const {
    const int count = t.order() - 1;
    const auto place = [&](int step) { return first + (backwards ? count - 1 - step : step); };
    KOBALT_NO_UNROLL
    for (int done = 0; done < count; done += at_once) {
      double loaded[at_once];
      unrolled<at_once>([&](int u) { loaded[u] = at(x, place(smaller(done + u, count - 1))); });
      in_order<at_once>(count - done, [&](int u) { f(place(done + u), loaded[u]); });
    }
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
