// Eigenvalues and vectors of a Hermitian matrix, from its lower triangle: A = V diag(w) V^H, with w
// real and ascending. The reference is docs/eigh_and_polar.md.
#pragma once

#include "kobalt/call/in_kernel.hpp"
#include "kobalt/core/workspace.hpp"
#include "kobalt/routine/eigh.hpp"

namespace kobalt {

KOBALT_WORKSPACE_QUERY(eigh_workspace, impl::EighQuery<T>)
KOBALT_WORKSPACE_QUERY(eigh_values_workspace, impl::EighQuery<T>)

/// V has the vectors as its columns, or is `kobalt::none`.
template <ExecutionSpace Space, class A, class Values, class V, class Infos>
void eigh(const Space& space, const A& a, const Values& w, const V& v, const Infos& info,
          const IterationOptions& options = {}) {
  using T = impl::Value<A>;
  static_assert(
      impl::Input<A, 3>,
      "kobalt::eigh: for a batch, A must be a rank-3 View of float, double or Kokkos::complex.");
  if constexpr (impl::Input<A, 3>) {
    static_assert(impl::OutputVectors<Values, impl::Real<T>> && impl::OptionalOutput<V, 3, T> &&
                      impl::Output<Infos, 1, Info>,
                  "kobalt::eigh: w must be a writable rank-2 View of A's real type, V a writable "
                  "rank-3 View of A's type, and info a View<kobalt::Info*>.");
    impl::require_reach<Space, A, Values, V, Infos>();
    impl::run_batch(
        space, impl::Job<impl::Eigh<T>>{{{},
                                         impl::IsNone<V> ? "kobalt::eigh_values" : "kobalt::eigh",
                                         options,
                                         !impl::IsNone<V>},
                                        {impl::describe<const T>(a),
                                         impl::describe<impl::Real<T>>(w), impl::describe<T>(v)},
                                        impl::describe<Info>(info)});
  }
}

template <ExecutionSpace Space, class A, class Values, class Infos>
void eigh_values(const Space& space, const A& a, const Values& w, const Infos& info,
                 const IterationOptions& options = {}) {
  eigh(space, a, w, none, info, options);
}

template <impl::Caller C, class A, class Values, class V, class Work>
KOBALT_FUNCTION Info eigh(const C& caller, A&& a, Values&& w, V&& v, Work&& work,
                          const IterationOptions& options = {}) {
  using T = impl::Value<A>;
  static_assert(
      impl::Input<A, 2>,
      "kobalt::eigh: in a kernel, A must be a matrix of float, double or Kokkos::complex.");
  Info info{};
  if constexpr (impl::Input<A, 2>) {
    constexpr bool fit = impl::Output<Values, 1, impl::Real<T>> && impl::OptionalOutput<V, 2, T> &&
                         impl::Output<Work, 1, T>;
    static_assert(fit,
                  "kobalt::eigh: w must be a writable vector of A's real type, and V and work a "
                  "writable matrix and vector of A's type.");
    if constexpr (fit) {
      const impl::Eigh<T> routine{{}, nullptr, options, !impl::IsNone<V>, !impl::is_lanes<C>};
      info = impl::call_in_kernel<impl::KnownOf<A>>(
          caller, routine,
          {impl::slice(a).as_const(), impl::columns_of(w), impl::optional_slice<T>(v)}, work);
    }
  }
  return info;
}

template <impl::Caller C, class A, class Values, class Work>
KOBALT_FUNCTION Info eigh_values(const C& caller, A&& a, Values&& w, Work&& work,
                                 const IterationOptions& options = {}) {
  return eigh(caller, a, w, none, work, options);
}

}  // namespace kobalt
