// Quick tests of the pivots of an LU, which nearly every regular matrix passes, and no singular
// one.
// LAPACK has no counterpart.
#pragma once

#include "kobalt/step/grading.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// A pivot this many bits below an entry above it may be noise, or the fruit of a search that
/// scaling misled. Noise is far smaller unless an earlier pivot was small too, so one of the two
/// lies near the root of epsilon or below.
template <Number T>
inline constexpr int suspect_bits = sizeof(Float<T>) == 4 ? 12 : 22;

/// Whether all pivots are finite, and far from underflow.
template <Number T>
KOBALT_INLINE Mask<T> is_in_range(const FieldRange<T>& pivots) {
  using F = Format<Float<T>>;
  return pivots.least > Index<T>(F::fraction_bits) && pivots.most < Index<T>(F::special);
}

/// If so, no pivot is suspect, and the entries above them need no look.
template <Number T>
KOBALT_INLINE Mask<T> is_narrow(const FieldRange<T>& pivots) {
  return pivots.most - pivots.least < Index<T>(suspect_bits<T>);
}

template <Worker W, Number T>
KOBALT_INLINE FieldRange<T> diagonal_range(const W& worker, Matrix<T> a) {
  return field_range<T>(worker, a.rows, [&](int i) KOBALT_BODY { return exponent_field(a(i, i)); });
}

/// The bits by which pivot k lies below the largest entry of its column of U.
template <Number T>
KOBALT_INLINE Index<T> pivot_depth(Matrix<T> lu, int k) {
  return larger(largest_field_in(lu.col(k).first(k)) - exponent_field(lu(k, k)), Index<T>(0));
}

/// No scaling of the columns changes the answer. `pivots` is their range.
template <Worker W, Number T>
KOBALT_INLINE Mask<T> has_suspect_pivot(const W& worker, Matrix<T> lu,
                                        const FieldRange<T>& pivots) {
  if (KOBALT_LIKELY(!any_at_work(worker, !is_narrow(pivots)))) return Mask<T>(false);
  const FieldRange<T> depths =
      field_range<T>(worker, lu.rows, [&](int k) KOBALT_BODY { return pivot_depth(lu, k); });
  return !is_narrow(pivots) && !(depths.most < Index<T>(suspect_bits<T>));
}

}  // namespace kobalt::impl::inline KOBALT_ABI
