// Square systems, inverses and determinants, each in one pass over memory. The reference is
// docs/solvers.md. X may share its first element and strides with B in `solve`, and A in `inverse`.
#pragma once

#include "kobalt/algorithm/solve_call.hpp"
#include "kobalt/core/workspace.hpp"

namespace kobalt::impl {

/// Compiled into the library for each scalar type and execution space.
template <class Space, Scalar T>
struct SolveBatch {
  /// Without a `b`, this is `inverse`.
  static void solve(const Space& space, Batch<const T> a, Batch<const T> b, Batch<T> x,
                    Batch<Info> info);
  static void determinant(const Space& space, Batch<const T> a, Batch<T> d, Batch<Info> info);
};

}  // namespace kobalt::impl

namespace kobalt {

KOBALT_SYSTEM_WORKSPACE_QUERY(solve_workspace, impl::SquareQuery<T>)
KOBALT_WORKSPACE_QUERY(inverse_workspace, impl::SquareQuery<T>)
KOBALT_WORKSPACE_QUERY(determinant_workspace, impl::SquareQuery<T>)

/// A X = B. B and X are matrices or vectors.
template <ExecutionSpace Space, class A, class B, class X, class Infos>
void solve(const Space& space, const A& a, const B& b, const X& x, const Infos& info) {
  using T = impl::Value<A>;
  constexpr bool fit = impl::Input<A, 3> && impl::InputColumns<B, 3, T> &&
                       impl::OutputColumns<X, 3, T> && impl::Output<Infos, 1, Info>;
  static_assert(
      fit,
      "kobalt::solve: for a batch, A must be a rank-3 View of float, double or Kokkos::complex, B "
      "and the writable X Views of its type, and info a View<kobalt::Info*>.");
  if constexpr (fit) {
    impl::require_reach<Space, A, B, X, Infos>();
    impl::SolveBatch<Space, T>::solve(space, impl::describe<const T>(a), impl::describe<const T>(b),
                                      impl::describe<T>(x), impl::describe<Info>(info));
  }
}

/// With `overwrite(a)`, it uses no work.
template <impl::Caller C, class A, class B, class X, class Work>
KOBALT_FLATTEN Info solve(const C& caller, A&& a, B&& b, X&& x, Work&& work) {
  using T = impl::Value<A>;
  constexpr bool fit = impl::Input<A, 2> && impl::InputColumns<B, 2, T> &&
                       impl::OutputColumns<X, 2, T> && impl::Output<Work, 1, T>;
  static_assert(fit,
                "kobalt::solve: in a kernel, A must be a matrix of float, double or "
                "Kokkos::complex, and B and the writable X and work of its type.");
  Info info{};
  if constexpr (fit) {
    const auto worker = impl::worker_for(caller);
    const auto given = impl::columns_of(b).as_const();
    const auto solution = impl::columns_of(x);
    const bool valid =
        !impl::system_misfit(impl::slice(a).shape(), given.shape(), solution.shape()) &&
        !impl::lacks_data(given) && !impl::lacks_data(solution);
    info = impl::with_own_copy<true>(worker, a, work, valid, [&](auto bound, impl::Matrix<T> lu) {
      impl::copy_matrix(worker, given, solution);
      worker.sync();
      return impl::solve_system<decltype(bound)::value>(worker, lu, solution);
    });
  }
  return info;
}

template <ExecutionSpace Space, class A, class X, class Infos>
void inverse(const Space& space, const A& a, const X& x, const Infos& info) {
  using T = impl::Value<A>;
  constexpr bool fit = impl::Input<A, 3> && impl::Output<X, 3, T> && impl::Output<Infos, 1, Info>;
  static_assert(fit,
                "kobalt::inverse: for a batch, A and the writable X must be rank-3 Views of one "
                "type, float, double or Kokkos::complex, and info a View<kobalt::Info*>.");
  if constexpr (fit) {
    impl::require_reach<Space, A, X, Infos>();
    impl::SolveBatch<Space, T>::solve(space, impl::describe<const T>(a), {}, impl::describe<T>(x),
                                      impl::describe<Info>(info));
  }
}

template <impl::Caller C, class A, class X, class Work>
KOBALT_FLATTEN Info inverse(const C& caller, A&& a, X&& x, Work&& work) {
  using T = impl::Value<A>;
  constexpr bool fit = impl::Input<A, 2> && impl::Output<X, 2, T> && impl::Output<Work, 1, T>;
  static_assert(fit,
                "kobalt::inverse: in a kernel, A and the writable X must be matrices, and work a "
                "writable vector, of one type: float, double or Kokkos::complex.");
  Info info{};
  if constexpr (fit) {
    const auto worker = impl::worker_for(caller);
    const auto result = impl::slice(x);
    info = impl::with_own_copy<false>(
        worker, a, work, result.shape() == impl::slice(a).shape() && !impl::lacks_data(result),
        [&](auto bound, impl::Matrix<T> lu) {
          impl::set_identity(worker, result);
          return impl::solve_system<decltype(bound)::value>(worker, lu, result);
        });
  }
  return info;
}

/// `d` has a scalar for each matrix. A determinant of 0 is a success.
template <ExecutionSpace Space, class A, class D, class Infos>
void determinant(const Space& space, const A& a, const D& d, const Infos& info) {
  using T = impl::Value<A>;
  constexpr bool fit = impl::Input<A, 3> && impl::Output<D, 1, T> && impl::Output<Infos, 1, Info>;
  static_assert(fit,
                "kobalt::determinant: for a batch, A and the writable d must be Views of rank 3 "
                "and 1, of float, double or Kokkos::complex, and info a View<kobalt::Info*>.");
  if constexpr (fit) {
    impl::require_reach<Space, A, D, Infos>();
    impl::SolveBatch<Space, T>::determinant(space, impl::describe<const T>(a), impl::describe<T>(d),
                                            impl::describe<Info>(info));
  }
}

/// A team may share one `d`, or hold one a thread.
template <impl::Caller C, class A, class D, class Work>
KOBALT_FLATTEN Info determinant(const C& caller, A&& a, D& d, Work&& work) {
  using T = impl::Value<A>;
  constexpr bool fit = impl::Input<A, 2> && std::same_as<D, T> && impl::Output<Work, 1, T>;
  static_assert(fit,
                "kobalt::determinant: in a kernel, A must be a matrix, d a writable scalar and "
                "work a writable vector, of one type: float, double or Kokkos::complex.");
  Info info{};
  if constexpr (fit) {
    const auto worker = impl::worker_for(caller);
    info = impl::with_own_copy<true>(worker, a, work, true, [&](auto bound, impl::Matrix<T> lu) {
      return impl::find_determinant<decltype(bound)::value>(worker, lu, d);
    });
  }
  return info;
}

}  // namespace kobalt
