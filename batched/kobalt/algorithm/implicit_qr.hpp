// The implicit QR iteration on two real diagonals: of a bidiagonal or a symmetric tridiagonal
// matrix.
//
// One thread chases the bulge and records its rotations; then everyone applies them, a row of U or
// V each. In a pack, every matrix has its own window, and a step runs over the union of them.
// Golub and Van Loan, Matrix Computations, 4th edition, sections 8.3 and 8.6.
// LAPACK's counterparts are bdsqr and steqr.
#pragma once

#include "kobalt/step/rotation_sequence.hpp"
#include "kobalt/step/stopping.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <RealNumber R>
struct Diagonals {
  Vector<R> d;  ///< the diagonal
  Vector<R> e;  ///< the superdiagonal
};

/// Entries that count as zero: those of e up to one size, and those of d below another.
template <RealNumber R>
struct Negligible {
  R e;
  R d;

  /// `stopping.absolute` is in scaled units.
  KOBALT_INLINE static Negligible in(const Diagonals<R>& b, const Stopping& stopping) {
    R norm(0);
    for (int i = 0; i < b.d.size; ++i) norm = larger(norm, magnitude(b.d[i]));
    for (int i = 0; i + 1 < b.d.size; ++i) norm = larger(norm, magnitude(b.e[i]));
    // Each step leaves rounding errors of about epsilon in e, so a cluster never gets below that.
    return {negligible_size<R>(stopping, 3, norm),
            R(epsilon<R> / 4) * larger(norm, R(Scaling<R>::least_norm))};
  }
  KOBALT_INLINE Mask<R> couples(const Diagonals<R>& b, int i) const {
    return magnitude(b.e[i]) > e;
  }
};

/// The last unreduced block: rows lo to hi, or none if hi is 0.
template <RealNumber R>
struct Window {
  Index<R> lo;
  Index<R> hi;
  Mask<R> found;
  Mask<R> singular;  ///< its diagonal has a zero
  int first;         ///< no matrix of the pack has a window that starts before this,
  int last;          ///< nor one that ends after this
};

/// Searches the rows up to `last`. It only reads, since no step touches a negligible entry.
template <Worker W, RealNumber R, std::derived_from<Negligible<R>> Small>
KOBALT_INLINE Window<R> find_window(const W& worker, const Diagonals<R>& b, int last,
                                    const Small& negligible) {
  using I = Index<R>;
  const auto past_the_last = [&](int n, const auto& holds) {
    return worker.inner().template largest<I>(
        n, [&](int i, I& most) { most = larger(most, select(holds(i), I(i + 1), I(0))); });
  };
  const auto coupled = [&](int i) { return negligible.couples(b, i); };
  const I hi = past_the_last(last, coupled);
  last = highest(hi);
  const I lo = past_the_last(last, [&](int i) { return I(i) < hi && !coupled(i); });
  const I zero = past_the_last(
      last + 1, [&](int i) { return !(hi < I(i)) && magnitude(b.d[i]) < negligible.d; });
  const Mask<R> found = hi > I(0);
  return {lo, hi, found, zero > lo || !found, -highest(-select(found, lo, I(last))), last};
}

/// How far Wilkinson's shift lies below the corner of a symmetric 2 x 2, whose other diagonal entry
/// is 2 `half_gap` above that.
template <RealNumber R>
KOBALT_INLINE R wilkinson_pull(const R& half_gap, const R& coupling2) {
  const R radius = roots(mul_add(half_gap, half_gap, coupling2)).root;
  return coupling2 / (half_gap + negate_if(half_gap < R(0), radius));
}

/// Calls `take(window)` for steps `step` to `max_steps` - 1, until e is zero or it returns false.
template <Number T, Worker W, std::derived_from<Negligible<Real<T>>> Small, class Take>
KOBALT_INLINE Result<T> for_each_window(const W& worker, const Diagonals<Real<T>>& b,
                                        const Small& negligible, std::int64_t step,
                                        std::int64_t max_steps, const Take& take) {
  const int k = b.d.size;
  int last = k - 1;
  int sweep = step == 0 ? 0 : static_cast<int>((step - 1) / k) + 1;
  Index<T> sweeps(sweep);
  for (;; ++step) {
    const Window<Real<T>> window = find_window(worker, b, last, negligible);
    worker.sync();
    if (window.last == 0 || step == max_steps || !take(window))
      return {sweeps, !window.found, Mask<T>(true)};
    if (step == static_cast<std::int64_t>(sweep) * k) ++sweep;
    sweeps = select(window.found, Index<T>(sweep), sweeps);
    last = window.last;
  }
}

/// Drives e to zero by `Method::step`. `steps` have been taken before.
template <class Method, Worker W, Number T, std::derived_from<Negligible<Real<T>>> Small>
KOBALT_INLINE Result<T> implicit_qr(const W& worker, const Diagonals<Real<T>>& b,
                                    const VectorSide<T>& left, const VectorSide<T>& right,
                                    const Small& negligible, std::int64_t steps,
                                    std::int64_t max_steps) {
  Rotator<W, T> rotator{worker, left, right};
  const Result<T> outcome = for_each_window<T>(
      worker, b, negligible, steps, max_steps, [&](const Window<Real<T>>& window) KOBALT_BODY {
        rotator.take(window.first, window.last,
                     [&](const auto& to_left, const auto& to_right)
                         KOBALT_BODY { Method::step(b, window, to_left, to_right); });
        return true;
      });
  rotator.flush();
  return outcome;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
