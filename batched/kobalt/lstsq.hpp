// The least-squares solution of least norm, at any shape and rank. The reference is
// docs/least_squares.md. X may share B's first element and strides.
#pragma once

#include "kobalt/call/in_kernel.hpp"
#include "kobalt/core/workspace.hpp"
#include "kobalt/routine/lstsq.hpp"

namespace kobalt {

KOBALT_SYSTEM_WORKSPACE_QUERY(lstsq_workspace, impl::LstsqQuery<T>)

/// B and X are matrices or vectors. Sets `Info::rank`.
template <ExecutionSpace Space, class A, class B, class X, class Infos>
void lstsq(const Space& space, const A& a, const B& b, const X& x, const Infos& info,
           const RankOptions& options = {}) {
  using T = impl::Value<A>;
  constexpr bool fit = impl::Input<A, 3> && impl::InputColumns<B, 3, T> &&
                       impl::OutputColumns<X, 3, T> && impl::Output<Infos, 1, Info>;
  static_assert(
      fit,
      "kobalt::lstsq: for a batch, A must be a rank-3 View of float, double or Kokkos::complex, B "
      "and the writable X Views of its type, and info a View<kobalt::Info*>.");
  if constexpr (fit) {
    impl::require_reach<Space, A, B, X, Infos>();
    impl::run_batch(
        space, impl::Job<impl::Lstsq<T>>{
                   {{}, options},
                   {impl::describe<const T>(a), impl::describe<const T>(b), impl::describe<T>(x)},
                   impl::describe<Info>(info)});
  }
}

template <impl::Caller C, class A, class B, class X, class Work>
KOBALT_FUNCTION Info lstsq(const C& caller, A&& a, B&& b, X&& x, Work&& work,
                           const RankOptions& options = {}) {
  using T = impl::Value<A>;
  constexpr bool fit = impl::Input<A, 2> && impl::InputColumns<B, 2, T> &&
                       impl::OutputColumns<X, 2, T> && impl::Output<Work, 1, T>;
  static_assert(fit,
                "kobalt::lstsq: in a kernel, A must be a matrix of float, double or "
                "Kokkos::complex, and B and the writable X and work of its type.");
  Info info{};
  if constexpr (fit) {
    info = impl::call_in_kernel<impl::Known<>>(
        caller, impl::Lstsq<T>{{}, options},
        {impl::slice(a).as_const(), impl::columns_of(b).as_const(), impl::columns_of(x)}, work);
  }
  return info;
}

}  // namespace kobalt
