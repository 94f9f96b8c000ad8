// A = U diag(S) Vh, with each value accurate relative to itself.
#pragma once

#include "kobalt/routine/svd.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

/// The algorithm, unrolled. It always finds the vectors, so that one copy serves every call.
template <class T>
struct GradedInRegisters : InRegisters<T, 4, 4, 6> {
  static constexpr int cpu = 4;
  static constexpr int gpu = 4;

  template <int N, class R, class X, class E>
  KOBALT_INLINE static Outcome<E> run(const R& routine, const X& x, Work<E> /*work*/) {
    E u[N][N];
    E vh[N][N];
    E spare[N];
    const Outcome<E> outcome =
        graded_svd(Unrolled<N>{}, x.a, SvdWorkspace<E>{writable(x.a), slice(spare), {}, {}},
                   {slice(u), x.s.col(0), slice(vh).transposed()}, routine.stopping(N));
    if (!x.u.empty()) copy_matrix(Thread{}, slice(u).as_const(), x.u.block(0, 0, N, N));
    if (!x.vh.empty()) copy_matrix(Thread{}, slice(vh).as_const(), x.vh.block(0, 0, N, N));
    return outcome;
  }
};

}  // namespace KOBALT_ABI

/// It has the operands and options of the plain SVD.
template <KernelScalar T>
struct SvdGraded : Svd<T> {
  static constexpr bool has_fallback = false;

  template <class X>
  KOBALT_INLINE static std::int64_t breadth(const X& x) {
    return Svd<T>::fallback_breadth(x);
  }

  template <Worker W, Number X>
  KOBALT_INLINE Outcome<X> general(const W& worker,
                                   const typename Svd<T>::template Operands<Matrix, X>& x,
                                   Work<X> work) const {
    return this->fallback(worker, x, work);
  }

  using Kernels = List<GradedInRegisters<T>, GradedStagedLanes, General>;
};

}  // namespace kobalt::impl
