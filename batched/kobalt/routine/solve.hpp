// A X = B, for a square A.
#pragma once

#include "kobalt/algorithm/cofactors.hpp"
#include "kobalt/algorithm/linear_system.hpp"
#include "kobalt/call/kernels.hpp"
#include "kobalt/kernel/tile_lu.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

/// A copy of the matrix, and the notes for equilibrating it.
template <KernelScalar T>
struct SquareQuery {
  int nrhs = 0;  ///< X holds them, so they take no more

  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a) const {
    return larger(Arena<T>::matrix_size(a.rows, a.cols), std::size_t{1}) + notes_size(a.rows);
  }
};

template <KernelScalar T>
KOBALT_INLINE constexpr std::size_t square_workspace(Shape a, Ownership of_a) {
  if (of_a == Ownership::overwritten) return 0;
  return of_a == Ownership::borrowed ? SquareQuery<T>{}(a) : notes_size(a.rows);
}

template <KernelScalar T>
KOBALT_INLINE Vector<T> notes_in(Work<T>& work, int n) {
  return work.arena.vector(static_cast<int>(work.of_a == Ownership::borrowed ? notes_size(n) : 0));
}

/// The first try on a copy, and else the whole method.
template <class Lent, Worker W, Number X>
KOBALT_INLINE Outcome<X> solve_with([[maybe_unused]] Lent& work, [[maybe_unused]] const W& worker,
                                    Matrix<X> lu, Matrix<X> x, [[maybe_unused]] KnownSides sides,
                                    [[maybe_unused]] const SolveOptions& options) {
  if constexpr (Lent::is_copy) {
    return try_system(worker, lu, x, sides);
  } else if constexpr (side_of<W> > 0) {
    return solve_small_system(lu, x, options);
  } else {
    return solve_system(worker, lu, x, notes_in(work, lu.rows), options);
  }
}

/// The same for a thread's small matrix, with up to `Most` right-hand sides, which go into
/// an array. X may be in an input's place, so a try that fails must not write it.
template <int Most, KnownSides Kind, class Lent, Worker W, Number X>
KOBALT_INLINE Outcome<X> solve_aside(Lent& work, const W& worker, Matrix<X> lu, Matrix<const X> b,
                                     Matrix<X> x, int cols, const SolveOptions& options) {
  X own[side_of<W>][Most];
  const Matrix<X> sides = slice(own).block(0, 0, side_of<W>, cols);
  Kind == KnownSides::any ? copy_matrix(worker, b, sides) : set_identity(worker, sides);
  const Outcome<X> outcome = solve_with(work, worker, lu, sides, Kind, options);
  if (!Lent::is_copy || outcome.converged)
    copy_matrix(worker, sides.as_const(), x.block(0, 0, sides.rows, cols));
  return outcome;
}

/// The routine's `on_tile(lu, x, the place for the factors)`, with `sides(x)` right-hand sides.
template <bool MatrixOut>
struct SystemOnTile : OnLanes {
  static constexpr Wanted matrix_out = MatrixOut ? Wanted::either : Wanted::no;
  template <class T, class F>
  static constexpr bool needs_work = LuTiling<T, F, MatrixOut>::strips;

  template <Scalar T, class F>
  KOBALT_INLINE static constexpr bool holds() {
    return LuTiling<T, F, MatrixOut>::cols > 0;
  }
  template <class F, Lanes G, class R, class X, Scalar T>
  KOBALT_LANE static Report run(const G& group, const R& routine, const X& x, Work<T> work) {
    using L = LuTiling<T, F, MatrixOut>;
    // It does not start on what it would destroy before it is sure.
    if ((L::strips && work.of_a == Ownership::overwritten) ||
        (R::sides(x) > L::across && R::is_in_place(x)))
      return first_try<T>(false);
    TileLu<T, G, L> lu(group.in_step({x.a.rows, R::sides(x)}), x.a.rows);
    return routine.on_tile(lu, x, work.place_for(x.a));
  }
};

/// The routine's `by_cofactors<n>(x)`.
struct ByCofactors {
  template <class T>
  static constexpr bool has = true;

  template <int N, class R, class X>
  KOBALT_INLINE static bool attempt_at(const R& routine, const X& x, Report& report) {
    report = {0, true, true};
    return routine.template by_cofactors<N>(x);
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
  static constexpr bool tries_twice = true;
  static constexpr bool works_in_place = true;
  static constexpr bool may_overwrite = true;
  SolveOptions options;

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
  KOBALT_INLINE static constexpr Misfit misfit(const X& x) {
    if (x.a.rows != x.a.cols) return square_misfit("A", shape_of(x.a));
    return system_misfit(shape_of(x.a), shape_of(x.b), shape_of(x.x));
  }
  template <class X>
  KOBALT_INLINE static constexpr std::size_t workspace(const X& x, Ownership of_a) {
    return square_workspace<T>(shape_of(x.a), of_a);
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
    return staged_size_of(x.a) + staged_size_of(x.x) + workspace(x, Ownership::staged);
  }

  template <Worker W, Number X, std::derived_from<Work<X>> Lent>
  KOBALT_INLINE Outcome<X> general(const W& worker, const Operands<Matrix, X>& x, Lent work) const {
    const Matrix<X> lu = work.copy_of(worker, x.a);
    if constexpr (side_of<W> > 0 && !Packed<X>) {
      if (x.x.cols == 1)
        return solve_aside<1, KnownSides::any>(work, worker, lu, x.b, x.x, 1, options);
      if (x.x.cols <= 8)
        return solve_aside<8, KnownSides::any>(work, worker, lu, x.b, x.x, x.x.cols, options);
      if (Lent::is_copy) return first_try<X>(false);
    }
    if (x.b.data != x.x.data) {
      copy_matrix(worker, x.b, x.x);
      worker.sync();
    }
    return solve_with(work, worker, lu, x.x, KnownSides::any, options);
  }
  template <int N>
  KOBALT_INLINE static bool by_cofactors(const Operands<Matrix>& x) {
    return solve_by_cofactors<N>(x.a, x.b, x.x);
  }
  KOBALT_INLINE static int sides(const Operands<Matrix>& x) { return x.x.cols; }
  KOBALT_INLINE static bool is_in_place(const Operands<Matrix>& x) { return x.b.data == x.x.data; }
  template <class Tile>
  KOBALT_LANE static Report on_tile(Tile& tile, const Operands<Matrix>& x, Matrix<T> lu) {
    return tile.solve(
        x.a, lu, [&](auto& sides, int first) { sides.load(x.b.from(0, first)); }, x.x);
  }

  using Kernels = List<ClosedForm<ByCofactors>, WithOneSide<EliminationInRegisters<T>>,
                       WithOneSide<StagedRows>, LightStagedLanes<T>,
                       WithOneSide<WithSharedWork<SystemOnTile<false>, Fit<64, 64, 32, 512>>>,
                       SystemOnTile<false>, SystemOnTile<true>, General>;
};

}  // namespace kobalt::impl
