// C = alpha A B + beta C. At the batch level, a block or a CPU thread streams many products
// together, so those kernels are launches of their own, in src/.
#pragma once

#include "kobalt/call/candidates.hpp"
#include "kobalt/core/argument.hpp"
#include "kobalt/kernel/tile_product.hpp"
#include "kobalt/step/product.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

KOBALT_INLINE constexpr ShapeError gemm_error(Shape a, Shape b, Shape c) {
  if (b.rows != a.cols) return {"B", b, "as tall as A is wide", "A", a};
  if (c.rows != a.rows) return {"C", c, "as tall as A", "A", a};
  if (c.cols != b.cols) return {"C", c, "as wide as B", "B", b};
  return {};
}

/// C as one tile, or for packs as a few.
struct GemmInLine {
  template <class K, class B, class R, class X>
  KOBALT_INLINE static void run(const R& routine, const X& x) {
    if constexpr (Packed<typename R::Value>) {
      routine.product(x).template on_packs<K::terms>();
    } else {
      const auto same = [](int i) KOBALT_BODY { return i; };
      routine.product(x).template tile<B::rows, B::cols, false, K::terms>(same, same);
    }
  }
};

/// C in tiles of the bucket's size, a group each.
struct GemmOnTiles {
  template <class B, Worker W, class R, class X, Scalar T>
  KOBALT_LANE static Result<> run(const W& worker, const R& routine, const X& x, Work<T> /*work*/) {
    using Tile = Tiling<T, B>;
    const int across = divide_up(x.c.cols, Tile::cols);
    const int tiles = across * divide_up(x.c.rows, Tile::rows);
    share_among_groups(worker, tiles, [&](const auto& group, int tile) {
      tile_product<Tile>(group, routine.product(x), tile / across * Tile::rows,
                         tile % across * Tile::cols);
    });
    return {};
  }
};

/// C in small tiles, a thread each.
struct GemmOnThreads {
  template <class K, Worker W, class R, class X, class T>
  KOBALT_INLINE static Result<T> run(const W& worker, const R& routine, const X& x,
                                     Work<T> /*work*/) {
    routine.product(x).template run<K::rows, K::cols>(worker);
    return {};
  }
};

KOBALT_INLINE constexpr void choose_gemm_in_kernel(Chooser& c) {
  const Site& site = c.site;
  const auto [m, n] = site.known;
  const int k = site.known_terms;
  if (site.level == Level::thread && site.is_static() && k > 0 && k <= 16 &&
      m * n * k <= (site.number.is_pack ? 512 : 64) && !site.number.is_custom)
    c.take(Kernel::in_line, {m, n});
  bool takes_any = false;  // The first tiles of 32 columns take a C of any size.
  for_each_lane_bucket(site, [&](const Bucket& bucket) {
    const Shape size = c.task.size;
    const Bucket tile{smaller(bucket.rows, 32), smaller(bucket.cols, 32), bucket.lanes,
                      bucket.bytes};
    if (takes_any || tile_shape(site.number.bytes, tile).cols == 0) return;
    takes_any = tile.cols == 32;
    const bool fits = c.fits(takes_any ? Bucket{size.rows, size.cols} : bucket);
    const bool countable = std::int64_t{size.rows} * size.cols < std::int64_t{1} << 31;
    c.consider(Kernel::group_tiles, tile, fits && countable,
               size.cols > 1 && (site.level == Level::lanes || size.rows > 4 || size.cols > 4));
  });
  c.otherwise(Kernel::thread_tiles);
}

KOBALT_INLINE constexpr void consider_tiny_products(Chooser& c, int largest) {
  for (int n = 2; n <= largest && c.site.number.is_built_in_real(); ++n)
    c.consider(Kernel::gemm_tiny, {n, n},
               c.has_order(n) && c.task.contiguous_rows && !c.task.ragged);
}

