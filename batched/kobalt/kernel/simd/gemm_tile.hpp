// The CPU's GEMM micro-kernel, for real, row-major operands: vectors run along the rows of B and C.
//
// Where n is no multiple of the vector's length, the last vector steps back to end at n, and
// recomputes a few columns. Rows shorter than a register take shorter vectors, or one under a mask.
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
  bool times_i = false;  ///< the rows hold complex numbers, and alpha is imaginary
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

inline constexpr int tile_vectors = 4;

/// The vector registers hold a tile's sums, and for one term all its numbers from one operand and
/// one from the other.
constexpr int tile_rows(int vectors) {
  const int room = native::registers - 1;
  return smaller(larger(room / vectors - 1, room / (vectors + 1)), 8);
}

/// The longest vector that n columns fill.
template <class E>
constexpr int lanes_for(int n) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(smaller(n, native::lanes<E>))));
}

/// Hides a value from the compiler, unless the product's strides are `Static`. GCC would work out
/// the offset of each row in advance, and for lack of registers keep some in the vector unit.
template <bool Static, class X>
KOBALT_HOST_INLINE void recompute_from(X& x) {
  if constexpr (!Static) asm("" : "+r"(x));
}

/// Walks along `Rows` rows of A. Two places and two offsets reach eight of them.
template <class E, int Rows, bool Static>
class RowCursor {
 public:
  KOBALT_HOST_INLINE RowCursor(const E* a, std::int64_t row_stride)
      : top_(a),
        middle_(a + (Rows > 4 ? 4 * row_stride : 0)),
        one_(row_stride * std::int64_t{sizeof(E)}),
        three_(3 * one_) {}

  KOBALT_HOST_INLINE E operator[](int r) const {
    const char* const first = reinterpret_cast<const char*>(r < 4 ? top_ : middle_);
    return *reinterpret_cast<const E*>(first + (r % 4 == 3 ? three_ : r % 4 * one_));
  }
  KOBALT_HOST_INLINE void advance(std::int64_t col_stride) {
    top_ += col_stride;
    middle_ += col_stride;
    recompute_from<Static>(top_);
    recompute_from<Static>(one_);
    if constexpr (Rows > 3) recompute_from<Static>(three_);
    if constexpr (Rows > 4) recompute_from<Static>(middle_);
  }

 private:
  static_assert(Rows <= 8);
  const E* top_;
  const E* middle_;
  std::int64_t one_;  ///< rows, in bytes
  std::int64_t three_;
};

/// The sums of `Rows` rows of `Count` vectors. If there are several, the last starts at column
/// `last`.
template <class E, int Lanes, int Count, int Rows, bool Static>
struct TileSums {
  using V = native::Holder<E, Lanes>;
  std::int64_t last;
  V sums[Rows][Count] = {};

  KOBALT_HOST_INLINE std::int64_t at(int v) const {
    return v + 1 < Count || Count == 1 ? v * Lanes : last;
  }

  /// Adds one term, and steps on to the next. The shorter side's numbers are the ones that are
  /// kept.
  KOBALT_HOST_INLINE void add(const RowProduct<E>& p, RowCursor<E, Rows, Static>& a, const E*& b) {
    constexpr int kept = smaller(Rows, Count);
    constexpr int passing = larger(Rows, Count);
    V left[Rows];
    V right[Count];
    KOBALT_UNROLL
    for (int outer = 0; outer < passing; ++outer) {
      KOBALT_UNROLL
      for (int inner = 0; inner < kept; ++inner) {
        const int r = Rows < Count ? inner : outer;
        const int v = Rows < Count ? outer : inner;
        if (r == 0) right[v] = native::held(native::load_first<Lanes>(b + at(v)));
        if (v == 0) left[r] = a[r] - V{};
        sums[r][v] = native::fused<E>(left[r], right[v], sums[r][v]);
      }
    }
    a.advance(p.a_col);
    b += p.b_row;
  }

  /// f(each sum, its place in C).
  template <class F>
  KOBALT_HOST_INLINE void each(const RowProduct<E>& p, E* c, const F& f) {
    KOBALT_UNROLL
    for (int r = 0; r < Rows; ++r) {
      KOBALT_UNROLL
      for (int v = 0; v < Count; ++v) f(sums[r][v], c + at(v));
      c += p.c_row;
      recompute_from<Static>(c);
    }
  }
};

template <class E, int Lanes, int Count, int Rows, bool Static, class Ahead>
KOBALT_HOST_INLINE void tile_product(const RowProduct<E>& given, const E* a, const E* b, E* c,
                                     std::int64_t last, Ahead& ahead) {
  using V = native::Holder<E, Lanes>;
  const RowProduct<E> p = given;  // No store to C can change a local copy.
  TileSums<E, Lanes, Count, Rows, Static> tile{last};
  RowCursor<E, Rows, Static> rows(a, p.a_row);
  int k = 0;
  if constexpr (!Static && Count == 2 && sizeof(V) == 64) {
    // Loads limit so narrow a tile, and two short steps would ask for one cache line twice.
    for (; ahead.step_bytes <= 32 && k + 1 < p.terms; k += 2) {
      ahead.fetch(k);
      tile.add(p, rows, b);
      tile.add(p, rows, b);
    }
  }
  for (; k < p.terms; ++k) {
    ahead.fetch(k);
    tile.add(p, rows, b);
  }
  ahead.pass(p.terms);
  if constexpr (!Static && Lanes > 1) {
    if (p.times_i) tile.each(p, c, [](V& sum, E*) KOBALT_BODY { sum = native::times_i<E>(sum); });
  }
  if (p.alpha != E(1)) tile.each(p, c, [&](V& sum, E*) KOBALT_BODY { sum *= p.alpha; });
  // All of C is read before any is written, since a row's last two vectors may overlap.
  if (p.beta != E(0))
    tile.each(p, c,
              [&](V& sum, E* old) KOBALT_BODY { sum += p.beta * native::load_first<Lanes>(old); });
  tile.each(p, c, [](V& sum, E* place) KOBALT_BODY { native::store_first<Lanes>(place, sum); });
}

}  // namespace kobalt::impl::inline KOBALT_ABI
