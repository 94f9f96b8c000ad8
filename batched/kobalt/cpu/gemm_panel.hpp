// GEMM micro-kernels for real, row-major operands: vectors run along the rows of B and C.
//
// There are no masks. Where n is no multiple of the vector's length, the last vector steps back to
// end at n, and recomputes a few columns; rows shorter than a register take shorter vectors.
#pragma once

#include <bit>

#include "kobalt/algorithm/gemm_batch.hpp"
#include "kobalt/core/loops.hpp"
#include "kobalt/cpu/native.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Fetches a later matrix's operands, a cache line of each at a time.
struct Prefetcher {
  const char* next[3] = {};
  std::int64_t done = 0;
  std::int64_t bytes = 0;
  int lines_a_tile = 0;

  KOBALT_HOST_INLINE void step() {
    const std::int64_t end = smaller<std::int64_t>(done + 64 * lines_a_tile, bytes);
    for (std::int64_t at = done; at < end; at += 64) {
      // No lambda here: GCC drops a call that does nothing but prefetch.
      for (const char* const operand : next) __builtin_prefetch(operand + at, 0, 2);
    }
    done = end;
  }
};

/// B and C have contiguous rows.
template <class E>
struct RowProduct {
  Matrix<const E> a;
  Matrix<const E> b;
  Matrix<E> c;
  E alpha;
  E beta;
};

/// `Count` vectors of `Lanes` columns, for all rows.
template <class E, int Lanes, int Count>
struct Panel {
  using V = native::Short<E, Lanes>;
  /// Rows of a tile: its sums, a row of B and an entry of A must fit in the registers.
  static constexpr int tile_rows = native::registers > 16 && Count <= 3 ? 8 : 4;

  KOBALT_HOST_INLINE static V load(const E* from) {
    V v;
    memcpy(&v, from, sizeof v);
    return v;
  }

  template <int Rows>
  KOBALT_HOST_INLINE static void tile(const RowProduct<E>& p, int row, int first, int last) {
    const auto at = [&](int v) { return v + 1 < Count ? first + v * Lanes : last; };
    V sums[Rows][Count];
    unrolled<Rows>([&](int r) { unrolled<Count>([&](int v) { sums[r][v] = V{}; }); });
    const E* a = p.a.data + row * p.a.row_stride;
    const E* b = p.b.data;
    for (int k = 0; k < p.a.cols; ++k, a += p.a.col_stride, b += p.b.row_stride) {
      V right[Count];
      unrolled<Count>([&](int v) { right[v] = load(b + at(v)); });
      unrolled<Rows>([&](int r) {
        const V left = a[r * p.a.row_stride] - V{};
        unrolled<Count>([&](int v) { sums[r][v] = native::fused<E>(left, right[v], sums[r][v]); });
      });
    }
    unrolled<Rows>([&](int r) {
      E* const c = p.c.data + (row + r) * p.c.row_stride;
      V result[Count];
      unrolled<Count>([&](int v) { result[v] = p.alpha * sums[r][v]; });
      // All of a row is read before any is written, since its last two vectors may overlap.
      if (p.beta != E(0)) unrolled<Count>([&](int v) { result[v] += p.beta * load(c + at(v)); });
      unrolled<Count>([&](int v) { memcpy(c + at(v), &result[v], sizeof(V)); });
    });
  }

  /// The vectors start at `first`, except that the last starts at `last`.
  KOBALT_HOST_KERNEL static void run(const RowProduct<E>& __restrict p, int first, int last,
                                     Prefetcher& __restrict ahead) {
    all_rows(p, first, last, ahead);
  }

  KOBALT_HOST_INLINE static void all_rows(const RowProduct<E>& p, int first, int last,
                                          Prefetcher& ahead) {
    int row = 0;
    for (; row + tile_rows <= p.c.rows; row += tile_rows) {
      ahead.step();
      tile<tile_rows>(p, row, first, last);
    }
    if (tile_rows > 4 && row + 4 <= p.c.rows) {
      tile<4>(p, row, first, last);
      row += 4;
    }
    if (p.c.rows - row == 3) tile<3>(p, row, first, last);
    if (p.c.rows - row == 2) tile<2>(p, row, first, last);
    if (p.c.rows - row == 1) tile<1>(p, row, first, last);
  }
};

/// The longest vector that n columns fill.
template <class E>
constexpr int lanes_for(int n) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(smaller(n, native::lanes<E>))));
}

/// Products first to last - 1 of N x N matrices with contiguous rows. Here the setting up of a
/// general panel would take longer than the product.
template <class E, int N>
KOBALT_HOST_KERNEL void tiny_products(const GemmBatch<E>& given, std::int64_t first,
                                      std::int64_t last) {
  constexpr int lanes = lanes_for<E>(N);
  const GemmBatch<E> batch = given;
  Prefetcher none;
  for (std::int64_t i = first; i < last; ++i) {
    const auto at = [&]<class X>(const Batch<X>& x) {
      return Matrix<X>{matrix_at(x, i).data, N, N, N, 1};
    };
    Panel<E, lanes, (N - 1) / lanes + 1>::all_rows(
        {at(batch.a), at(batch.b), at(batch.c), batch.alpha, batch.beta}, 0, N - lanes, none);
  }
}

/// Splits n >= 1 columns into panels of even width, so that one which steps back has two vectors.
template <class E>
class PanelPlan {
 public:
  explicit PanelPlan(int n) : n_(n) { choose<native::lanes<E>>(); }

  int tiles(int rows) const { return panels_ * larger(rows / Panel<E, 1, 1>::tile_rows, 1); }

  KOBALT_HOST_INLINE void run(const RowProduct<E>& p, Prefetcher& ahead) const {
    int first = 0;
    for (int panel = 0; panel < panels_; ++panel) {
      const int count = least_ + (panel < wider_ ? 1 : 0);
      kernels_[count - 1](p, first, smaller(first + (count - 1) * lanes_, n_ - lanes_), ahead);
      first += count * lanes_;
    }
  }

 private:
  template <int Lanes>
  void choose() {
    if constexpr (Lanes > 1) {
      if (n_ < Lanes) return choose<Lanes / 2>();
    }
    lanes_ = Lanes;
    const int vectors = (n_ - 1) / Lanes + 1;
    panels_ = (vectors + 2) / 3;
    least_ = vectors / panels_;
    wider_ = vectors % panels_;
    kernels_[0] = Panel<E, Lanes, 1>::run;
    if constexpr (Lanes > 1) kernels_[1] = Panel<E, Lanes, 2>::run;
    if constexpr (Lanes == native::lanes<E>) kernels_[2] = Panel<E, Lanes, 3>::run;
  }

  int n_;
  int lanes_ = 0;
  int panels_ = 0;
  int least_ = 0;  // vectors in a panel,
  int wider_ = 0;  // and one more in this many of them
  void (*kernels_[3])(const RowProduct<E>&, int, int, Prefetcher&) = {};
};

}  // namespace kobalt::impl::inline KOBALT_ABI
