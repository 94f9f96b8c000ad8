// The Gemm functors.
#pragma once

#include "kobalt/functor/forms.hpp"
#include "kobalt/gemm.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class TransA, class TransB>
struct GemmFunctor {
  template <Worker W, class Alpha, class A, class B, class Beta, class C>
  KOBALT_INLINE static int run(const W& worker, const Alpha& alpha, const A& a, const B& b,
                               const Beta& beta, const C& c) {
    const auto& op_a = as_tagged<TransA>(a);
    const auto& op_b = as_tagged<TransB>(b);
    kobalt::gemm(worker, alpha, op_a, op_b, beta, c);
    return 0;
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI

namespace kobalt {

template <class TransA, class TransB, class Algo>
struct SerialGemm : impl::SerialForm<impl::GemmFunctor<TransA, TransB>> {};
template <class Member, class TransA, class TransB, class Algo>
struct TeamGemm : impl::TeamForm<Member, impl::GemmFunctor<TransA, TransB>> {};
template <class Member, class TransA, class TransB, class Algo>
struct TeamVectorGemm : impl::TeamVectorForm<Member, impl::GemmFunctor<TransA, TransB>> {};

}  // namespace kobalt
