// How the CPU cuts a product into tiles.
#pragma once

#include <algorithm>

#include "kobalt/kernel/simd/gemm_tile.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// At least one thing in the fewest shares of at most `most`. The first `longer` have one more than
/// the others.
struct EvenShares {
  int count;
  int least;
  int longer;

  constexpr EvenShares(int total, int most)
      : count((total - 1) / most + 1), least(total / count), longer(total % count) {}
  constexpr int extra(int share) const { return share < longer ? 1 : 0; }
  constexpr int size(int share) const { return least + extra(share); }
};

/// For an m x n C that is not empty. Even tiles leave none with too few sums to keep the core busy,
/// nor with just the vector that steps back.
template <class E>
class TilePlan {
 public:
  TilePlan(int m, int n)
      : n_(n),
        lanes_(lanes_for<E>(n)),
        across_((n - 1) / lanes_ + 1, tile_vectors),
        down_(m, tile_rows(across_.size(0))) {
    for (const int i : {0, 1}) {
      for (const int j : {0, 1}) kernels_[i][j] = choose(down_.least + i, across_.least + j);
    }
  }

  std::int64_t tiles() const { return std::int64_t{down_.count} * across_.count; }

  KOBALT_HOST_INLINE void run(const RowProduct<E>& p, const E* a, const E* b, E* c,
                              Prefetcher& ahead) const {
    for (int j = 0, first = 0; j < across_.count; ++j) {
      const int width = smaller(across_.size(j) * lanes_, n_ - first);
      const int row = down_.longer * (down_.least + 1);
      if (row > 0)
        kernels_[1][across_.extra(j)](p, a, b + first, c + first, {down_.longer, width - lanes_},
                                      ahead);
      kernels_[0][across_.extra(j)](p, a + row * p.a_row, b + first, c + row * p.c_row + first,
                                    {down_.count - down_.longer, width - lanes_}, ahead);
      first += width;
    }
  }

 private:
  /// Equal tiles, one below another.
  struct Stack {
    int tiles;
    int last;  ///< the column of their last vector
  };
  using Kernel = void (*)(const RowProduct<E>&, const E*, const E*, E*, Stack, Prefetcher&);

  template <int Lanes, int Count, int Rows>
  KOBALT_HOST_KERNEL static void kernel(const RowProduct<E>& p, const E* a, const E* b, E* c,
                                        Stack stack, Prefetcher& ahead) {
    for (int t = 0; t < stack.tiles; ++t, a += Rows * p.a_row, c += Rows * p.c_row)
      tile_product<E, Lanes, Count, Rows, false>(p, a, b, c, stack.last, ahead);
  }

  /// Counts down one parameter after another. A row too short for a register has two vectors at
  /// most.
  template <int Lanes = native::lanes<E>, int Count = tile_vectors, int Rows = tile_rows(Count)>
  Kernel choose(int rows, int count) const {
    if constexpr (Lanes > 1) {
      if (lanes_ < Lanes) return choose<Lanes / 2, smaller(Lanes / 2, 2)>(rows, count);
    }
    if constexpr (Count > 1) {
      if (count < Count) return choose<Lanes, Count - 1>(rows, count);
    }
    if constexpr (Rows > 1) {
      if (rows < Rows) return choose<Lanes, Count, Rows - 1>(rows, count);
    }
    return kernel<Lanes, Count, Rows>;
  }

  int n_;
  int lanes_;
  EvenShares across_;
  EvenShares down_;
  Kernel kernels_[2][2] = {};  // by the extra row and the extra vector
};

/// `TilePlan` for N x N matrices with their rows back to back.
template <class E, int N>
struct TinyPlan {
  /// To 6 columns, two short vectors are faster than one under a mask.
  static constexpr bool masked = native::has_masks && N > 6 &&
                                 lanes_for<E>(N) < smaller(N, native::lanes<E>);
  static constexpr int lanes = masked ? N : lanes_for<E>(N);
  static constexpr int vectors = (N - 1) / lanes + 1;
  static constexpr EvenShares down{N, tile_rows(vectors)};

  template <int Share = 0, class Ahead>
  KOBALT_HOST_INLINE static void run(const RowProduct<E>& p, const E* a, const E* b, E* c,
                                     Ahead ahead) {
    constexpr int rows = down.size(Share);
    tile_product<E, lanes, vectors, rows, true>(p, a, b, c, N - lanes, ahead);
    if constexpr (Share + 1 < down.count) run<Share + 1>(p, a + rows * N, b, c + rows * N, ahead);
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
