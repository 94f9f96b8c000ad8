// The pseudo-inverse. The reference is docs/least_squares.md. For a square A, X may share its first
// element and strides.
#pragma once

#include "kobalt/algorithm/from_svd_call.hpp"
#include "kobalt/core/in_kernel.hpp"
#include "kobalt/core/workspace.hpp"

namespace kobalt::impl {

/// Compiled into the library for each scalar type and execution space.
template <class Space, Scalar T>
struct PinvBatch {
  static void pinv(const Space& space, Batch<const T> a, Batch<T> x, Batch<Info> info,
                   const RankOptions& options);
};

}  // namespace kobalt::impl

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
    impl::PinvBatch<Space, T>::pinv(space, impl::describe<const T>(a), impl::describe<T>(x),
                                    impl::describe<Info>(info), options);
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
    const auto worker = impl::worker_for(caller);
    const auto matrix = impl::slice(a).as_const();
    const auto result = impl::slice(x);
    const bool valid = impl::is_valid(options) &&
                       !impl::pinv_misfit(matrix.shape(), result.shape()) &&
                       impl::has_room(work, impl::ThinSvdQuery<T>{}(matrix.shape()));
    info = impl::checked_call(
        worker, valid,
        [&] {
          return impl::pinv_from(worker, impl::thin_svd(worker, matrix, impl::arena(work)), result,
                                 options);
        },
        matrix, result);
  }
  return info;
}

}  // namespace kobalt
