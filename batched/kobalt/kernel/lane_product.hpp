// An algorithm's products on a group of lanes, from memory.
#pragma once

#include "kobalt/kernel/mma_product.hpp"
#include "kobalt/worker/lanes.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The lanes stand in a grid that is about square, and deal out its rows and columns among them.
template <Lanes G, Scalar T>
KOBALT_LANE void multiply(const LaneWorker<G>& worker, const T& alpha, Matrix<T> a, Matrix<T> b,
                          const T& beta, Matrix<T> c) {
  constexpr int across = G::width >= 32 ? 8 : (G::width >= 8 ? 4 : smaller(G::width, 2));
  constexpr int down = G::width / across;
  constexpr int height = 4;
  constexpr int width = sizeof(T) <= 8 ? 4 : 2;
  const Product<T, false, false> whole{a.as_const(), b.as_const(), c, {alpha, beta}};
  const int lane = worker.group.lane();
  if constexpr (G::width == 32 && mma::takes<T>) {
    mma::product<width>(whole, lane, 0, 1);
  } else {
    KOBALT_NO_UNROLL
    for (int top = lane / across; top < c.rows; top += height * down) {
      KOBALT_NO_UNROLL
      for (int left = lane % across; left < c.cols; left += width * across) {
        whole.template tile<height, width, true>([&](int r) { return top + r * down; },
                                                 [&](int s) { return left + s * across; });
      }
    }
  }
  worker.sync();
}

}  // namespace kobalt::impl::inline KOBALT_ABI
