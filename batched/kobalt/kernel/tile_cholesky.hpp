// Cholesky's factorisation on a `LaneTile`. A strip starts on the diagonal, takes the columns to
// its left from memory, and is then factored by outer products.
#pragma once

#include "kobalt/algorithm/cholesky.hpp"
#include "kobalt/kernel/lane_tile.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// As `cholesky_factor`.
template <class L, Lanes G, Scalar T>
KOBALT_LANE Result<T> tile_cholesky(const G& group, Matrix<T> a) {
  using Tile = LaneTile<T, G, L::rows, L::cols, L::across>;
  constexpr int across = Tile::across;
  constexpr int down = Tile::down;
  Tile tile(group);
  // What lands above the diagonal is never stored, nor passed on to anything that is.
  const auto subtract = [&](const typename Tile::Column& l, int j, const T& factor) {
    each<Tile::height>([&](int r) {
      if (r >= j * across / down) tile(r, j) = mul_add(-conjugate(factor), l[r], tile(r, j));
    });
  };
  int top = 0;
  bool definite = true;
  each_strip<L>(a.cols, [&](int first) {
    tile.load(a.from(first, first).as_const(), Entries::lower);
    top = larger(top, tile.largest_field());
    for (int k = 0; k < first; ++k) {
      const Vector<const T> done = a.col(k).from(first).as_const();
      const auto l = tile.fetch(done);
      each<Tile::width>(
          [&](int j) { subtract(l, j, tile.col(j) < done.size ? done[tile.col(j)] : T(0)); });
    }
    tile.each_column(a.cols - first, [&](int c, int t) {
      const int k = c * across + t;
      auto l = tile.column(c, t, c * across / down);
      // Entry i of l, where i is one of the columns `j * across` and on. It may differ with q.
      const auto entry = [&](int j, unsigned i) {
        T own = l[smaller(j * across / down, Tile::height - 1)];
        each<(across - 1) / down>([&](int s) {
          const int r = j * across / down + s + 1;
          if (r < Tile::height) own = static_cast<int>(i / down) == r ? l[r] : own;
        });
        return tile.from_row(i % down, own);
      };
      const auto pivot = cholesky_pivot(re(entry(c, k)), definite);
      each<Tile::height>([&](int r) { l[r] = pivot.inverse * l[r]; });
      each<Tile::width>([&](int j) {
        if (j < c) return;
        const T factor = entry(j, tile.col(j));
        if (j > c || tile.q() > t) subtract(l, j, factor);
      });
      each<Tile::height>([&](int r) {
        if (r >= c * across / down && tile.q() == t)
          tile(r, c) = tile.row(r) == k ? T(pivot.root) : l[r];
      });
    });
    tile.store(a.from(first, first), Entries::lower);
    group.sync();
  });
  clear_failed_columns(LaneWorker<G>{group}, a, definite);
  return direct_result<T>(top < Format<Real<T>>::special, definite, Status::not_positive_definite);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
