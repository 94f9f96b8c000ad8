// X = exp(A).
#pragma once

#include "kobalt/algorithm/exponential.hpp"
#include "kobalt/call/candidates.hpp"
#include "kobalt/kernel/lane_product.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

template <KernelScalar T>
struct ExpmQuery {
  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a) const {
    return larger(exponential_size<T>(tall(a).rows), std::size_t{1});
  }
};

struct ExpmInRegisters : InRegisters {
  template <class B, class R, class X, class E>
  KOBALT_INLINE static Result<E> run(const R& routine, const X& x, Work<E> /*work*/) {
    E workspace[exponential_size<E>(B::order)];
    return routine.general(Unrolled<B::order>{}, x, Work<E>{Arena<E>(&workspace[0])});
  }
};

}  // namespace KOBALT_ABI

template <KernelScalar T>
struct Expm : Routine {
  using Value = T;
  static constexpr const char* name = "kobalt::expm";
  static constexpr bool differentiable = true;

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<const X> a;
    Of<X> x;
  };

  template <class F, class... X>
  KOBALT_INLINE static void each(const F& f, X&... x) {
    f(input("A"), x.a...);
    f(output("X"), x.x...);
  }

  template <class X>
  KOBALT_INLINE static constexpr ShapeError shape_error(const X& x) {
    return like_square_error("X", shape_of(x.x), shape_of(x.a));
  }
  template <class X>
  KOBALT_INLINE static constexpr std::size_t workspace(const X& x, Ownership /*of_a*/) {
    return ExpmQuery<T>{}(shape_of(x.a));
  }
  /// Past a group of lanes, a warp for each 16 x 16 tile of a product.
  template <class X>
  KOBALT_INLINE static std::int64_t breadth(const X& x) {
    const std::int64_t tiles = (x.a.rows + 15) / 16;
    return tiles > 1 ? 32 * tiles * tiles : x.a.rows;
  }

  template <Worker W, Number X>
  KOBALT_INLINE static Result<X> general(const W& worker, const Operands<Matrix, X>& x,
                                         Work<X> work) {
    return Exponential<W, X>(worker, x.a.rows, work.arena).run(x.a, x.x);
  }

  using Registers = ExpmInRegisters;

  KOBALT_INLINE static constexpr void choose(Chooser& c) {
    const NumberKind number = c.site.number;
    consider_registers(c, {.in_kernel = order_within(number, 128),
                           .gpu_batch = number.is_complex ? 2 : 3,
                           .live = 14});
    consider_unstaged(c, Kernel::unstaged_lanes, {.rows = 8, .cols = 8, .lanes = 4, .blocks = 8});
    consider_unstaged(c, Kernel::unstaged_lanes,
                      {.rows = 16, .cols = 16, .lanes = 16, .blocks = 8});
    consider_unstaged_panels(c,
                             c.task.size.rows > (number.is_complex && number.bytes == 8 ? 60 : 88));
    // Seven matrices of packs soon leave the nearest cache.
    otherwise_general(c, Kernel::unstaged_block, {Kernel::along_rows, 23});
  }
};

}  // namespace kobalt::impl
