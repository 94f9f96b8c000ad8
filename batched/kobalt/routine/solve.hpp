// A X = B, for a square A.
#pragma once

#include "kobalt/algorithm/careful_system.hpp"
#include "kobalt/algorithm/cofactors.hpp"
#include "kobalt/call/candidates.hpp"
#include "kobalt/kernel/tile_lu.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

/// A copy of the matrix, the notes for equilibrating it, and a copy of one right-hand side.
template <KernelScalar T>
struct SquareQuery {
  int nrhs = 0;  ///< X holds them, so they take no more

  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a) const {
    return larger(Arena<T>::matrix_size(a.rows, a.cols), std::size_t{1}) +
           (notes_a_row + 1) * static_cast<std::size_t>(a.rows);
  }
};

/// What the routines on a square LU share.
template <KernelScalar T>
struct SquareRoutine : Routine {
  static constexpr bool has_fallback = true;

  template <class X>
  KOBALT_INLINE static constexpr std::size_t workspace(const X& x, Ownership of_a) {
    if (of_a == Ownership::overwritten) return 0;
    return of_a == Ownership::borrowed ? fallback_workspace(x)
                                       : try_vectors * static_cast<std::size_t>(x.a.rows);
  }
  template <class X>
  KOBALT_INLINE static constexpr std::size_t fallback_workspace(const X& x) {
    return SquareQuery<T>{}(shape_of(x.a));
  }
};

/// The fallback's workspace. It keeps A unless that was given up.
template <KernelScalar T>
struct FallbackWorkspace {
  Matrix<const T> a;  ///< or none
  Matrix<T> lu;
  Vector<T> notes;

  KOBALT_INLINE static FallbackWorkspace take(Work<T>& work, Matrix<const T> a) {
    if (work.of_a == Ownership::overwritten) return {{}, writable(a), {}};
    return {a, work.arena.matrix(a.rows, a.cols), work.arena.vector(notes_a_row * a.rows)};
  }
};

/// The operands of a first try, as the caller gave them.
template <class Lent, class X>
KOBALT_INLINE auto original_of([[maybe_unused]] const Lent& work, [[maybe_unused]] const X& x) {
  if constexpr (Lent::is_copy) {
    return work.original();
  } else {
    return x;
  }
}

/// The first try for a thread's small matrix, with up to `Most` right-hand sides, which go into
/// an array. X may be in an input's place, so a try that fails must not write it.
template <int Most, KnownSides Kind, Worker W, Number X, class Original>
KOBALT_INLINE Result<X> try_aside(const W& worker, Matrix<X> lu, Matrix<const X> b, Matrix<X> x,
                                  int cols, const Original& original) {
  X own[bound_of<W>][Most];
  const Matrix<X> sides = slice(own).block(0, 0, bound_of<W>, cols);
  Kind == KnownSides::any ? copy_matrix(worker, b, sides) : set_identity(worker, sides);
  const Result<X> outcome = try_system<Kind>(worker, lu, sides, Arena<X>(nullptr), original);
  if (!outcome.needs_fallback)
    copy_matrix(worker, sides.as_const(), x.block(0, 0, sides.rows, cols));
  return outcome;
}

/// `TileLu::solve`, for level rows.
template <class Tile, Scalar T, class Load>
KOBALT_LANE Result<> try_on_tile(Tile& tile, Matrix<const T> a, Matrix<T> lu, const Load& load,
                                 Matrix<T> x) {
  const bool level = tile.survey_rows(a);
  const auto found = tile.solve(a, lu, load, x, [&](bool suspect) { return level && !suspect; });
  return first_try<T>(level && found.sound && !found.suspect);
}

/// The routine's `on_tile(lu, x, the place for the factors)`, with `sides(x)` right-hand sides.
struct SystemOnTile {
  template <class B, Lanes G, class R, class X, Scalar T>
  KOBALT_LANE static Result<> run(const G& group, const R& routine, const X& x, Work<T> work) {
    using L = LuTiling<T, B>;
    // It does not start on what it would destroy before it is sure.
    if ((L::strips && work.of_a == Ownership::overwritten) ||
        (R::sides(x) > L::across && R::is_in_place(x)))
      return first_try<T>(false);
    TileLu<T, G, L> lu(group.in_step({x.a.rows, R::sides(x)}), x.a.rows);
    return routine.on_tile(lu, x, work.place_for(x.a));
  }
};

