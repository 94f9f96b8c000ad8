// The pseudo-inverse. The reference is docs/least_squares.md. For a square A, X may share its first
// element and strides.
#pragma once

#include "kobalt/call/in_kernel.hpp"
#include "kobalt/core/workspace.hpp"
#include "kobalt/routine/pinv.hpp"

namespace kobalt {

KOBALT_WORKSPACE_QUERY(pinv_workspace, impl::ThinSvdQuery<T>)

/// X is n x m. Sets `Info::rank`.
template <ExecutionSpace Space, class A, class X, class Infos>
void pinv(const Space& space, const A& a, const X& x, const Infos& info,
          const RankOptions& options = {}) {
  using T = impl::Value<A>;
  constexpr bool fit = impl::Input<A, 3> && impl::Output<X, 3, T> && impl::Output<Infos, 1, Info>;
  static_assert(fit,
                "kobalt::pinv: for a batch, A and the writable X must be rank-3 Views of one type, "
                "float, double or Kokkos::complex, and info a View<kobalt::Info*>.");
  if constexpr (fit) {
    impl::require_reach<Space, A, X, Infos>();
    impl::run_batch(space,
                    impl::Job<impl::Pinv<T>>{{{}, options},
                                             {impl::describe<const T>(a), impl::describe<T>(x)},
                                             impl::describe<Info>(info)});
  }
}

template <impl::Caller C, class A, class X, class Work>
KOBALT_FUNCTION Info pinv(const C& caller, A&& a, X&& x, Work&& work,
                          const RankOptions& options = {}) {
  using T = impl::Value<A>;
  constexpr bool fit = impl::Input<A, 2> && impl::Output<X, 2, T> && impl::Output<Work, 1, T>;
  static_assert(fit,
                "kobalt::pinv: in a kernel, A and the writable X must be matrices, and work a "
                "writable vector, of one type: float, double or Kokkos::complex.");
  Info info{};
  if constexpr (fit) {
    info = impl::call_in_kernel<impl::KnownOf<A>>(
        caller, impl::Pinv<T>{{}, options}, {impl::slice(a).as_const(), impl::slice(x)}, work);
  }
  return info;
}

}  // namespace kobalt
