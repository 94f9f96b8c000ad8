// P A = L U in place.
#pragma once

#include "kobalt/algorithm/lu.hpp"
#include "kobalt/call/candidates.hpp"
#include "kobalt/kernel/tile_lu.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

struct LuOnTile {
  template <class B, Lanes G, class R, class X, Scalar T>
  KOBALT_LANE static Result<> run(const G& group, const R& /*routine*/, const X& x,
                                  Work<T> /*work*/) {
    return TileLu<T, G, LuTiling<T, B>>(group.in_step(x.a.shape()), x.a.rows)
        .factor(x.a, x.pivots.col(0));
  }
};

}  // namespace KOBALT_ABI

template <KernelScalar T, PlaceNumber I = int>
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
  KOBALT_INLINE constexpr ShapeError shape_error(const X& x) const {
    const Shape a = shape_of(x.a);
    const int length = shape_of(x.pivots).rows;
    const ShapeError steps = steps_error("pivots", length, "A", a);
    return steps ? steps : places_error("pivots", length, a.rows, largest_pivot, a);
  }

  template <class X>
  static constexpr bool can_fit(const X& x) {
    return !Lu{}.shape_error(x);
  }

  template <Worker W, Number X>
  KOBALT_INLINE static Result<X> general(const W& worker, const Operands<Matrix, X>& x,
                                         Work<X> /*work*/) {
    return pivoted_lu(worker, x.a, x.pivots.col(0));
  }

  template <class X>
  static int order_rounded_as_packs(const X& x) {
    return smaller(shape_of(x.a).rows, shape_of(x.a).cols);
  }

  using Registers = InRegisters;
  using OnLanes = LuOnTile;

  KOBALT_INLINE static constexpr void choose(Chooser& c) {
    consider_registers(c, elimination_orders(c.site));
    consider_staged_rows(c);
    consider_group(c, Kernel::tile,
                   {.rows = 40, .cols = 40, .lanes = 32, .bytes = 400, .blocks = 3}, 32);
    consider_group(c, Kernel::tile,
                   {.rows = 48, .cols = 48, .lanes = 32, .bytes = 288, .blocks = 3}, 32);
    consider_group(c, Kernel::tile,
                   {.rows = 56, .cols = 56, .lanes = 32, .bytes = 392, .blocks = 3}, 32);
    consider_group(c, Kernel::tile,
                   {.rows = 64, .cols = 64, .lanes = 32, .bytes = 256, .blocks = 3}, 32);
    for_each_lane_bucket(c.site, [&](const Bucket& bucket) {
      if (tile_shape(c.site.number.bytes, bucket, lu_across(bucket)).cols > 0)
        c.consider(Kernel::tile, bucket, c.fits(bucket));
    });
    consider_unstaged_panels(c, c.task.contiguous_rows);
    otherwise_general(c, Kernel::panels, in_blocks(c, 0));
  }
};

}  // namespace kobalt::impl
