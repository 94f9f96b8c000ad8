// The polar decomposition, A = R P. The reference is docs/eigh_and_polar.md.
//
// R has A's shape, and orthonormal columns or rows. P is n x n, Hermitian and semidefinite, unless
// `PolarOptions::proper` moves a reflection's sign into its eigenvalue of least magnitude.
#pragma once

#include "kobalt/call/in_kernel.hpp"
#include "kobalt/core/workspace.hpp"
#include "kobalt/routine/polar.hpp"

namespace kobalt {

KOBALT_WORKSPACE_QUERY(polar_workspace, impl::ThinSvdQuery<T>)

template <ExecutionSpace Space, class A, class R, class P, class Infos>
void polar(const Space& space, const A& a, const R& r, const P& p, const Infos& info,
           const PolarOptions& options = {}) {
  using T = impl::Value<A>;
  constexpr bool fit = impl::Input<A, 3> && impl::Output<R, 3, T> && impl::Output<P, 3, T> &&
                       impl::Output<Infos, 1, Info>;
  static_assert(fit,
                "kobalt::polar: for a batch, A and the writable R and P must be rank-3 Views of "
                "one type, float, double or Kokkos::complex, and info a View<kobalt::Info*>.");
  if constexpr (fit) {
    impl::require_reach<Space, A, R, P, Infos>();
    impl::run_batch(space, impl::Job<impl::Polar<T>>{{{}, options},
                                                     {impl::describe<const T>(a),
                                                      impl::describe<T>(r), impl::describe<T>(p)},
                                                     impl::describe<Info>(info)});
  }
}

template <impl::Caller C, class A, class R, class P, class Work>
KOBALT_FUNCTION Info polar(const C& caller, A&& a, R&& r, P&& p, Work&& work,
                           const PolarOptions& options = {}) {
  using T = impl::Value<A>;
  constexpr bool fit = impl::Input<A, 2> && impl::Output<R, 2, T> && impl::Output<P, 2, T> &&
                       impl::Output<Work, 1, T>;
  static_assert(fit,
                "kobalt::polar: in a kernel, A and the writable R and P must be matrices, and work "
                "a writable vector, of one type: float, double or Kokkos::complex.");
  Info info{};
  if constexpr (fit) {
    info = impl::call_in_kernel<impl::KnownOf<A>>(
        caller, impl::Polar<T>{{}, options},
        {impl::slice(a).as_const(), impl::slice(r), impl::slice(p)}, work);
  }
  return info;
}

}  // namespace kobalt
