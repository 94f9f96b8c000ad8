// The determinant, plain or as a sign and a logarithm. The reference is docs/solvers.md.
#pragma once

#include "kobalt/call/in_kernel.hpp"
#include "kobalt/core/workspace.hpp"
#include "kobalt/routine/determinant.hpp"

namespace kobalt {

KOBALT_WORKSPACE_QUERY(determinant_workspace, impl::SquareQuery<T>)
KOBALT_WORKSPACE_QUERY(slogdet_workspace, impl::SquareQuery<T>)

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
    impl::run_batch(space, impl::Job<impl::Determinant<T>>{
                               {{}, "kobalt::determinant", false},
                               {impl::describe<const T>(a), impl::describe<T>(d), {}},
                               impl::describe<Info>(info)});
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
    T own[1][1] = {};
    info = impl::call_in_kernel<impl::KnownOf<A, impl::Wanted::no>>(
        caller, impl::Determinant<T>{{}, nullptr, false},
        {impl::slice(a).as_const(), impl::slice(own), {}}, work, impl::ownership_of<A>);
    impl::return_number(caller, info, own[0][0], d);
  }
  return info;
}

/// det A = sign exp(log_abs), which never overflows. A zero pivot gives 0 and -Inf, as a success.
template <ExecutionSpace Space, class A, class Sign, class Log, class Infos>
void slogdet(const Space& space, const A& a, const Sign& sign, const Log& log_abs,
             const Infos& info) {
  using T = impl::Value<A>;
  constexpr bool fit = impl::Input<A, 3> && impl::Output<Sign, 1, T> &&
                       impl::RealOutput<Log, 1, T> && impl::Output<Infos, 1, Info>;
  static_assert(fit,
                "kobalt::slogdet: for a batch, A must be a rank-3 View of float, double or "
                "Kokkos::complex, sign a writable rank-1 View of its type, log_abs one of its real "
                "type, and info a View<kobalt::Info*>.");
  if constexpr (fit) {
    impl::require_reach<Space, A, Sign, Log, Infos>();
    impl::run_batch(
        space, impl::Job<impl::Determinant<T>>{{{}, "kobalt::slogdet", true},
                                               {impl::describe<const T>(a), impl::describe<T>(sign),
                                                impl::describe<impl::Real<T>>(log_abs)},
                                               impl::describe<Info>(info)});
  }
}

template <impl::Caller C, class A, class Sign, class Log, class Work>
KOBALT_FLATTEN Info slogdet(const C& caller, A&& a, Sign& sign, Log& log_abs, Work&& work) {
  using T = impl::Value<A>;
  constexpr bool fit = impl::Input<A, 2> && std::same_as<Sign, T> && impl::RealOf<Log, T> &&
                       impl::Output<Work, 1, T>;
  static_assert(fit,
                "kobalt::slogdet: in a kernel, A must be a matrix of float, double or "
                "Kokkos::complex, the writable sign and work of its type, and log_abs of its real "
                "type.");
  Info info{};
  if constexpr (fit) {
    T own_sign[1][1] = {};
    Log own_log[1][1] = {};
    info = impl::call_in_kernel<impl::KnownOf<A, impl::Wanted::no>>(
        caller, impl::Determinant<T>{{}, nullptr, true},
        {impl::slice(a).as_const(), impl::slice(own_sign), impl::slice(own_log)}, work,
        impl::ownership_of<A>);
    impl::return_number(caller, info, own_sign[0][0], sign);
    impl::return_number(caller, info, own_log[0][0], log_abs);
  }
  return info;
}

}  // namespace kobalt
