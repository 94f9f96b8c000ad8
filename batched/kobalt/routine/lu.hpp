// P A = L U in place.
#pragma once

#include "kobalt/algorithm/lu.hpp"
#include "kobalt/call/kernels.hpp"
#include "kobalt/kernel/tile_lu.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

struct LuOnTile : OnLanes {
  template <class T>
  using BatchFits =
      List<Fit<40, 40, 32, 400>, Fit<48, 48, 32, 288>, Fit<56, 56, 32, 392>, Fit<64, 64, 32>>;
  static constexpr int batch_from = 32;

  template <Scalar T, class F>
  KOBALT_INLINE static constexpr bool holds() {
    return LuTiling<T, F>::cols > 0;
  }
  template <class F, Lanes G, class R, class X, Scalar T>
  KOBALT_LANE static Report run(const G& group, const R& /*routine*/, const X& x,
                                Work<T> /*work*/) {
    return TileLu<T, G, LuTiling<T, F>>(group.in_step(x.a.shape()), x.a.rows)
        .factor(x.a, x.pivots.col(0));
  }
};

}  // namespace KOBALT_ABI

template <KernelScalar T, std::integral I = int>
struct Lu : Routine {
  using Value = T;
  static constexpr const char* name = "kobalt::lu";
  static constexpr bool differentiable = true;
  int largest_pivot = std::numeric_limits<int>::max();

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<X> a;
    Of<Place<X, I>> pivots;
  };

  template <class F, class... X>
  KOBALT_INLINE static void each(const F& f, X&... x) {
    f(in_place("A"), x.a...);
    f(output<Form::vector>("pivots"), x.pivots...);
  }

  template <class X>
  KOBALT_INLINE constexpr Misfit misfit(const X& x) const {
    const Shape a = shape_of(x.a);
    const int length = shape_of(x.pivots).rows;
    const Misfit steps = steps_misfit("pivots", length, "A", a);
    return steps ? steps : places_misfit("pivots", length, a.rows, largest_pivot, a);
  }

  template <class X>
  static constexpr bool can_fit(const X& x) {
    return !Lu{}.misfit(x);
  }

  template <Worker W, Number X>
  KOBALT_INLINE static Outcome<X> general(const W& worker, const Operands<Matrix, X>& x,
                                          Work<X> /*work*/) {
    return pivoted_lu(worker, x.a, x.pivots.col(0));
  }

  using Kernels = List<EliminationInRegisters<T>, StagedRows, LuOnTile, General>;
};

}  // namespace kobalt::impl
