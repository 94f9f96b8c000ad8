// r = 1 / (|A|_1 |A^-1|_1), from the inverse itself: estimates can be far off.
#pragma once

#include "kobalt/algorithm/one_norm.hpp"
#include "kobalt/call/kernels.hpp"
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
struct Rcond : Routine {
  using Value = T;
  static constexpr bool gives_numbers = true;
  static constexpr const char* name = "kobalt::rcond";
  static constexpr bool tries_twice = true;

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
  KOBALT_INLINE static constexpr Misfit misfit(const X& x) {
    return square_misfit("A", shape_of(x.a));
  }
  template <class X>
  KOBALT_INLINE static constexpr std::size_t workspace(const X& x, Ownership of_a) {
    const Shape a = shape_of(x.a);
    return RcondQuery<T>{}(a) -
           (of_a == Ownership::staged ? Arena<T>::matrix_size(a.rows, a.cols) : 0);
  }

  template <Worker W, Number X, std::derived_from<Work<X>> Lent>
  KOBALT_INLINE static Outcome<X> general(const W& worker, const Operands<Matrix, X>& x,
                                          Lent work) {
    using R = Real<X>;
    const int n = x.a.rows;
    const Matrix<X> lu = work.place_for(x.a);
    const Matrix<X> inverse = work.arena.matrix(n, n);
    const Vector<R> sums = real_parts(work.arena.vector(n));
    const Scaling<X> of_a = copy_scaled(worker, x.a, lu);
    const Scaling<X> unscaled{Index<X>(Format<Float<X>>::bias)};
    const R a_norm = scaled_one_norm(worker, lu.as_const(), unscaled, sums);
    set_identity(worker, inverse);
    const Outcome<X> inverted = solve_with(work, worker, lu, inverse, KnownSides::identity, {});
    worker.sync();
    const Scaling<X> of_inverse(largest_exponent(worker, inverse));
    const R norms = a_norm * scaled_one_norm(worker, inverse.as_const(), of_inverse, sums);
    // An inverse that overflows stands for an r that underflows.
    R r = n == 0 ? R(1) : select(of_inverse.finite(), of_inverse.down() / norms, R(0));
    set_nan_if(!of_a.finite(), r);
    work.store_own(worker, [&] { x.r(0, 0) = r; });
    return Lent::is_copy ? inverted : direct_outcome<X>(of_a.finite());
  }

  using Kernels = List<LightStagedLanes<T>, General>;
};

}  // namespace kobalt::impl
