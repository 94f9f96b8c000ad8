// X = f(A), from the lower triangle.
#pragma once

#include "kobalt/algorithm/function_derivative.hpp"
#include "kobalt/routine/around_eigh.hpp"

namespace kobalt::impl {

template <KernelScalar T, class F = Function>
struct HermitianFunction;

inline namespace KOBALT_ABI {

template <KernelScalar T>
struct HermitianFunctionQuery {
  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a,
                                                   Ownership of_a = Ownership::borrowed) const {
    const int n = tall(a).rows;
    return AroundEighQuery<T>{}(a, of_a) +
           (WithDerivatives<T> ? 2 * Arena<T>::matrix_size(n, n) : 0);
  }
};

/// The function of the values alone, on built-in numbers: one lies in each entry of the workspace.
struct FunctionAfterValues {
  template <class K, Worker W, class R, class X, WithDerivatives T>
  KOBALT_INLINE static Result<> run(const W& worker, const R& routine, const X& x, Work<T> work) {
    using Plain = HermitianFunction<Float<T>>;
    const int n = x.a.rows;
    const Matrix<T> spare = work.arena.matrix(n, n);
    Work<Float<T>> plain{work.arena.plain_rest()};
    const Matrix<Float<T>> values = plain.arena.matrix(n, n);
    for_each_entry(worker, values.shape(), Entries::lower,
                   [&](int i, int j) { values(i, j) = value_of<T>(x.a(i, j)); });
    worker.sync();
    const Frame<Float<T>> frame = frame_for(worker, routine.f, values.as_const());
    const EighWorkspace<Matrix, Float<T>> workspace =
        take_eigh_workspace<W>(plain, values.as_const());
    const Result<> outcome = AroundEigh::run_in<K>(
        worker, Plain{{}, routine.f},
        typename Plain::template Operands<Matrix>{values.as_const(), values}, workspace, plain);
    worker.sync();
    if (outcome.finite && outcome.succeeded) {
      function_with_slopes(worker, routine.f, frame, workspace.column.col(0), workspace.square,
                           values, x.a, spare, x.x);
    } else {
      fill_nan_if(worker, true, x.x);
    }
    return outcome;
  }
};

}  // namespace KOBALT_ABI

/// F is `Function`, or in a kernel a callable.
template <KernelScalar T, class F>
struct HermitianFunction : Routine {
  using Value = T;
  static constexpr const char* name = "kobalt::hermitian_function";
  static constexpr bool lower_only = true;
  static constexpr bool has_fallback = !WithDerivatives<T>;
  static constexpr bool differentiable = std::same_as<F, Function>;
  F f;

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<const X> a;
    Of<X> x;
  };

  template <class Visit, class... X>
  KOBALT_INLINE static void each(const Visit& visit, X&... x) {
    visit(input("A").lower(), x.a...);
    visit(output("X"), x.x...);
  }

  template <class X>
  KOBALT_INLINE constexpr ShapeError shape_error(const X& x) const {
    if constexpr (std::same_as<F, Function>) {
      if (f < Function::sqrt || f > Function::exp)
        return {"A", shape_of(x.a), "given with an f that is an enumerator of Function"};
    }
    return like_square_error("X", shape_of(x.x), shape_of(x.a));
  }
  template <class X>
  static constexpr bool can_fit(const X& x) {
    return !like_square_error("X", shape_of(x.x), shape_of(x.a));
  }
  template <class X>
  KOBALT_INLINE static constexpr std::size_t workspace(const X& x, Ownership of_a) {
    return HermitianFunctionQuery<T>{}(shape_of(x.a), of_a);
  }

  template <Worker W, Number X>
  KOBALT_INLINE Frame<Real<X>> survey(const W& worker, const Operands<Matrix, X>& x) const {
    return frame_for(worker, f, x.a);
  }
  template <Worker W, Number X>
  KOBALT_INLINE static void reduce(const W& worker, const Operands<Matrix, X>& x,
                                   const Frame<Real<X>>& frame,
                                   const EighWorkspace<Matrix, X>& workspace) {
    copy_into_frame(worker, frame, x.a, workspace.c);
  }
  template <class X, class Room>
  KOBALT_INLINE static auto eigh_operands(const X& /*x*/, const Room& workspace) {
    return Kokkos::make_pair(workspace.column, workspace.square);
  }
  template <Worker W, Number X>
  KOBALT_INLINE Result<X> finish(const W& worker, const Operands<Matrix, X>& x,
                                 const Frame<Real<X>>& frame,
                                 const EighWorkspace<Matrix, X>& workspace,
                                 const Result<X>& outcome) const {
    return function_from(worker, f, frame, outcome, workspace.column.col(0), workspace.square,
                         workspace.c, x.x);
  }
  template <Worker W, Number X>
  KOBALT_INLINE Result<X> general(const W& worker, const Operands<Matrix, X>& x,
                                  Work<X> work) const {
    return around_general_eigh(worker, *this, x, work);
  }
  template <Worker W, Number X>
  KOBALT_INLINE Result<X> fallback(const W& worker, const Operands<Matrix, X>& x,
                                   Work<X> work) const {
    return around_graded_eigh(worker, *this, x, work);
  }

  using Registers = AroundEighInRegisters;
  using OnAnyWorker = std::conditional_t<WithDerivatives<T>, FunctionAfterValues, AroundEigh>;

  KOBALT_INLINE static constexpr void choose(Chooser& c) {
    WithDerivatives<T> ? c.otherwise(Kernel::around_eigh) : choose_around_eigh(c);
  }
  KOBALT_INLINE static constexpr void choose_fallback(Chooser& c) { choose_graded_fallback(c, 3); }
};

}  // namespace kobalt::impl
