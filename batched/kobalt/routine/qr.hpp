// A = Q R in place.
#pragma once

#include "kobalt/algorithm/qr.hpp"
#include "kobalt/call/kernels.hpp"
#include "kobalt/kernel/tile_qr.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

struct QrQuery {
  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a) const { return larger(a.cols, 1); }
};

template <class T>
struct QrInRegisters : InRegisters<T, 4, RealNumber<T> ? 7 : 4> {
  static constexpr int common = RealNumber<T> ? 1 << 3 | 1 << 4 : 0;
  static constexpr bool oblong = true;
};

/// The routine's `on_columns(holder, x)`, as the batch level's kernels for reflectors run it too.
struct ReflectorsOnTile : OnLanes {
  template <Scalar T, class F>
  KOBALT_INLINE static constexpr bool holds() {
    return QrTiling<T, F>::cols > 0;
  }
  template <class F, Lanes G, class R, class X, Scalar T>
  KOBALT_LANE static Report run(const G& group, const R& routine, const X& x, Work<T> /*work*/) {
    TileQr<T, G, QrTiling<T, F>> tile(R::factors ? group.in_step(x.a.shape()) : group);
    routine.on_columns(tile, x);
    return {};
  }
};

struct QrOnTile : ReflectorsOnTile {
  template <class T>
  using BatchFits = std::conditional_t<std::same_as<T, double>,
                                       List<Fit<48, 48, 32, 576>, Fit<64, 64, 32, 512>>, List<>>;
  static constexpr int batch_from = 32;
  template <class T, class F>
  static constexpr int batch_blocks() {
    return 2;
  }
};

}  // namespace KOBALT_ABI

template <KernelScalar T>
struct Qr : Routine {
  using Value = T;
  static constexpr bool reports = false;
  static constexpr bool differentiable = true;
  /// Whether it makes the reflectors, so that the shape of A says all that it will do.
  static constexpr bool factors = true;
  const char* name = "kobalt::qr";

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<X> a;
    Of<X> tau;
  };

  template <class F, class... X>
  KOBALT_INLINE static void each(const F& f, X&... x) {
    f(in_place("A"), x.a...);
    f(output<Form::vector>("tau"), x.tau...);
  }

  template <class X>
  KOBALT_INLINE static constexpr Misfit misfit(const X& x) {
    return steps_misfit("tau", shape_of(x.tau).rows, "A", shape_of(x.a));
  }
  template <class X>
  KOBALT_INLINE static constexpr std::size_t workspace(const X& x, Ownership /*of_a*/) {
    return x.a.cols;
  }
  template <class X>
  KOBALT_INLINE static std::int64_t breadth(const X& x) {
    return reflector_breadth(x.a);
  }

  template <Worker W, Number X>
  KOBALT_INLINE static Outcome<X> general(const W& worker, const Operands<Matrix, X>& x,
                                          Work<X> work) {
    scaled_qr(worker, x.a, x.tau.col(0).first(smaller(x.a.rows, x.a.cols)),
              real_parts(work.arena.vector(x.a.cols)));
    return {};
  }
  template <class Holder>
  KOBALT_LANE static void on_columns(Holder& holder, const Operands<Matrix>& x) {
    holder.factor(x.a, x.tau.col(0).first(smaller(x.a.rows, x.a.cols)));
  }

  using Kernels = List<QrInRegisters<T>, OnContiguousRows<QrOnTile, 20, Fit<32, 32, 16, 512>>,
                       StagedColumns, QrOnTile, BlockStrips, AlongColumns, General>;
};

}  // namespace kobalt::impl