/// A tile that holds only a strip at a time keeps the factors in `work`.
KOBALT_INLINE constexpr void consider_system_tiles(Chooser& c) {
  for_each_lane_bucket(c.site, [&](Bucket bucket) {
    const auto holds = [&] {
      const int cols = tile_shape(c.site.number.bytes, bucket, lu_across(bucket)).cols;
      return cols > 0 && (c.site.has_work || cols == bucket.cols);
    };
    bucket.values_only = c.site.matrix_out == Wanted::no;
    if (!holds()) bucket.values_only = false;
    if (holds()) c.consider(Kernel::tile, bucket, c.fits(bucket));
  });
}

/// `try_system` for one right-hand side, on a warp whose tile holds a strip of A at a time.
struct SolveInStrips {
  template <class B, Lanes G, class R, class X, Scalar T>
  KOBALT_LANE static Result<> run(const G& group, const R& /*routine*/, const X& x, Work<T> work) {
    using L = LuTiling<T, B>;
    static_assert(L::strips && G::width >= 32);
    const LaneWorker<G> worker{group};
    const int n = x.a.rows;
    const Matrix<T> lu = work.place_for(x.a);
    const Vector<Real<T>> factors = real_parts(work.arena.vector(n));
    const Vector<T> spare = work.arena.vector(n);
    const Matrix<T> own = as_column(work.arena.vector(n));
    const Vector<Real<T>> weights = real_parts(work.arena.vector(n));
    TileLu<T, G, L> tile(group, n);
    RowScaling<T> rows{true, true};
    if (!KOBALT_LIKELY(tile.survey_rows(x.a))) {
      copy_matrix(worker, x.a, lu);
      worker.sync();
      rows = choose_row_factors(worker, lu.as_const(), factors, real_parts(spare));
      tile.scale_rows(factors);
    }
    const auto found = tile.solve(
        x.a, lu, [&](auto& sides, int) { sides.load(x.b); }, own, [](bool) { return true; });
    worker.sync();
    bool sure = found.sound && !(found.suspect && rows.level);
    if (sure && !rows.level) {
      sure = !refine(worker, x.a, x.b.col(0), own.col(0), {spare, weights}, found.suspect, true, 1,
                     [&](Vector<T> r) { tile.solve_again(lu, r); }) &&
             is_finite(worker, own);
    }
    if (sure) copy_matrix(worker, own.as_const(), x.x);
    return first_try<T>(sure);
  }
};

/// The routine's `by_cofactors<n>(x, proceed)`.
struct ByCofactors {
  template <int N, class R, class X, class Proceed, class T = typename R::Value>
  KOBALT_INLINE static bool attempt(const R& routine, const X& x, Result<typename R::Value>& result,
                                    const Proceed& proceed) {
    result = direct_result<T>(Mask<T>(true));
    return routine.template by_cofactors<N>(x, proceed);
  }
};

}  // namespace KOBALT_ABI

template <KernelScalar T>
struct Solve : SquareRoutine<T> {
  using Value = T;
  static constexpr const char* name = "kobalt::solve";
  static constexpr bool differentiable = true;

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
  KOBALT_INLINE static constexpr ShapeError shape_error(const X& x) {
    if (x.a.rows != x.a.cols) return square_error("A", shape_of(x.a));
    return system_error(shape_of(x.a), shape_of(x.b), shape_of(x.x));
  }

  template <class X>
  KOBALT_INLINE static std::int64_t breadth(const X& x) {
    return larger(x.a.rows, x.x.cols);
  }
  template <class X>
  static std::int64_t refined_rows(const X& x) {
    return x.x.cols > 1 ? x.x.rows : 0;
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
    return staged_size_of(x.a) + staged_size_of(x.x) + Solve::workspace(x, Ownership::staged);
  }

