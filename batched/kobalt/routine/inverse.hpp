// X = A^-1.
#pragma once

#include "kobalt/call/candidates.hpp"
#include "kobalt/routine/solve.hpp"

namespace kobalt::impl {

template <KernelScalar T>
struct Inverse : SquareRoutine<T> {
  using Value = T;
  static constexpr const char* name = "kobalt::inverse";
  static constexpr bool differentiable = true;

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
  KOBALT_INLINE static constexpr ShapeError shape_error(const X& x) {
    return like_square_error("X", shape_of(x.x), shape_of(x.a));
  }

  template <Worker W, Number X, std::derived_from<Work<X>> Lent>
  KOBALT_INLINE static Result<X> general(const W& worker, const Operands<Matrix, X>& x, Lent work) {
    const auto original = [&]() KOBALT_BODY { return System<X>{original_of(work, x).a, {}}; };
    if (!Lent::is_copy && x.a.data == x.x.data) return first_try<X>(Mask<X>(false));
    const Matrix<X> lu = work.copy_of(worker, x.a);
    if constexpr (constexpr int n = bound_of<W>; n > 0 && !Packed<X>) {
      return try_aside<n, KnownSides::identity>(worker, lu, {}, x.x, n, original);
    } else {
      set_identity(worker, x.x);
      return try_system<KnownSides::identity>(worker, lu, x.x, work.arena, original);
    }
  }

  template <Worker W>
  KOBALT_INLINE Result<> fallback(const W& worker, const Operands<Matrix>& x, Work<T> work) const {
    const FallbackWorkspace<T> workspace = FallbackWorkspace<T>::take(work, x.a);
    copy_matrix(worker, x.a, workspace.lu);
    worker.sync();
    set_identity(worker, x.x);
    const System<T> given{x.a.data == x.x.data ? Matrix<const T>{} : x.a, {}};
    return solve_system(worker, given, workspace.lu, x.x, workspace.notes, options);
  }

  Inverse<Lane<T>> for_one_lane() const { return {{}, options}; }

  template <int N, Number X, class Proceed>
  KOBALT_INLINE static bool by_cofactors(const Operands<Matrix, X>& x, const Proceed& proceed) {
    return inverse_by_cofactors<N>(x.a, x.x, proceed);
  }
  KOBALT_INLINE static int sides(const Operands<Matrix>& x) { return x.x.cols; }
  KOBALT_INLINE static bool is_in_place(const Operands<Matrix>& x) { return x.a.data == x.x.data; }
  template <class Tile>
  KOBALT_LANE static Result<> on_tile(Tile& tile, const Operands<Matrix>& x, Matrix<T> lu) {
    const auto identity = [](auto& sides, int first) { sides.set_identity(first); };
    return try_on_tile(tile, x.a, lu, identity, x.x);
  }

  using ClosedForm = ByCofactors;
  using Registers = InRegisters;
  using OnLanes = SystemOnTile;

  KOBALT_INLINE static constexpr void choose(Chooser& c) {
    consider_closed_forms(c);
    consider_packed_cofactors(c);
    consider_registers(
        c,
        {.in_kernel = thread_order(c.site), .cpu_batch = 3, .gpu_batch = 3, .live = 4, .packs = 4});
    consider_staged_lanes(c, elimination_needs(c.site));
    consider_system_tiles(c);
    consider_unblocked_system(c, c.task.size.cols);
    otherwise_general(c, Kernel::panels, in_blocks(c, c.task.size.cols));
  }
};

}  // namespace kobalt::impl
