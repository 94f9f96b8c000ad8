// C = alpha A B + beta C on `LaneTile`s, as a sum of outer products. Each entry of A and B is
// loaded once for each tile of C, and reaches the other lanes by a shuffle.
#pragma once

#include "kobalt/kernel/lane_tile.hpp"
#include "kobalt/step/product.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The tile of C that starts at (top, left).
template <class L, Lanes G, Scalar T, bool ConjugateA, bool ConjugateB>
KOBALT_LANE void tile_product(const G& group, const Product<T, ConjugateA, ConjugateB>& x, int top,
                              int left) {
  using Sums = LaneTile<T, G, L::rows, L::cols, L::across>;
  constexpr int depth = larger(4, larger(Sums::across, Sums::down));
  Sums sums(group);
  sums.each_entry([&](int r, int c) { sums(r, c) = T(0); });
  const int terms = x.blend.terms(x.a.cols);
  for (int first = 0; first < terms; first += depth) {
    LaneTile<T, G, L::rows, depth, L::across> a(group);
    LaneTile<T, G, depth, L::cols, L::across> b(group);
    a.load(x.a.from(top, first));
    b.load(x.b.from(first, left));
    each<depth>([&](int k) {
      const auto column = a.column(k / Sums::across, k % Sums::across);
      each<Sums::width>([&](int c) {
        const T factor = widened(b.from_row(k % Sums::down, b(k / Sums::down, c)), ConjugateB);
        each<Sums::height>([&](int r) {
          sums(r, c) = mul_add(widened(column[r], ConjugateA), factor, sums(r, c));
        });
      });
    });
  }
  const Matrix<T> c = x.c.from(top, left);
  sums.each_entry([&](int r, int j) {
    if (sums.row(r) < c.rows && sums.col(j) < c.cols)
      x.blend.into(&c(sums.row(r), sums.col(j)), sums(r, j));
  });
}

}  // namespace kobalt::impl::inline KOBALT_ABI