  template <Worker W, Number X, std::derived_from<Work<X>> Lent>
  KOBALT_INLINE static Result<X> general(const W& worker, const Operands<Matrix, X>& x, Lent work) {
    const auto original = [&]() KOBALT_BODY {
      const auto given = original_of(work, x);
      return System<X>{given.a, given.b};
    };
    if (!Lent::is_copy && (work.of_a == Ownership::overwritten || x.b.data == x.x.data))
      return first_try<X>(Mask<X>(false));
    const Matrix<X> lu = work.copy_of(worker, x.a);
    if constexpr (bound_of<W> > 0 && !Packed<X>) {
      if (x.x.cols == 1) return try_aside<1, KnownSides::any>(worker, lu, x.b, x.x, 1, original);
      if (x.x.cols > 8) return first_try<X>(false);
      return try_aside<8, KnownSides::any>(worker, lu, x.b, x.x, x.x.cols, original);
    } else {
      if (x.b.data != x.x.data) {
        copy_matrix(worker, x.b, x.x);
        worker.sync();
      }
      return try_system<KnownSides::any>(worker, lu, x.x, work.arena, original);
    }
  }

  template <Worker W, std::derived_from<Work<T>> Lent>
  KOBALT_INLINE Result<> fallback(const W& worker, const Operands<Matrix>& x, Lent work) const {
    const FallbackWorkspace<T> workspace = FallbackWorkspace<T>::take(work, x.a);
    Matrix<const T> b = workspace.a.empty() ? workspace.a : original_of(work, x).b;
    if (b.data == x.x.data && !b.empty()) {  // There is room to keep one column.
      const Matrix<T> kept = as_column(work.arena.vector(b.rows)).block(0, 0, b.rows, b.cols == 1);
      copy_matrix(worker, b, kept);
      b = kept.as_const();
    }
    if (!workspace.a.empty()) copy_matrix(worker, x.a, workspace.lu);
    if (x.b.data != x.x.data) copy_matrix(worker, x.b, x.x);
    worker.sync();
    return solve_system(worker, System<T>{workspace.a, b}, workspace.lu, x.x, workspace.notes,
                        options);
  }

  Solve<Lane<T>> for_one_lane() const { return {{}, options}; }

  template <int N, Number X, class Proceed>
  KOBALT_INLINE static bool by_cofactors(const Operands<Matrix, X>& x, const Proceed& proceed) {
    return solve_by_cofactors<N>(x.a, x.b, x.x, proceed);
  }
  KOBALT_INLINE static int sides(const Operands<Matrix>& x) { return x.x.cols; }
  KOBALT_INLINE static bool is_in_place(const Operands<Matrix>& x) { return x.b.data == x.x.data; }
  template <class Tile>
  KOBALT_LANE static Result<> on_tile(Tile& tile, const Operands<Matrix>& x, Matrix<T> lu) {
    const auto load = [&](auto& sides, int first) { sides.load(x.b.from(0, first)); };
    return try_on_tile(tile, x.a, lu, load, x.x);
  }

  using ClosedForm = ByCofactors;
  using Registers = InRegisters;
  using OnLanes = SystemOnTile;
  using InStrips = SolveInStrips;

  template <class X>
  KOBALT_INLINE static void describe(const X& x, Task& task) {
    task.sides = shape_of(x.x).cols;
  }

  KOBALT_INLINE static constexpr void choose(Chooser& c) {
    // These kernels of the batch level hold one right-hand side as they do A.
    const bool one = c.task.sides == 1;
    consider_closed_forms(c);
    consider_packed_cofactors(c, one);
    consider_registers(c, elimination_orders(c.site), one);
    consider_staged_rows(c, one);
    consider_staged_lanes(c, elimination_needs(c.site));
    if (c.site.number.part_bytes() == 8) {  // In single precision, a block is faster.
      consider_unstaged(
          c, Kernel::tile_strips,
          {.rows = 64, .cols = 64, .lanes = 32, .bytes = 512, .blocks = 4, .values_only = true},
          one);
    }
    consider_system_tiles(c);
    consider_unblocked_system(c, c.task.sides);
    otherwise_general(c, Kernel::panels, in_blocks(c, c.task.sides));
  }
};

}  // namespace kobalt::impl
