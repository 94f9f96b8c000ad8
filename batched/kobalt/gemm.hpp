// C = alpha A B + beta C. The reference is docs/gemm.md.
//
// A and B may be `transposed` or `adjoint`, and B and C may be vectors. beta = 0 never reads C.
#pragma once

#include "kobalt/algorithm/gemm_batch.hpp"
#include "kobalt/algorithm/gemm_call.hpp"

namespace kobalt::impl {

/// Compiled into the library for each input type and execution space.
template <class Space, class In>
void gemm_batch(const Space& space, GemmBatch<In> x);

inline namespace KOBALT_ABI {

template <class X>
Batch<const Stored<Value<X>>> describe_input(const X& x) {
  static_assert(!Flipped<X> || Traits<X>::rank == 3,
                "kobalt::gemm: for a batch, only a rank-3 View can be transposed.");
  return viewed_as<const Stored<Value<X>>>(describe<const Value<X>>(x));
}

}  // namespace KOBALT_ABI
}  // namespace kobalt::impl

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

/// One product, by a team or by `ThisThread`. It needs no workspace.
template <impl::Caller Who, class Alpha, class A, class B, class Beta, class C>
KOBALT_INLINE void gemm(const Who& caller, const Alpha& alpha, A&& a, B&& b, const Beta& beta,
                        C&& c) {
  impl::gemm_in_kernel(impl::worker_for(caller), alpha, a, b, beta, c);
}

}  // namespace kobalt
