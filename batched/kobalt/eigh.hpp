// Eigenvalues and vectors of a Hermitian matrix, from its lower triangle: A = V diag(w) V^H, with w
// real and ascending. The reference is docs/eigh_and_polar.md.
#pragma once

#include "kobalt/algorithm/eigen_call.hpp"
#include "kobalt/core/in_kernel.hpp"
#include "kobalt/core/workspace.hpp"

namespace kobalt::impl {

/// Compiled into the library for each scalar type and execution space.
template <class Space, Scalar T>
struct EighBatch {
  static void eigh(const Space& space, Batch<const T> a, Batch<Real<T>> w, Batch<T> v,
                   Batch<Info> info, const IterationOptions& options);
};

}  // namespace kobalt::impl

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
    impl::EighBatch<Space, T>::eigh(space, impl::describe<const T>(a),
                                    impl::describe<impl::Real<T>>(w), impl::describe<T>(v),
                                    impl::describe<Info>(info), options);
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
      const auto worker = impl::worker_for(caller);
      constexpr int side = impl::register_side<std::remove_const_t<decltype(worker)>, A>;
      const auto matrix = impl::slice(a).as_const();
      const auto values = impl::slice(w);
      const auto vectors = impl::optional_slice<T>(v);
      const bool valid =
          impl::is_valid(options) &&
          !impl::eigh_misfit(matrix.shape(), values.size, vectors.shape(), !impl::IsNone<V>) &&
          impl::has_room(work, impl::EighQuery<T>{}(matrix.shape()));
      info = impl::checked_call(
          worker, valid,
          [&] {
            return impl::eigh_in<side>(worker, impl::arena(work), matrix, values, vectors,
                                       impl::stopping_for(options, matrix.rows));
          },
          matrix, values, vectors);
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
