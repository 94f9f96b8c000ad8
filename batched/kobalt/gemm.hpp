// C = alpha A B + beta C. The reference is docs/gemm.md.
//
// A and B may be `transposed` or `adjoint`, and B and C may be vectors. beta = 0 never reads C.
#pragma once

#include "kobalt/call/in_kernel.hpp"
#include "kobalt/routine/gemm.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// `Rank` is that of a matrix operand: 3 for a batch, 2 in a kernel.
template <int Rank, class A, class B, class C>
KOBALT_INLINE constexpr bool gemm_types_fit() {
  constexpr bool ranks = Traits<A>::rank == Rank &&
                         (Traits<B>::rank == Traits<C>::rank || Ragged<B> || Ragged<C>) &&
                         (Traits<B>::rank == Rank || Traits<B>::rank == Rank - 1) &&
                         (Traits<C>::rank == Rank || Traits<C>::rank == Rank - 1);
  static_assert(ranks,
                "kobalt::gemm: A must be a matrix, and B and C both matrices or both vectors, each "
                "with one more leading index for a batch.");
  constexpr bool types = GemmElement<Value<A>> && (Rank == 2 || !CustomNumber<Value<A>>) &&
                         std::same_as<Value<A>, Value<B>> &&
                         std::same_as<Element<C>, Accumulator<Value<A>>>;
  static_assert(!ranks || types,
                "kobalt::gemm: A, B and the writable C must have one scalar type, or A and B be "
                "Half or BFloat16 with C float, or int8_t with C int32_t.");
  return ranks && types;
}

template <class X>
Batch<const Stored<Value<X>>> describe_input(const X& x) {
  static_assert(!Flipped<X> || Traits<X>::rank == 3,
                "kobalt::gemm: for a batch, only a rank-3 View can be transposed.");
  return viewed_as<const Stored<Value<X>>>(describe<const Value<X>>(x));
}

}  // namespace kobalt::impl::inline KOBALT_ABI

namespace kobalt {

/// The whole batch, enqueued on `space`. Throws std::invalid_argument before it writes anything.
template <ExecutionSpace Space, class Alpha, class A, class B, class Beta, class C>
void gemm(const Space& space, const Alpha& alpha, const A& a, const B& b, const Beta& beta,
          const C& c) {
  if constexpr (impl::gemm_types_fit<3, A, B, C>()) {
    using T = impl::Element<C>;
    impl::require_reach<Space, A, B, C>();
    impl::gemm_batch<Space, impl::Stored<impl::Value<A>>>(
        space, {impl::describe_input(a), impl::describe_input(b), impl::describe<T>(c),
                static_cast<T>(alpha), static_cast<T>(beta), impl::is_conjugated<A>,
                impl::is_conjugated<B>});
  }
}

/// One product, by a team, by `lanes` or by `ThisThread`. It needs no workspace.
template <impl::Caller Who, class Alpha, class A, class B, class Beta, class C>
KOBALT_FLATTEN void gemm(const Who& caller, const Alpha& alpha, A&& a, B&& b, const Beta& beta,
                         C&& c) {
  if constexpr (impl::gemm_types_fit<2, A, B, C>()) {
    using T = impl::Element<C>;
    using K = impl::KnownOf<C>;
    const impl::Gemm<impl::Value<A>, impl::is_conjugated<A>, impl::is_conjugated<B>> routine{
        {}, impl::coefficient<T>(alpha), impl::coefficient<T>(beta)};
    impl::call_in_kernel<impl::Known<K::rows, impl::Traits<C>::rank == 1 ? 1 : K::cols>>(
        caller, routine,
        {impl::slice(a).as_const(), impl::columns_of(b).as_const(), impl::columns_of(c)});
  }
}

}  // namespace kobalt
