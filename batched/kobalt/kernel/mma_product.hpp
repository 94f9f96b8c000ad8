// The product of two matrices in shared memory, on the tensor cores of one or more warps.
#pragma once

#include "kobalt/kernel/mma.hpp"
#include "kobalt/step/product.hpp"

namespace kobalt::impl::inline KOBALT_ABI::mma {

/// Each of `warps` takes tiles of C that are 16 high and 8 `Fragments` wide.
template <int Fragments, Scalar T>
KOBALT_INLINE void product(const Product<T, false, false>& x, int lane, int warp, int warps) {
  const int g = lane / 4;
  const int t = lane % 4;
  const int terms = x.a.cols;
  const int across = (x.c.cols - 1) / (8 * Fragments) + 1;
  KOBALT_NO_UNROLL
  for (int tile = warp; tile / across * 16 < x.c.rows; tile += warps) {
    const int top = tile / across * 16 + g;
    const int left = tile % across * 8 * Fragments;
    const Vector<const T> upper = x.a.row(smaller(top, x.c.rows - 1));
    const Vector<const T> lower = x.a.row(smaller(top + 8, x.c.rows - 1));
    T sums[Fragments][4] = {};
    const auto add_term = [&](int k, bool counts) {
      const T above = counts ? upper[k] : T(0);
      const T below = counts ? lower[k] : T(0);
      unrolled<Fragments>([&](int s) {
        const int j = smaller(left + 8 * s + g, x.c.cols - 1);
        add_product<T>(sums[s], above, below, counts ? x.b(k, j) : T(0));
      });
    };
    int first = 0;
    // Terms four apart keep the lanes in different banks, where the rows have an odd length.
    for (; first + 16 <= terms; first += 16)
      unrolled<4>([&](int step) { add_term(first + 4 * t + step, true); });
    for (; first < terms; first += 4) add_term(first + t, first + t < terms);
    unrolled<4 * Fragments>([&](int e) {
      const int i = top + e % 4 / 2 * 8;
      const int j = left + e / 4 * 8 + 2 * t + e % 2;
      if (i < x.c.rows && j < x.c.cols) x.blend.into(&x.c(i, j), sums[e / 4][e % 4]);
    });
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI::mma
