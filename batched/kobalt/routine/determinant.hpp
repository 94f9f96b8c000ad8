// d = det A, or its sign and the logarithm of its modulus.
#pragma once

#include "kobalt/algorithm/determinant.hpp"
#include "kobalt/call/candidates.hpp"
#include "kobalt/routine/solve.hpp"

namespace kobalt::impl {

template <KernelScalar T>
struct Determinant : SquareRoutine<T> {
  using Value = T;
  static constexpr bool differentiable = true;

  static constexpr bool may_overwrite = true;
  static constexpr bool gives_numbers = true;
  const char* name;
  bool logarithmic;

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<const X> a;
    // In a user's kernel, these are each lane's own.
    Of<X> d;              ///< or the sign
    Of<Real<X>> log_abs;  ///< or none
  };

  template <class F, class... X>
  KOBALT_INLINE void each(const F& f, X&... x) const {
    f(input("A"), x.a...);
    f(output<Form::number>(logarithmic ? "sign" : "d"), x.d...);
    f(output<Form::number>("log_abs"), x.log_abs...);
  }

  template <class X>
  KOBALT_INLINE static constexpr ShapeError shape_error(const X& x) {
    return square_error("A", shape_of(x.a));
  }
  template <class X>
  KOBALT_INLINE static constexpr std::size_t workspace(const X& x, Ownership of_a) {
    return of_a == Ownership::staged ? 2 * static_cast<std::size_t>(x.a.rows)
                                     : SquareRoutine<T>::workspace(x, of_a);
  }

  template <Worker W, Number X>
  KOBALT_INLINE Result<X> general(const W& worker, const Operands<Matrix, X>& x,
                                  Work<X> work) const {
    if (work.of_a == Ownership::overwritten) return first_try<X>(Mask<X>(false));
    const Matrix<X> lu = work.copy_of(worker, x.a);
    const TriedDeterminant<X> tried = try_determinant(worker, lu, work.arena);
    const Found<X> result = conclude(tried.pivots);
    work.store_own(worker, [&]() KOBALT_BODY { store(result, x); });
    return first_try<X>(tried.sure && result.finite);
  }

  template <Worker W>
  KOBALT_INLINE Result<> fallback(const W& worker, const Operands<Matrix>& x, Work<T> work) const {
    const FallbackWorkspace<T> workspace = FallbackWorkspace<T>::take(work, x.a);
    if (!workspace.a.empty()) copy_matrix(worker, x.a, workspace.lu);
    worker.sync();
    const Found<T> result = conclude(find_determinant(worker, workspace.lu, workspace.notes));
    work.store_own(worker, [&]() KOBALT_BODY { store(result, x); });
    return direct_result<T>(result.finite);
  }

  Determinant<Lane<T>> for_one_lane() const { return {{}, name, logarithmic}; }

  template <int N, class Proceed>
  KOBALT_INLINE bool by_cofactors(const Operands<Matrix>& x, const Proceed& proceed) const {
    T d(0);
    if (!proceed(determinant_by_cofactors<N>(x.a, d))) return false;
    PivotProduct<T> only;
    only.multiply(d);
    store(logarithmic ? conclude(only) : Found<T>{d, Real<T>(0), Mask<T>(true)}, x);
    return true;
  }
  KOBALT_INLINE static int sides(const Operands<Matrix>& /*x*/) { return 0; }
  KOBALT_INLINE static bool is_in_place(const Operands<Matrix>& /*x*/) { return false; }
  template <class Tile>
  KOBALT_LANE Result<> on_tile(Tile& tile, const Operands<Matrix>& x, Matrix<T> lu) const {
    const PivotProduct<T> pivots = tile.determinant(x.a, lu);
    const Found<T> result = conclude(pivots);
    store(result, x);
    const bool suspect = tile.has_suspect_pivot(lu, lu.rows, pivots.range);
    return first_try<T>(is_in_range(pivots.range) && !suspect && result.finite);
  }

  using ClosedForm = ByCofactors;
  using Registers = InRegisters;
  using OnLanes = SystemOnTile;

  KOBALT_INLINE static constexpr void choose(Chooser& c) {
    consider_closed_forms(c);
    consider_registers(
        c, {.in_kernel = thread_order(c.site), .cpu_batch = 3, .gpu_batch = 3, .packs = 4});
    consider_staged_rows(c);
    consider_system_tiles(c);
    consider_unblocked_system(c, 0);
    otherwise_general(c, Kernel::panels, in_blocks(c, 0));
  }

 private:
  template <Number X>
  struct Found {
    X d;
    Real<X> log_abs;
    Mask<X> finite;
  };

  template <Number X>
  KOBALT_INLINE Found<X> conclude(const PivotProduct<X>& pivots) const {
    Found<X> result{pivots.value(), Real<X>(0), Mask<X>(true)};
    if (logarithmic) {
      result.d = pivots.sign();
      result.log_abs = pivots.log_abs();
    }
    result.finite =
        larger(pivots.range.most, exponent_field(result.d)) < Index<X>(Format<Float<X>>::special);
    set_nan_if(!result.finite, result.d);
    set_nan_if(!result.finite, result.log_abs);
    return result;
  }
  template <Number X>
  KOBALT_INLINE static void store(const Found<X>& result, const Operands<Matrix, X>& x) {
    x.d(0, 0) = result.d;
    if (!x.log_abs.empty()) x.log_abs(0, 0) = result.log_abs;
  }
};

}  // namespace kobalt::impl