/// Whether `gemm_rows` blocks a product for the caches: a strip of B would not stay in the nearest
/// as it lies. It decides for each shape of a ragged batch too.
constexpr bool multiplies_in_strips(const NumberKind& number, Shape c, int terms) {
  return smaller(smaller(c.rows, c.cols), terms) >= (number.is_complex ? 150 : 200);
}

/// The sizes to about 12 take longer to plan than to multiply.
KOBALT_INLINE constexpr void choose_gemm_on_cpu(Chooser& c) {
  const int in_register = c.site.lanes / 2;
  consider_tiny_products(c, larger(in_register, smaller(12, 3 * in_register)));
  c.consider(Kernel::gemm_ragged, {}, c.task.ragged);
  const auto [m, n] = c.task.size;
  const std::int64_t k = c.task.a.cols;
  const std::int64_t entries = m * k + (k + m) * n;
  const bool real = c.site.number.is_built_in_real();
  const bool small = !c.task.ragged && entries <= 1 << 16;
  // A C of one entry looks interleaved in any layout.
  if (c.site.number.is_built_in)
    c.consider(Kernel::gemm_spans, {}, small && c.task.interleaved,
               larger(m, n) > 1 && (smaller(m, n) <= 32 || k <= 8));
  for (int order = 2; order <= 4 && real; ++order) {
    const Shape shapes[] = {{order, 1}, {1, order}, {order, order}};
    for (const Shape size : shapes)
      c.consider(Kernel::registers, {size.rows, size.cols},
                 !c.task.ragged && c.task.size == size && k == order);
  }
  if (real) {
    // Rows gain where they are contiguous and fill much of a register, even after a transposition.
    const int most = c.task.b_by_columns ? 432 : (smaller(m, n) == 1 ? 168 : 108);
    c.consider(Kernel::pack, {}, small, entries <= most);
    // A dot product must be long enough to repay the sum over its lanes.
    const bool repays = n == 1 ? k >= 16 && k <= 48 : k >= larger(in_register, n <= 3 ? 12 : 8 * n);
    c.consider(Kernel::gemm_dots, {}, !c.task.ragged,
               !c.task.a_by_columns && !c.task.interleaved && m > 1 && n < in_register && repays);
  }
  if (c.site.number.is_built_in)
    c.consider(Kernel::gemm_vector, {}, !c.task.ragged && smaller(m, n) == 1);
  c.otherwise(Kernel::gemm_rows);
}

KOBALT_INLINE constexpr void choose_gemm_on_gpu(Chooser& c) {
  const Shape size = c.task.size;
  const int bytes = c.site.number.bytes;
  const std::int64_t entries = std::int64_t{size.rows} * size.cols;
  const auto padded = [&](int side) {
    return std::int64_t{divide_up(size.rows, side)} * divide_up(size.cols, side) * side * side;
  };
  consider_tiny_products(c, 8);
  c.consider(Kernel::gemm_vector, {}, smaller(size.rows, size.cols) == 1,
             c.task.interleaved ? entries > 1 && larger<std::int64_t>(entries, c.task.a.cols) > 32
                                : entries >= (bytes < 8 ? 200 : 64) / larger(c.task.a.cols, 1));
  if (c.site.number.is_built_in)
    c.consider(Kernel::gemm_spans, {}, true,
               c.task.interleaved && entries > 64 && smaller(size.rows, size.cols) > 1 &&
                   smaller(smaller(size.rows, size.cols), c.task.a.cols) <= 96);
  const int most_direct = c.task.interleaved ? 2400 / smaller(bytes, 8) : 40;
  c.consider(Kernel::gemm_direct, {32, 32}, entries <= 1024, entries <= most_direct);
  if (bytes <= 8) {
    const bool can_widen = c.site.sums_in_double;
    const bool widens = can_widen && c.task.fast_double;
    // The larger tile reads shared memory half as often, unless much of it would be padding. On
    // narrow types and float, the tensor cores make padding cheap.
    const bool cheap = bytes < 4 || (widens && bytes == 4);
    const bool large = cheap ? padded(16) > 512 : 2 * padded(32) < 3 * padded(16);
    c.consider(Kernel::gemm_odd_tiled, {32, 32}, true, large && widens == can_widen);
    if (can_widen) c.consider(Kernel::gemm_widened, {32, 32}, true, large && widens);
    c.consider(Kernel::gemm_tiled, {32, 32}, true, large);
    if (can_widen && bytes == 8)
      c.consider(Kernel::gemm_widened, {16, 16}, true, widens && padded(16) > 1024);
  }
  c.otherwise(Kernel::gemm_tiled, {16, 16});
}

}  // namespace KOBALT_ABI

