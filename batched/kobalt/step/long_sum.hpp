// Sums down long columns, whose error grows like the logarithm of their length and not like that
// length. Higham, Accuracy and Stability of Numerical Algorithms, 2nd edition, section 4.2.
#pragma once

#include "kobalt/worker/loops.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The most terms that one lane adds one after the other.
inline constexpr int longest_plain_sum = 256;

/// The sum of `stretch(i, length)` over the stretches that cover first <= i < last, as a tree with
/// 32 branches at each level. `lanes` share each stretch.
template <class S, class Stretch>
KOBALT_INLINE S sum_in_blocks(int first, int last, int lanes, const S& zero,
                              const Stretch& stretch) {
  constexpr int branches = 32;
  S low = zero;
  S middle = zero;
  S high = zero;
  KOBALT_NO_UNROLL
  for (int blocks = 1; first < last; ++blocks) {
    const int length = smaller(branches * lanes, last - first);
    low = low + stretch(first, length);
    first += length;
    if (blocks % branches != 0) continue;
    middle = middle + low;
    low = zero;
    if (blocks % (branches * branches) != 0) continue;
    high = high + middle;
    middle = zero;
  }
  return high + (middle + low);
}

/// `add(i, total)` for first <= i < last, by one thread.
template <int Bound = 0, class S, class Add>
KOBALT_INLINE void add_terms(int first, int last, S& total, const S& zero, const Add& add) {
  if (Bound > 0 || last - first <= longest_plain_sum) {
    for (int i = first; i < last; ++i) add(i, total);
  } else {
    total = total + sum_in_blocks(first, last, 1, zero, [&](int start, int length) KOBALT_BODY {
              S part = zero;
              for (int i = start; i < start + length; ++i) add(i, part);
              return part;
            });
  }
}

/// `inner.sum<T>(n, add)`.
template <Number T, int Bound = 0, class Inner, class Add>
KOBALT_INLINE T long_sum(const Inner& inner, int n, const Add& add) {
  int lanes = 1;
  if constexpr (requires { inner.lanes(); }) lanes = inner.lanes();
  if (Bound > 0 || n <= longest_plain_sum * lanes) return inner.template sum<T>(n, add);
  return sum_in_blocks(0, n, lanes, T(0), [&](int start, int length) KOBALT_BODY {
    return inner.template sum<T>(length, [&](int i, T& part) { add(start + i, part); });
  });
}

}  // namespace kobalt::impl::inline KOBALT_ABI
