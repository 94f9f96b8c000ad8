// r = 1 / (|A|_1 |A^-1|_1), from the inverse itself: estimates can be far off.
#pragma once

#include "kobalt/algorithm/one_norm.hpp"
#include "kobalt/call/candidates.hpp"
#include "kobalt/routine/solve.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

/// A copy of the matrix, its inverse, and a sum for each column.
template <KernelScalar T>
struct RcondQuery {
  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a) const {
    return SquareQuery<T>{}(a) + Arena<T>::matrix_size(a.rows, a.cols) + a.cols;
  }
};

}  // namespace KOBALT_ABI

template <KernelScalar T>
struct Rcond : SquareRoutine<T> {
  using Value = T;
  static constexpr bool gives_numbers = true;
  static constexpr const char* name = "kobalt::rcond";

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<const X> a;
    Of<Real<X>> r;  ///< in a user's kernel, each lane's own
  };

  template <class F, class... X>
  KOBALT_INLINE static void each(const F& f, X&... x) {
    f(input("A"), x.a...);
    f(output<Form::number>("r"), x.r...);
  }

  template <class X>
  KOBALT_INLINE static constexpr ShapeError shape_error(const X& x) {
    return square_error("A", shape_of(x.a));
  }
  template <class X>
  KOBALT_INLINE static constexpr std::size_t workspace(const X& x, Ownership of_a) {
    const Shape a = shape_of(x.a);
    return RcondQuery<T>{}(a)-SquareQuery<T>{}(a) + SquareRoutine<T>::workspace(x, of_a);
  }

  template <Worker W, Number X, std::derived_from<Work<X>> Lent>
  KOBALT_INLINE static Result<X> general(const W& worker, const Operands<Matrix, X>& x, Lent work) {
    const Matrix<X> lu = work.place_for(x.a);
    return around_inverse(
        worker, x, lu, work, [&](Matrix<X> inverse, const Scaling<X>& of_a) KOBALT_BODY {
          return try_system<KnownSides::identity>(
              worker, lu, inverse, work.arena,
              [&]() KOBALT_BODY { return System<X>{original_of(work, x).a, {}, of_a.down()}; });
        });
  }

  template <Worker W>
  KOBALT_INLINE static Result<> fallback(const W& worker, const Operands<Matrix>& x, Work<T> work) {
    const FallbackWorkspace<T> workspace = FallbackWorkspace<T>::take(work, x.a);
    return around_inverse(worker, x, workspace.lu, work,
                          [&](Matrix<T> inverse, const Scaling<T>& of_a) KOBALT_BODY {
                            solve_system(worker, System<T>{x.a, {}, of_a.down()}, workspace.lu,
                                         inverse, workspace.notes, {});
                            return direct_result<T>(of_a.finite());
                          });
  }

  static Rcond<Lane<T>> for_one_lane() { return {}; }

  KOBALT_INLINE static constexpr void choose(Chooser& c) {
    consider_staged_lanes(c, elimination_needs(c.site));
    consider_unblocked_system(c, c.task.size.cols);
    otherwise_general(c, Kernel::panels, {Kernel::along_rows, 48});
  }

 private:
  /// `invert(the identity, A's scaling)` finds the scaled A in lu.
  template <Worker W, Number X, class Invert>
  KOBALT_INLINE static Result<X> around_inverse(const W& worker, const Operands<Matrix, X>& x,
                                                Matrix<X> lu, Work<X>& work, const Invert& invert) {
    using R = Real<X>;
    const int n = x.a.rows;
    const Matrix<X> inverse = work.arena.matrix(n, n);
    const Vector<R> sums = real_parts(work.arena.vector(n));
    const Scaling<X> of_a = copy_scaled(worker, x.a, lu);
    const Scaling<X> unscaled{Index<X>(Format<Float<X>>::bias)};
    const R a_norm = scaled_one_norm(worker, lu.as_const(), unscaled, sums);
    set_identity(worker, inverse);
    const Result<X> outcome = invert(inverse, of_a);
    worker.sync();
    const Scaling<X> of_inverse(largest_exponent(worker, inverse));
    const R norms = a_norm * scaled_one_norm(worker, inverse.as_const(), of_inverse, sums);
    // An inverse that overflows stands for an r that underflows.
    R r = n == 0 ? R(1) : select(of_inverse.finite(), of_inverse.down() / norms, R(0));
    set_nan_if(!of_a.finite(), r);
    work.store_own(worker, [&] { x.r(0, 0) = r; });
    return outcome;
  }
};

}  // namespace kobalt::impl
