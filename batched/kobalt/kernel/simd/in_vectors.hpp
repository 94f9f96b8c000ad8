// A loop along contiguous memory in SIMD registers, of falling size.
#pragma once

#include "kobalt/kernel/simd/native.hpp"
#include "kobalt/worker/loops.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Covers 0 <= i < n with f(i, a vector, how many of them), from the end, which is aligned.
template <class R, int Most, class F>
KOBALT_HOST_INLINE void in_vectors(int n, const F& f) {
  constexpr int lanes = native::lanes<R>;
  while (n >= Most * lanes) f(n -= Most * lanes, native::Register<R>{}, fixed<Most>);
  while (n >= 3 * lanes) f(n -= 3 * lanes, native::Register<R>{}, fixed<3>);
  while (n >= lanes) f(n -= lanes, native::Register<R>{}, fixed<1>);
  while (n >= 2) f(n -= 2, native::Short<R, 2>{}, fixed<1>);
  if (n > 0) f(0, R{}, fixed<1>);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