template <GemmElement In, bool ConjugateA, bool ConjugateB, class S = Accumulator<In>>
struct Gemm : Routine {
  using Value = In;
  using T = Accumulator<In>;
  static constexpr const char* name = "kobalt::gemm";
  static constexpr bool reports = false;
  static constexpr bool differentiable = true;
  static constexpr bool uses_each_extent = true;
  static constexpr bool spreads_packs = true;
  S alpha;
  S beta;

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<const In> a;
    Of<const In> b;
    Of<X> c;
  };

  template <class F, class... X>
  KOBALT_INLINE static void each(const F& f, X&... x) {
    f(input("A"), x.a...);
    f(input<Form::columns>("B"), x.b...);
    f(in_place<Form::columns>("C"), x.c...);
  }

  template <class X>
  KOBALT_INLINE static constexpr ShapeError shape_error(const X& x) {
    return gemm_error(shape_of(x.a), shape_of(x.b), shape_of(x.c));
  }
  template <class X>
  KOBALT_INLINE static Shape size(const X& x) {
    return shape_of(x.c);
  }

  KOBALT_INLINE Product<In, ConjugateA, ConjugateB, S> product(const Operands<Matrix>& x) const {
    bool some_zero = false;
    if constexpr (Packed<S>) some_zero = any(alpha == 0 || beta == 0);
    return {x.a, x.b, x.c, {alpha, beta, some_zero}};
  }

  using InLine = GemmInLine;
  using OnAllGroups = GemmOnTiles;
  using OnAnyWorker = GemmOnThreads;

  KOBALT_INLINE static constexpr void choose(Chooser& c) {
    if (c.site.level == Level::cpu_batch) return choose_gemm_on_cpu(c);
    if (c.site.level == Level::gpu_batch) return choose_gemm_on_gpu(c);
    if (c.site.level == Level::other_batch) return c.otherwise(Kernel::gemm_rows);
    choose_gemm_in_kernel(c);
  }
};

/// A batch of products, as it crosses into the compiled library.
template <class In>
struct GemmBatch {
  using T = Accumulator<In>;
  Batch<const In> a;
  Batch<const In> b;
  Batch<T> c;
  T alpha;
  T beta;
  bool conjugate_a;
  bool conjugate_b;
};

/// f(use, batch) for A, B and C.
template <class In, class F>
void each_gemm_operand(GemmBatch<In>& batch, const F& f) {
  f(input("A"), batch.a);
  f(input("B"), batch.b);
  f(Use<Form::matrix>{"C", batch.beta != Accumulator<In>(0), true}, batch.c);
}

/// C^T = B^T A^T.
template <class In>
GemmBatch<In> transposed_products(const GemmBatch<In>& x) {
  return {transpose_each(x.b), transpose_each(x.a), transpose_each(x.c), x.alpha, x.beta,
          x.conjugate_b,       x.conjugate_a};
}

/// Compiled into the library for each input type and execution space. It fills in x's operands.
template <class Space, class In>
void gemm_batch(const Space& space, GemmBatch<In> x, const Arguments& arguments);

}  // namespace kobalt::impl
