// A X = B, for a square A.
#pragma once

#include "kobalt/algorithm/linear_system.hpp"
#include "kobalt/call/kernels.hpp"
#include "kobalt/kernel/tile_lu.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

/// A copy of the matrix.
template <KernelScalar T>
struct SquareQuery {
  int nrhs = 0;  ///< X holds them, so they take no more

  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a) const {
    return larger(Arena<T>::matrix_size(a.rows, a.cols), std::size_t{1});
  }
};

/// The routine's `on_tile(lu, x, the place for the factors)`, with `sides(x)` right-hand sides.
template <bool MatrixOut>
struct SystemOnTile : OnLanes {
  static constexpr Wanted matrix_out = MatrixOut ? Wanted::either : Wanted::no;

  template <Scalar T, class F>
  KOBALT_INLINE static constexpr bool holds() {
    return LuTiling<T, F, MatrixOut>::cols > 0;
  }
  template <class F, Lanes G, class R, class X, Scalar T>
  KOBALT_LANE static Report run(const G& group, const R& routine, const X& x, Work<T> work) {
    TileLu<T, G, LuTiling<T, F, MatrixOut>> lu(group.in_step({x.a.rows, R::sides(x)}), x.a.rows);
    return routine.on_tile(lu, x, work.place_for(x.a));
  }
};

/// At the batch level, only for one right-hand side: it holds that as it does A.
template <class Entry>
struct WithOneSide : Entry {
  template <class R, class X>
  KOBALT_INLINE static bool takes(const R& /*routine*/, const X& x) {
    return !std::derived_from<decltype(x.x), Layout> || x.x.cols == 1;
  }
};

}  // namespace KOBALT_ABI

template <KernelScalar T>
struct Solve : Routine {
  using Value = T;
  static constexpr const char* name = "kobalt::solve";
  static constexpr bool differentiable = true;

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<const X> a;
    Of<const X> b;
    Of<X> x;
  };

  template <class F, class... X>
  KOBALT_INLINE static void each(const F& f, X&... x) {
    f(input("A"), x.a...);
    f(input<Form::columns>("B"), x.b...);
    f(output<Form::columns>("X"), x.x...);
  }

  template <class X>
  KOBALT_INLINE static Misfit misfit(const X& x) {
    if (x.a.rows != x.a.cols) return square_misfit("A", shape_of(x.a));
    return system_misfit(shape_of(x.a), shape_of(x.b), shape_of(x.x));
  }
  template <class X>
  KOBALT_INLINE static std::size_t workspace(const X& x, Ownership of_a) {
    return of_a == Ownership::borrowed ? SquareQuery<T>{}(shape_of(x.a)) : 0;
  }
  template <class X>
  KOBALT_INLINE static std::int64_t breadth(const X& x) {
    return larger(x.a.rows, x.x.cols);
  }

  /// B is staged where X will be.
  template <Worker W, Number X>
  KOBALT_INLINE static Operands<Matrix, X> stage(const W& worker, Arena<X>& arena,
                                                 const Operands<Batch>& x) {
    const Matrix<X> a = stage_matrix(worker, arena, x.a);
    const Matrix<X> sides = stage_matrix(worker, arena, x.x);
    return {a.as_const(), sides.as_const(), sides};
  }
  KOBALT_INLINE static std::size_t staged_size(const Operands<Batch>& x) {
    return staged_size_of(x.a) + staged_size_of(x.x);
  }

  template <Worker W, Number X>
  KOBALT_INLINE static Outcome<X> general(const W& worker, const Operands<Matrix, X>& x,
                                          Work<X> work) {
    const Matrix<X> lu = work.copy_of(worker, x.a);
    if constexpr (bound_of<W> > 0 && !Packed<X>) {
      if (x.x.cols == 1) {  // It joins A in the registers.
        X side[bound_of<W>][1];
        copy_matrix(worker, x.b, slice(side));
        const Outcome<X> outcome = solve_system(worker, lu, slice(side));
        copy_matrix(worker, slice(side).as_const(), x.x.block(0, 0, lu.rows, 1));
        return outcome;
      }
    }
    // An unrolled thread must know the height too.
    const Matrix<X> solution = bound_of<W> > 0 ? x.x.block(0, 0, lu.rows, x.x.cols) : x.x;
    if (x.b.data != x.x.data) {
      copy_matrix(worker, x.b, solution);
      worker.sync();
    }
    return solve_system(worker, lu, solution);
  }
  KOBALT_INLINE static int sides(const Operands<Matrix>& x) { return x.x.cols; }
  template <class Tile>
  KOBALT_LANE static Report on_tile(Tile& tile, const Operands<Matrix>& x, Matrix<T> lu) {
    return tile.solve(
        x.a, lu, [&](auto& sides, int first) { sides.load(x.b.from(0, first)); }, x.x);
  }

  using Kernels = List<WithOneSide<EliminationInRegisters<T>>, WithOneSide<StagedRows>,
                       LightStagedLanes<T>, SystemOnTile<false>, SystemOnTile<true>, General>;
};

}  // namespace kobalt::impl
