// X = A^-1.
#pragma once

#include "kobalt/call/kernels.hpp"
#include "kobalt/routine/solve.hpp"

namespace kobalt::impl {

template <KernelScalar T>
struct Inverse : Routine {
  using Value = T;
  static constexpr const char* name = "kobalt::inverse";
  static constexpr bool differentiable = true;
  static constexpr bool tries_twice = true;
  static constexpr bool works_in_place = true;
  SolveOptions options;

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
  KOBALT_INLINE static constexpr Misfit misfit(const X& x) {
    return like_square_misfit("X", shape_of(x.x), shape_of(x.a));
  }
  template <class X>
  KOBALT_INLINE static constexpr std::size_t workspace(const X& x, Ownership of_a) {
    return square_workspace<T>(shape_of(x.a), of_a);
  }

  template <Worker W, Number X, std::derived_from<Work<X>> Lent>
  KOBALT_INLINE Outcome<X> general(const W& worker, const Operands<Matrix, X>& x, Lent work) const {
    const Matrix<X> lu = work.copy_of(worker, x.a);
    if constexpr (side_of<W> > 0 && !Packed<X>) {
      return solve_aside<side_of<W>, KnownSides::identity>(work, worker, lu, {}, x.x, side_of<W>,
                                                           options);
    } else {
      set_identity(worker, x.x);
      return solve_with(work, worker, lu, x.x, KnownSides::identity, options);
    }
  }
  template <int N>
  KOBALT_INLINE static bool by_cofactors(const Operands<Matrix>& x) {
    return inverse_by_cofactors<N>(x.a, x.x);
  }
  KOBALT_INLINE static int sides(const Operands<Matrix>& x) { return x.x.cols; }
  KOBALT_INLINE static bool is_in_place(const Operands<Matrix>& x) { return x.a.data == x.x.data; }
  template <class Tile>
  KOBALT_LANE static Report on_tile(Tile& tile, const Operands<Matrix>& x, Matrix<T> lu) {
    const auto identity = [](auto& sides, int first) { sides.set_identity(first); };
    return tile.solve(x.a, lu, identity, x.x);
  }

  using Kernels = List<ClosedForm<ByCofactors>, InRegisters<T, 3, 3, 4>, LightStagedLanes<T>,
                       SystemOnTile<true>, General>;
};

}  // namespace kobalt::impl
