// Square systems and inverses, with the determinant and the condition number beside them. The
// reference is docs/solvers.md. X may share its first element and strides with B in `solve`, and A
// in `inverse`.
#pragma once

#include "kobalt/call/in_kernel.hpp"
#include "kobalt/core/workspace.hpp"
#include "kobalt/determinant.hpp"
#include "kobalt/rcond.hpp"
#include "kobalt/routine/inverse.hpp"
#include "kobalt/routine/solve.hpp"

namespace kobalt {

KOBALT_SYSTEM_WORKSPACE_QUERY(solve_workspace, impl::SquareQuery<T>)
KOBALT_WORKSPACE_QUERY(inverse_workspace, impl::SquareQuery<T>)

/// A X = B. B and X are matrices or vectors.
template <ExecutionSpace Space, class A, class B, class X, class Infos>
void solve(const Space& space, const A& a, const B& b, const X& x, const Infos& info,
           const SolveOptions& options = {}) {
  using T = impl::Value<A>;
  constexpr bool fit = impl::Input<A, 3> && impl::InputColumns<B, 3, T> &&
                       impl::OutputColumns<X, 3, T> && impl::Output<Infos, 1, Info>;
  static_assert(
      fit,
      "kobalt::solve: for a batch, A must be a rank-3 View of float, double or Kokkos::complex, B "
      "and the writable X Views of its type, and info a View<kobalt::Info*>.");
  if constexpr (fit) {
    impl::require_reach<Space, A, B, X, Infos>();
    impl::run_batch(
        space, impl::Job<impl::Solve<T>>{
                   {{}, options},
                   {impl::describe<const T>(a), impl::describe<const T>(b), impl::describe<T>(x)},
                   impl::describe<Info>(info)});
  }
}

/// With `overwrite(a)`, it uses no work.
template <impl::Caller C, class A, class B, class X, class Work>
KOBALT_FLATTEN Info solve(const C& caller, A&& a, B&& b, X&& x, Work&& work,
                          const SolveOptions& options = {}) {
  using T = impl::Value<A>;
  constexpr bool fit = impl::Input<A, 2> && impl::InputColumns<B, 2, T> &&
                       impl::OutputColumns<X, 2, T> && impl::Output<Work, 1, T>;
  static_assert(fit,
                "kobalt::solve: in a kernel, A must be a matrix of float, double or "
                "Kokkos::complex, and B and the writable X and work of its type.");
  Info info{};
  if constexpr (fit) {
    using K = impl::KnownOf<A, impl::Traits<X>::rank == 1 ? impl::Wanted::no : impl::Wanted::yes>;
    info = impl::call_in_kernel<K>(
        caller, impl::Solve<T>{{}, options},
        {impl::slice(a).as_const(), impl::columns_of(b).as_const(), impl::columns_of(x)}, work,
        impl::ownership_of<A>);
  }
  return info;
}

template <ExecutionSpace Space, class A, class X, class Infos>
void inverse(const Space& space, const A& a, const X& x, const Infos& info,
             const SolveOptions& options = {}) {
  using T = impl::Value<A>;
  constexpr bool fit = impl::Input<A, 3> && impl::Output<X, 3, T> && impl::Output<Infos, 1, Info>;
  static_assert(fit,
                "kobalt::inverse: for a batch, A and the writable X must be rank-3 Views of one "
                "type, float, double or Kokkos::complex, and info a View<kobalt::Info*>.");
  if constexpr (fit) {
    impl::require_reach<Space, A, X, Infos>();
    impl::run_batch(space,
                    impl::Job<impl::Inverse<T>>{{{}, options},
                                                {impl::describe<const T>(a), impl::describe<T>(x)},
                                                impl::describe<Info>(info)});
  }
}

template <impl::Caller C, class A, class X, class Work>
KOBALT_FLATTEN Info inverse(const C& caller, A&& a, X&& x, Work&& work,
                            const SolveOptions& options = {}) {
  using T = impl::Value<A>;
  constexpr bool fit = impl::Input<A, 2> && impl::Output<X, 2, T> && impl::Output<Work, 1, T>;
  static_assert(fit,
                "kobalt::inverse: in a kernel, A and the writable X must be matrices, and work a "
                "writable vector, of one type: float, double or Kokkos::complex.");
  Info info{};
  if constexpr (fit) {
    info = impl::call_in_kernel<impl::KnownOf<A>>(
        caller, impl::Inverse<T>{{}, options}, {impl::slice(a).as_const(), impl::slice(x)}, work);
  }
  return info;
}

}  // namespace kobalt
