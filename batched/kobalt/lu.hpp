// LU with partial pivoting, in the format of LAPACK's getrf with pivots from 0, and the solution of
// systems from it. The reference is docs/solvers.md.
#pragma once

#include <stdexcept>

#include "kobalt/call/in_kernel.hpp"
#include "kobalt/routine/lu.hpp"
#include "kobalt/routine/substitute.hpp"

namespace kobalt {

/// A becomes L below its diagonal, and U on and above it.
/// Step k exchanged rows k and `pivots(b, k)`.
template <ExecutionSpace Space, class A, class Pivots, class Infos>
void lu(const Space& space, const A& a, const Pivots& pivots, const Infos& info) {
  using T = impl::Value<A>;
  constexpr bool fit =
      impl::InPlace<A, 3> && impl::OutputVectors<Pivots, int> && impl::Output<Infos, 1, Info>;
  static_assert(fit,
                "kobalt::lu: for a batch, A must be a writable rank-3 View of float, double or "
                "Kokkos::complex, pivots a View<int**>, and info a View<kobalt::Info*>.");
  if constexpr (fit) {
    impl::require_reach<Space, A, Pivots, Infos>();
    impl::run_batch(
        space,
        impl::Job<impl::Lu<T>>{
            {}, {impl::describe<T>(a), impl::describe<int>(pivots)}, impl::describe<Info>(info)});
  }
}

template <impl::Caller C, class A, class Pivots>
KOBALT_FLATTEN Info lu(const C& caller, A&& a, Pivots&& pivots) {
  constexpr bool fit = impl::InPlace<A, 2> && impl::Output<Pivots, 1, int>;
  static_assert(fit,
                "kobalt::lu: in a kernel, A must be a writable matrix of float, double or "
                "Kokkos::complex, and pivots a writable vector of int.");
  Info info{};
  if constexpr (fit) {
    info = impl::call_in_kernel<impl::KnownOf<A>>(caller, impl::Lu<impl::Value<A>>{},
                                                  {impl::slice(a), impl::columns_of(pivots)});
  }
  return info;
}

/// B, a matrix or a vector, becomes the solution of op(A) X = B.
template <ExecutionSpace Space, class Lu, class Pivots, class B>
void lu_solve(const Space& space, Op op, const Lu& factors, const Pivots& pivots, const B& b) {
  using T = impl::Value<Lu>;
  constexpr bool fit = impl::Input<Lu, 3> &&
                       impl::PivotList<Pivots, (impl::Ragged<Pivots> ? 3 : 2)> &&
                       impl::OutputColumns<B, 3, T>;
  static_assert(fit,
                "kobalt::lu_solve: for a batch, LU must be a rank-3 View of float, double or "
                "Kokkos::complex, pivots a View<int**>, and B a writable View of LU's type.");
  if constexpr (fit) {
    impl::require_reach<Space, Lu, Pivots, B>();
    if (!impl::is_valid(op)) throw std::invalid_argument("kobalt::lu_solve: op is no enumerator");
    impl::run_batch(space, impl::Job<impl::Substitute<T>>{
                               impl::Substitute<T>::for_lu_solve(op),
                               {impl::describe<const T>(factors), impl::describe<const int>(pivots),
                                impl::describe<T>(b)}});
  }
}

template <impl::Caller C, class Lu, class Pivots, class B>
KOBALT_FUNCTION void lu_solve(const C& caller, Op op, Lu&& factors, Pivots&& pivots, B&& b) {
  using T = impl::Value<Lu>;
  constexpr bool fit =
      impl::Input<Lu, 2> && impl::PivotList<Pivots, 1> && impl::OutputColumns<B, 2, T>;
  static_assert(
      fit,
      "kobalt::lu_solve: in a kernel, LU must be a matrix of float, double or Kokkos::complex, "
      "pivots a vector of int, and B a writable matrix or vector of LU's type.");
  if constexpr (fit) {
    if (!impl::is_valid(op)) Kokkos::abort("kobalt::lu_solve: op is no enumerator");
    impl::call_in_kernel<impl::KnownOf<Lu>>(
        caller, impl::Substitute<T>::for_lu_solve(op),
        {impl::slice(factors).as_const(), impl::columns_of(pivots).as_const(),
         impl::columns_of(b)});
  }
}

template <ExecutionSpace Space, class Lu, class Pivots, class B>
void lu_solve(const Space& space, const Lu& factors, const Pivots& pivots, const B& b) {
  lu_solve(space, Op::none, factors, pivots, b);
}

template <impl::Caller C, class Lu, class Pivots, class B>
KOBALT_FUNCTION void lu_solve(const C& caller, Lu&& factors, Pivots&& pivots, B&& b) {
  lu_solve(caller, Op::none, factors, pivots, b);
}

}  // namespace kobalt
