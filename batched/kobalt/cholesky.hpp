// A = L L^H for a Hermitian positive definite A, and the solution of systems from it. Only lower
// triangles are touched. The reference is docs/solvers.md.
#pragma once

#include "kobalt/algorithm/cholesky.hpp"
#include "kobalt/algorithm/substitution_call.hpp"
#include "kobalt/core/batch.hpp"
#include "kobalt/core/in_kernel.hpp"

namespace kobalt::impl {

/// Compiled into the library for each scalar type and execution space.
template <class Space, Scalar T>
struct CholeskyBatch {
  static void cholesky(const Space& space, Batch<T> a, Batch<Info> info);
  static void cholesky_solve(const Space& space, Batch<const T> l, Batch<T> b);
};

}  // namespace kobalt::impl

namespace kobalt {

/// A's lower triangle becomes L.
template <ExecutionSpace Space, class A, class Infos>
void cholesky(const Space& space, const A& a, const Infos& info) {
  using T = impl::Value<A>;
  constexpr bool fit = impl::InPlace<A, 3> && impl::Output<Infos, 1, Info>;
  static_assert(fit,
                "kobalt::cholesky: for a batch, A must be a writable rank-3 View of float, double "
                "or Kokkos::complex, and info a View<kobalt::Info*>.");
  if constexpr (fit) {
    impl::require_reach<Space, A, Infos>();
    impl::CholeskyBatch<Space, T>::cholesky(space, impl::describe<T>(a),
                                            impl::describe<Info>(info));
  }
}

template <impl::Caller C, class A>
KOBALT_FLATTEN Info cholesky(const C& caller, A&& a) {
  static_assert(impl::InPlace<A, 2>,
                "kobalt::cholesky: in a kernel, A must be a writable matrix of float, double or "
                "Kokkos::complex.");
  Info info{};
  if constexpr (impl::InPlace<A, 2>) {
    const auto worker = impl::worker_for(caller);
    const auto matrix = impl::slice(a);
    constexpr int bound = impl::register_side<std::remove_const_t<decltype(worker)>, A>;
    info = impl::checked_call(
        worker, matrix.rows == matrix.cols,
        [&] { return impl::make_info(impl::cholesky_factor<bound>(worker, matrix)); }, matrix);
  }
  return info;
}

/// B, a matrix or a vector, becomes the solution of L L^H X = B.
template <ExecutionSpace Space, class L, class B>
void cholesky_solve(const Space& space, const L& l, const B& b) {
  using T = impl::Value<L>;
  constexpr bool fit = impl::Input<L, 3> && impl::OutputColumns<B, 3, T>;
  static_assert(fit,
                "kobalt::cholesky_solve: for a batch, L must be a rank-3 View of float, double or "
                "Kokkos::complex, and B a writable View of its type.");
  if constexpr (fit) {
    impl::require_reach<Space, L, B>();
    impl::CholeskyBatch<Space, T>::cholesky_solve(space, impl::describe<const T>(l),
                                                  impl::describe<T>(b));
  }
}

template <impl::Caller C, class L, class B>
KOBALT_FUNCTION void cholesky_solve(const C& caller, L&& l, B&& b) {
  using T = impl::Value<L>;
  constexpr bool fit = impl::Input<L, 2> && impl::OutputColumns<B, 2, T>;
  static_assert(fit,
                "kobalt::cholesky_solve: in a kernel, L must be a matrix of float, double or "
                "Kokkos::complex, and B a writable matrix or vector of its type.");
  if constexpr (fit) {
    impl::substitute_in_kernel("kobalt::cholesky_solve", "L", impl::worker_for(caller),
                               impl::Substitutions<T>::for_cholesky(), impl::slice(l).as_const(),
                               {}, impl::columns_of(b));
  }
}

}  // namespace kobalt
