// Sums down long columns, whose error grows like the logarithm of their length and not like that
// length. Higham, Accuracy and Stability of Numerical Algorithms, 2nd edition, section 4.2.
// LAPACK has no counterpart.
#pragma once

#include "kobalt/worker/loops.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The most terms that one lane adds one after the other.
inline constexpr int longest_plain_sum = 256;

/// The sum of `sum_of(i, length)` over the ranges that cover first <= i < last, as a tree with
/// 32 branches at each level. `lanes` share each range.
template <class S, class Sum>
KOBALT_INLINE S sum_in_blocks(int first, int last, int lanes, const S& zero, const Sum& sum_of) {
  constexpr int branches = 32;
  S low = zero;
  S middle = zero;
  S high = zero;
  KOBALT_NO_UNROLL
  for (int blocks = 1; first < last; ++blocks) {
    const int length = smaller(branches * lanes, last - first);
    low = low + sum_of(first, length);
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
template <bool MayBeLong, class S, class Add>
KOBALT_INLINE void add_terms(int first, int last, S& total, const S& zero, const Add& add) {
  if (!MayBeLong || last - first <= longest_plain_sum) {
    for (int i = first; i < last; ++i) add(i, total);
  } else {
    total = total + sum_in_blocks(first, last, 1, zero, [&](int start, int length) KOBALT_BODY {
              S part = zero;
              KOBALT_NO_UNROLL
              for (int i = start; i < start + length; ++i) add(i, part);
              return part;
            });
  }
}

/// `inner.sum<T>(n, add)`.
template <Number T, bool MayBeLong = true, class Inner, class Add>
KOBALT_INLINE T long_sum(const Inner& inner, int n, const Add& add) {
  int lanes = 1;
  if constexpr (requires { inner.lanes(); }) lanes = inner.lanes();
  if (!MayBeLong || n <= longest_plain_sum * lanes) return inner.template sum<T>(n, add);
  return sum_in_blocks(0, n, lanes, T(0), [&](int start, int length) KOBALT_BODY {
    return inner.template sum<T>(length, [&](int i, T& part) { add(start + i, part); });
  });
}

template <class F>
KOBALT_RARE auto with_long_sums(const F& f) {
  return f(std::true_type{});
}

/// f(whether its sums of up to n terms may be long), for an f that captures by value. On a CPU, the
/// mere presence of the code for long ones slows short ones, so it stands apart.
template <Worker W, class F>
KOBALT_INLINE auto by_length([[maybe_unused]] int n, const F& f) {
  if constexpr (bound_of<W> > 0) {
    return f(std::false_type{});
  } else if constexpr (!splits_sums_by_length || !Sequential<W>) {
    return f(std::true_type{});
  } else {
    return n <= longest_plain_sum ? f(std::false_type{}) : with_long_sums(F(f));
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
