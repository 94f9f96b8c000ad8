// The CPU's GEMM micro-kernel, for real, row-major operands: vectors run along the rows of B and C.
//
// There are no masks. Where n is no multiple of the vector's length, the last vector steps back to
// end at n, and recomputes a few columns; rows shorter than a register take shorter vectors.
#pragma once

#include <bit>

#include "kobalt/kernel/simd/native.hpp"
#include "kobalt/worker/loops.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// What the tiles of a product share. B and C have contiguous rows.
template <class E>
struct RowProduct {
  int terms;
  std::int64_t a_row, a_col, b_row, c_row;  ///< strides
  E alpha;
  E beta;
};

/// Runs over a later product's three operands, a step for each term of each tile. Requests that
/// came in bursts would fill the core's queue of misses, and stop the arithmetic.
struct Prefetcher {
  const void* starts[3];
  std::int64_t step_bytes;
  std::int64_t done = 0;

  /// For term k of the present tile.
  KOBALT_HOST_INLINE void fetch(int k) const {
    for (const void* const start : starts)
      __builtin_prefetch(static_cast<const char*>(start) + done + k * step_bytes);
  }
  KOBALT_HOST_INLINE void pass(int terms) { done += terms * step_bytes; }
};

struct NoPrefetcher {
  void fetch(int /*k*/) const {}
  void pass(int /*terms*/) {}
};

/// Operands of this many bytes are so many products ahead that memory has time to answer.
constexpr std::int64_t prefetch_distance(std::int64_t bytes) { return 1 + 2048 / bytes; }

inline constexpr int tile_vectors = 3;

/// A tile's sums, a row of B and an entry of A must fit in the vector registers, and the places of
/// its rows in the others.
constexpr int tile_rows(int vectors) { return smaller((native::registers - 1) / vectors - 1, 8); }

/// The longest vector that n columns fill.
template <class E>
constexpr int lanes_for(int n) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(smaller(n, native::lanes<E>))));
}

/// `Rows` rows of `Count` vectors. If there are several, the last starts at column `last`.
template <class E, int Lanes, int Count, int Rows, class Ahead>
KOBALT_HOST_INLINE void tile_product(const RowProduct<E>& given, const E* a, const E* b, E* c,
                                     std::int64_t last, Ahead& ahead) {
  using V = native::Short<E, Lanes>;
  const RowProduct<E> p = given;  // No store to C can change a local copy.
  const auto at = [&](int v) { return v + 1 < Count || Count == 1 ? v * Lanes : last; };
  V sums[Rows][Count];
  const auto each_sum = [&](const auto& f) {
    E* row = c;
    unrolled<Rows>([&](int r) {
      unrolled<Count>([&](int v) { f(sums[r][v], row + at(v)); });
      row += p.c_row;
    });
  };
  each_sum([](V& sum, E*) { sum = V{}; });
  for (int k = 0; k < p.terms; ++k, a += p.a_col, b += p.b_row) {
    V right[Count];
    unrolled<Count>([&](int v) { right[v] = native::held(native::load<V>(b + at(v))); });
    ahead.fetch(k);
    unrolled<Rows>([&](int r) {
      const V left = a[r * p.a_row] - V{};
      unrolled<Count>([&](int v) { sums[r][v] = native::fused<E>(left, right[v], sums[r][v]); });
    });
  }
  ahead.pass(p.terms);
  if (p.alpha != E(1)) each_sum([&](V& sum, E*) { sum *= p.alpha; });
  // All of C is read before any is written, since a row's last two vectors may overlap.
  if (p.beta != E(0)) each_sum([&](V& sum, E* old) { sum += p.beta * native::load<V>(old); });
  each_sum([](V& sum, E* place) { native::store(place, sum); });
}

}  // namespace kobalt::impl::inline KOBALT_ABI
