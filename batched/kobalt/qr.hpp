// QR in the format of LAPACK's geqrf, with or without column pivoting, and the uses of its Q. The
// reference is docs/qr.md. With A m x n, tau is min(m, n) long.
#pragma once

#include "kobalt/algorithm/qr_call.hpp"
#include "kobalt/core/batch.hpp"
#include "kobalt/core/workspace.hpp"

namespace kobalt::impl {

// Compiled into the library for each scalar type and execution space.
template <class Space, Scalar T>
struct QrBatch {
  static void qr(const Space& space, Batch<T> a, Batch<T> tau);
  static void qr_pivoted(const Space& space, Batch<T> a, Batch<T> tau, Batch<int> columns,
                         Batch<Info> info, const RankOptions& options);
  static void form_q(const Space& space, Batch<const T> qr, Batch<const T> tau, Batch<T> q);
  static void apply_q(const Space& space, Side side, Op op, Batch<const T> qr, Batch<const T> tau,
                      Batch<T> c);
};

}  // namespace kobalt::impl

namespace kobalt {

/// A becomes R on and above its diagonal, and the reflectors below it.
template <ExecutionSpace Space, class A, class Tau>
void qr(const Space& space, const A& a, const Tau& tau) {
  using T = impl::Value<A>;
  constexpr bool fit = impl::InPlace<A, 3> && impl::OutputVectors<Tau, T>;
  static_assert(fit,
                "kobalt::qr: for a batch, A and tau must be writable Views of rank 3 and 2, of one "
                "type: float, double or Kokkos::complex.");
  if constexpr (fit) {
    impl::require_reach<Space, A, Tau>();
    impl::QrBatch<Space, T>::qr(space, impl::describe<T>(a), impl::describe<T>(tau));
  }
}

template <impl::Caller C, class A, class Tau, class Work>
KOBALT_FUNCTION void qr(const C& caller, A&& a, Tau&& tau, Work&& work) {
  impl::qr_in_kernel(impl::worker_for(caller), a, tau, work);
}

/// Column j of the factored matrix is column `columns(b, j)` of A. Sets `Info::rank`.
template <ExecutionSpace Space, class A, class Tau, class Columns, class Infos>
void qr_pivoted(const Space& space, const A& a, const Tau& tau, const Columns& columns,
                const Infos& info, const RankOptions& options = {}) {
  using T = impl::Value<A>;
  constexpr bool fit = impl::InPlace<A, 3> && impl::OutputVectors<Tau, T> &&
                       impl::OutputVectors<Columns, int> && impl::Output<Infos, 1, Info>;
  static_assert(fit,
                "kobalt::qr_pivoted: for a batch, A and tau must be writable Views of rank 3 and 2 "
                "of one scalar type, columns a View<int**>, and info a View<kobalt::Info*>.");
  if constexpr (fit) {
    impl::require_reach<Space, A, Tau, Columns, Infos>();
    impl::QrBatch<Space, T>::qr_pivoted(space, impl::describe<T>(a), impl::describe<T>(tau),
                                        impl::describe<int>(columns), impl::describe<Info>(info),
                                        options);
  }
}

template <impl::Caller C, class A, class Tau, class Columns, class Work>
KOBALT_FUNCTION Info qr_pivoted(const C& caller, A&& a, Tau&& tau, Columns&& columns, Work&& work,
                                const RankOptions& options = {}) {
  return impl::pivoted_qr_in_kernel(impl::worker_for(caller), a, tau, columns, work, options);
}

/// Q is m x min(m, n) or m x m.
template <ExecutionSpace Space, class Qr, class Tau, class Q>
void form_q(const Space& space, const Qr& qr, const Tau& tau, const Q& q) {
  using T = impl::Value<Qr>;
  constexpr bool fit = impl::Input<Qr, 3> && impl::InputVectors<Tau, T> && impl::Output<Q, 3, T>;
  static_assert(fit,
                "kobalt::form_q: for a batch, QR, tau and the writable Q must be Views of rank 3, "
                "2 and 3, of one type: float, double or Kokkos::complex.");
  if constexpr (fit) {
    impl::require_reach<Space, Qr, Tau, Q>();
    impl::QrBatch<Space, T>::form_q(space, impl::describe<const T>(qr),
                                    impl::describe<const T>(tau), impl::describe<T>(q));
  }
}

template <impl::Caller C, class Qr, class Tau, class Q, class Work>
KOBALT_FUNCTION void form_q(const C& caller, Qr&& qr, Tau&& tau, Q&& q, Work&& work) {
  impl::q_in_kernel("kobalt::form_q", impl::worker_for(caller), qr, tau, q, work,
                    {false, impl::QProduct::formed});
}

/// C becomes op(Q) C or C op(Q), with the full m x m Q. C may be a vector.
template <ExecutionSpace Space, class Qr, class Tau, class Target>
void apply_q(const Space& space, Side side, Op op, const Qr& qr, const Tau& tau, const Target& c) {
  using T = impl::Value<Qr>;
  constexpr bool fit =
      impl::Input<Qr, 3> && impl::InputVectors<Tau, T> && impl::OutputColumns<Target, 3, T>;
  static_assert(fit,
                "kobalt::apply_q: for a batch, QR, tau and the writable C must be Views of rank 3, "
                "2 and either, of one type: float, double or Kokkos::complex.");
  if constexpr (fit) {
    impl::require_reach<Space, Qr, Tau, Target>();
    impl::QrBatch<Space, T>::apply_q(space, side, op, impl::describe<const T>(qr),
                                     impl::describe<const T>(tau), impl::describe<T>(c));
  }
}

template <impl::Caller C, class Qr, class Tau, class Target, class Work>
KOBALT_FUNCTION void apply_q(const C& caller, Side side, Op op, Qr&& qr, Tau&& tau, Target&& c,
                             Work&& work) {
  if (!impl::is_valid(side, op)) Kokkos::abort("kobalt::apply_q: side or op is no enumerator");
  impl::q_in_kernel("kobalt::apply_q", impl::worker_for(caller), qr, tau, c, work,
                    impl::QSide::of(side, op));
}

// Scalars of `work`, on the extents of A, A, Q and C.
KOBALT_WORKSPACE_QUERY(qr_workspace, impl::QrQuery)
KOBALT_WORKSPACE_QUERY(qr_pivoted_workspace, impl::PivotedQrQuery)
KOBALT_WORKSPACE_QUERY(form_q_workspace, impl::QQuery)
KOBALT_WORKSPACE_QUERY(apply_q_workspace, impl::QQuery)

}  // namespace kobalt
