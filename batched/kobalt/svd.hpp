// The singular value decomposition, A = U diag(S) Vh. The reference is docs/svd.md.
//
// With A m x n and k = min(m, n): S is real, k long, descending and non-negative. U is m x k or
// m x m, Vh is k x n or n x n, and either may be `kobalt::none`. Both are orthonormal at any rank.
#pragma once

#include "kobalt/algorithm/svd_call.hpp"
#include "kobalt/core/batch.hpp"
#include "kobalt/core/workspace.hpp"

namespace kobalt::impl {

template <Scalar T>
struct SvdBatch {
  Batch<const T> a;
  Batch<T> u;
  Batch<Real<T>> s;
  Batch<T> vh;
  Batch<Info> info;
};

/// Compiled into the library for each scalar type and execution space.
template <class Space, Scalar T>
void svd_batch(const char* routine, const Space& space, SvdBatch<T> x,
               const IterationOptions& options);

inline namespace KOBALT_ABI {

template <class Space, class A, class U, class S, class Vh, class Infos>
void svd_of_views(const char* routine, const Space& space, const A& a, const U& u, const S& s,
                  const Vh& vh, const Infos& info, const IterationOptions& options) {
  using T = Value<A>;
  static_assert(Input<A, 3>,
                "kobalt::svd: for a batch, A must be a rank-3 View of float, double or "
                "Kokkos::complex.");
  if constexpr (Input<A, 3>) {
    static_assert(OptionalOutput<U, 3, T> && OptionalOutput<Vh, 3, T>,
                  "kobalt::svd: U and Vh must be writable rank-3 Views of A's scalar type, or "
                  "kobalt::none.");
    static_assert(OutputVectors<S, Real<T>>,
                  "kobalt::svd: S must be a writable rank-2 View of A's real type.");
    static_assert(Output<Infos, 1, Info>, "kobalt::svd: info must be a View<kobalt::Info*>.");
    require_reach<Space, A, U, S, Vh, Infos>();
    svd_batch<Space, T>(routine, space,
                        {describe<const T>(a), describe<T>(u), describe<Real<T>>(s),
                         describe<T>(vh), describe<Info>(info)},
                        options);
  }
}

template <Scalar T>
struct SvdQuery {
  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a) const { return svd_room<T>(a); }
};

}  // namespace KOBALT_ABI
}  // namespace kobalt::impl

namespace kobalt {

KOBALT_WORKSPACE_QUERY(svd_workspace, impl::SvdQuery<T>)
KOBALT_WORKSPACE_QUERY(svd_values_workspace, impl::SvdQuery<T>)

/// The whole batch, enqueued on `space`. Throws std::invalid_argument before it writes anything.
template <ExecutionSpace Space, class A, class U, class S, class Vh, class Infos>
void svd(const Space& space, const A& a, const U& u, const S& s, const Vh& vh, const Infos& info,
         const IterationOptions& options = {}) {
  impl::svd_of_views("kobalt::svd", space, a, u, s, vh, info, options);
}

template <ExecutionSpace Space, class A, class S, class Infos>
void svd_values(const Space& space, const A& a, const S& s, const Infos& info,
                const IterationOptions& options = {}) {
  impl::svd_of_views("kobalt::svd_values", space, a, none, s, none, info, options);
}

/// One matrix, by a team or by `ThisThread`. With `overwrite(a)`, max(m, n) scalars of work do.
template <impl::Caller C, class A, class U, class S, class Vh, class Work>
KOBALT_FUNCTION Info svd(const C& caller, A&& a, U&& u, S&& s, Vh&& vh, Work&& work,
                         const IterationOptions& options = {}) {
  return impl::svd_in_kernel(impl::worker_for(caller), a, u, s, vh, work, impl::is_valid(options),
                             [&](int k) { return impl::stopping_for(options, k); });
}

template <impl::Caller C, class A, class S, class Work>
KOBALT_FUNCTION Info svd_values(const C& caller, A&& a, S&& s, Work&& work,
                                const IterationOptions& options = {}) {
  return svd(caller, a, none, s, none, work, options);
}

}  // namespace kobalt
