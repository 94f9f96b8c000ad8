// C = alpha A B + beta C. At the batch level, a block or a CPU thread streams many products
// together, so those kernels are launches of their own: src/gpu/gemm_choice.hpp and
// src/gemm_host.cpp choose among them.
#pragma once

#include "kobalt/call/kernels.hpp"
#include "kobalt/core/argument.hpp"
#include "kobalt/kernel/tile_product.hpp"
#include "kobalt/step/product.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

KOBALT_INLINE constexpr Misfit gemm_misfit(Shape a, Shape b, Shape c) {
  if (b.rows != a.cols) return {"B", b, "as tall as A is wide", "A", a};
  if (c.rows != a.rows) return {"C", c, "as tall as A", "A", a};
  if (c.cols != b.cols) return {"C", c, "as wide as B", "B", b};
  return {};
}

/// What the types say of C, and of A's number of columns.
template <int Rows, int Cols, int Terms>
struct KnownProduct : Known<Rows, Cols> {
  static constexpr int terms = Terms;
};

/// C as one tile.
struct GemmInLine : InLine {
  template <class K, class T>
  KOBALT_INLINE static constexpr bool suits() {
    return K::is_static && K::terms > 0 && K::terms <= 16 && K::rows * K::cols * K::terms <= 64 &&
           !CustomNumber<T>;
  }
  template <class K, class R, class X>
  KOBALT_INLINE static bool attempt(const R& routine, const X& x, Report& /*report*/) {
    const auto same = [](int i) KOBALT_BODY { return i; };
    routine.product(x).template tile<K::rows, K::cols, false, K::terms>(same, same);
    return true;
  }
};

/// C in tiles of up to 32 x 32, a group each.
struct GemmOnTiles : OnLanes {
  static constexpr bool shares = true;
  static constexpr bool unbounded = true;

  template <class T, class F>
  using Tiles = Tiling<T, Fit<smaller(F::rows, 32), smaller(F::cols, 32), F::width, F::bytes>>;

  template <Scalar T, class F>
  KOBALT_INLINE static constexpr bool holds() {
    return Tiles<T, F>::cols > 0;
  }
  template <class R, class X>
  KOBALT_INLINE static bool takes(const R& /*routine*/, const X& x) {
    return x.c.cols > 1 && std::int64_t{x.c.rows} * x.c.cols < std::int64_t{1} << 31;
  }
  template <class F, Worker W, class R, class X, Scalar T>
  KOBALT_LANE static Report run(const W& worker, const R& routine, const X& x, Work<T> /*work*/) {
    using Tile = Tiles<T, F>;
    const int abreast = divide_up(x.c.cols, Tile::cols);
    const int tiles = abreast * divide_up(x.c.rows, Tile::rows);
    share_among_groups(worker, tiles, [&](const auto& group, int tile) {
      tile_product<Tile>(group, routine.product(x), tile / abreast * Tile::rows,
                         tile % abreast * Tile::cols);
    });
    return {};
  }
};

/// C in small tiles, a thread each.
struct GemmOnThreads : Kernel {
  template <class K, Worker W, class R, class X, class T>
  KOBALT_INLINE static Report run(const W& worker, const R& routine, const X& x, Work<T> /*work*/) {
    routine.product(x).template run<K::rows, K::cols>(worker);
    return {};
  }
};

}  // namespace KOBALT_ABI

template <GemmElement In, bool ConjugateA, bool ConjugateB>
struct Gemm : Routine {
  using Value = In;
  using T = Accumulator<In>;
  static constexpr const char* name = "kobalt::gemm";
  static constexpr bool reports = false;
  static constexpr bool differentiable = true;
  T alpha;
  T beta;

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
  KOBALT_INLINE static constexpr Misfit misfit(const X& x) {
    return gemm_misfit(shape_of(x.a), shape_of(x.b), shape_of(x.c));
  }
  template <class X>
  KOBALT_INLINE static Shape size(const X& x) {
    return shape_of(x.c);
  }

  KOBALT_INLINE Product<In, ConjugateA, ConjugateB> product(const Operands<Matrix>& x) const {
    return {x.a, x.b, x.c, {alpha, beta}};
  }

  using Kernels = List<GemmInLine, GemmOnTiles, GemmOnThreads>;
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

/// Compiled into the library for each input type and execution space. It fills in x's operands.
template <class Space, class In>
void gemm_batch(const Space& space, GemmBatch<In> x, const Arguments& arguments);

}  // namespace kobalt::impl
