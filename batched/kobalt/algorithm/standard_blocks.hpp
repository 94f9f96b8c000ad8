// The 2 x 2 blocks of a real Schur form. Each becomes triangular if its eigenvalues are real, and
// otherwise (a b; c a) with b c < 0 and b the larger.
// Bai and Demmel, Linear Algebra Appl. 186 (1993).
// LAPACK's counterpart is lanv2.
#pragma once

#include "kobalt/step/rotation.hpp"
#include "kobalt/worker/loops.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <RealNumber R>
struct TwoByTwo {
  R a, b, c, d;

  KOBALT_INLINE R half_gap() const { return R(0.5) * (a - d); }
  KOBALT_INLINE R discriminant() const { return mul_add(half_gap(), half_gap(), b * c); }

  /// The similarity that turns the direction (x, y) into the first axis, where it is `needed`.
  /// `total` is the product of all such rotations.
  KOBALT_INLINE void turn(const Mask<R>& needed, const R& x, const R& y, Rotation<R>& total) {
    const R size = larger(magnitude(x) + magnitude(y), R(std::numeric_limits<Float<R>>::min()));
    R length;
    const Rotation<R> rotation = givens(x / size, select(needed, y / size, R(0)), length);
    rotation.apply(a, c);
    rotation.apply(b, d);
    rotation.apply(a, b);
    rotation.apply(c, d);
    Rotation<R>{rotation.c, -rotation.s}.apply(total.c, total.s);
  }

  /// Returns the rotation that it took. A pair whose b is no larger than `noise` counts as real.
  KOBALT_INLINE Rotation<R> standardise(const Mask<R>& wanted, const R& noise) {
    Rotation<R> total{R(1), R(0)};
    const Mask<R> levels = wanted && discriminant() < R(0);
    // Half the angle at which the symmetric part has no gap, and the sign of the skew part.
    const R gap = negate_if(b > c, half_gap());
    const R mean = negate_if(!(b > c), R(0.5) * (b + c));
    const R along = square_root(mul_add(gap, gap, mean * mean)) + magnitude(mean);
    turn(levels, select(mean < R(0), gap, along), select(mean < R(0), along, gap), total);
    a = select(levels, R(0.5) * (a + d), a);
    d = select(levels, a, d);

    // Rounding may have made real what seemed a pair.
    const Mask<R> splits = wanted && !(discriminant() < R(0));
    const R root = square_root(larger(discriminant(), R(0)));
    const R run = half_gap() + negate_if(half_gap() < R(0), root);
    // The values come from a formula, since rotating would round a small one against a large one.
    const R pull = b * c / select(run == R(0), R(1), run);
    const R first = a + pull;
    const R second = d - pull;
    turn(splits, run, c, total);
    a = select(splits, first, a);
    d = select(splits, second, d);
    c = select(splits || (levels && !(magnitude(b) > noise)), R(0), c);
    return total;
  }
};

/// For the blocks from row `first` on. Without `whole`, nothing outside them changes.
template <Worker W, RealNumber R>
KOBALT_INLINE void standardise_blocks(const W& worker, Matrix<R> t, Matrix<R> q, bool whole,
                                      const Index<R>& first, const R& noise) {
  for (int k = 0; k + 1 < t.rows; ++k) {
    const Mask<R> wanted = !(Index<R>(k) < first) && magnitude(t(k + 1, k)) > R(0);
    if (!any_at_work(worker, wanted)) continue;
    TwoByTwo<R> block{t(k, k), t(k, k + 1), t(k + 1, k), t(k + 1, k + 1)};
    const Rotation<R> rotation = block.standardise(wanted, noise);
    worker.sync();
    // Even the identity would change the sign of a zero, for a matrix that only shares barriers.
    worker.for_each(whole && any(wanted) ? t.rows : 0, [&](int i) KOBALT_BODY {
      if (i < k) rotation.apply(t(i, k), t(i, k + 1));
      if (i > k + 1) rotation.apply(t(k, i), t(k + 1, i));
      if (!q.empty()) rotation.apply(q(i, k), q(i, k + 1));
    });
    worker.once([&]() KOBALT_BODY {
      if (!any(wanted)) return;
      t(k, k) = block.a;
      t(k, k + 1) = block.b;
      t(k + 1, k) = block.c;
      t(k + 1, k + 1) = block.d;
    });
    worker.sync();
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
