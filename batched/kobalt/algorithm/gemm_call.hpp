// GEMM's operands: the types that it takes, and the in-kernel call.
#pragma once

#include "kobalt/algorithm/gemm.hpp"
#include "kobalt/core/batch.hpp"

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
  constexpr bool types = GemmElement<Value<A>> && std::same_as<Value<A>, Value<B>> &&
                         std::same_as<Element<C>, Accumulator<Value<A>>>;
  static_assert(!ranks || types,
                "kobalt::gemm: A, B and the writable C must have one scalar type, or A and B be "
                "Half or BFloat16 with C float, or int8_t with C int32_t.");
  return ranks && types;
}

template <Worker W, class Alpha, class A, class B, class Beta, class C>
KOBALT_FLATTEN void gemm_in_kernel(const W& worker, const Alpha& alpha, A& a, B& b,
                                   const Beta& beta, C& c) {
  if constexpr (gemm_types_fit<2, A, B, C>()) {
    const char* const routine = "kobalt::gemm";
    using T = Element<C>;
    const Product<Value<A>, is_conjugated<A>, is_conjugated<B>> product{
        slice(a).as_const(),
        columns_of(b).as_const(),
        columns_of(c),
        {static_cast<T>(alpha), static_cast<T>(beta)}};
    worker.sync();
    require_fit(routine, gemm_misfit(product.a.shape(), product.b.shape(), product.c.shape()));
    require_data(routine, "A", product.a);
    require_data(routine, "B", product.b);
    require_data(routine, "C", product.c);
    constexpr Shape known = Traits<C>::static_shape;
    product.template run<known.rows, (Traits<C>::rank == 1 ? 1 : known.cols)>(worker);
    worker.sync();
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
