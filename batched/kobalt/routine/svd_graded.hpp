// A = U diag(S) Vh, with each value accurate relative to itself.
#pragma once

#include "kobalt/kernel/lane_graded.hpp"
#include "kobalt/routine/svd.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

template <KernelScalar T>
struct GradedQuery {
  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a) const {
    const auto [m, k] = tall(a);
    return larger(Arena<T>::matrix_size(m, k) + Arena<T>::matrix_size(k, k) +
                      GradedWorkspace<T>::vectors_size(k),
                  std::size_t{1});
  }
};

/// The algorithm, unrolled. It always finds the vectors, so that one copy serves every call.
template <class T>
struct GradedInRegisters : InRegisters<T, 4, 4, 6> {
  static constexpr int cpu = 4;
  static constexpr int gpu = 4;

  template <int N, class R, class X, class E>
  KOBALT_INLINE static Outcome<E> run(const R& routine, const X& x, Work<E> /*work*/) {
    E u[N][N];
    E vh[N][N];
    E vectors[GradedWorkspace<E>::vectors_size(N)];
    const Outcome<E> outcome =
        graded_svd(Unrolled<N>{}, x.a,
                   GradedWorkspace<E>::around(writable(x.a), slice(vh), Arena<E>(&vectors[0])),
                   {slice(u), x.s.col(0), slice(vh).transposed()}, routine.stopping(N));
    if (!x.u.empty()) copy_matrix(Thread{}, slice(u).as_const(), x.u.block(0, 0, N, N));
    if (!x.vh.empty()) copy_matrix(Thread{}, slice(vh).as_const(), x.vh.block(0, 0, N, N));
    return outcome;
  }
};

/// Its sweeps are in the lanes' registers.
struct GradedStagedLanes : StagedLanes {
  static constexpr int columns_held = 4;
  static constexpr std::size_t most_shared = std::size_t{56} * 1024;
};

}  // namespace KOBALT_ABI

/// It has the operands and options of the plain SVD.
template <KernelScalar T>
struct SvdGraded : Svd<T> {
  template <class X>
  using Problem = typename Svd<T>::template Operands<Matrix, X>;
  using Batches = typename Svd<T>::template Operands<Batch>;

  template <class X>
  KOBALT_INLINE static constexpr std::size_t workspace(const X& x, Ownership /*of_a*/) {
    return GradedQuery<T>{}(shape_of(x.a));
  }
  template <class X>
  KOBALT_INLINE static std::int64_t breadth(const X& x) {
    return x.a.cols;
  }

  template <Worker W, Number X>
  KOBALT_INLINE static Problem<X> stage(const W& worker, Arena<X>& arena, const Batches& x) {
    return {stage_matrix(worker, arena, x.a).as_const(), stage_matrix(worker, arena, x.u),
            as_column(real_parts(arena.vector(shape_of(x.a).cols))),
            arena.matrix(shape_of(x.vh).rows, shape_of(x.vh).cols)};
  }
  KOBALT_INLINE static std::size_t staged_size(const Batches& x) {
    const int k = shape_of(x.a).cols;
    return staged_size_of(x.a) + staged_size_of(x.u) + Arena<T>::matrix_size(k, k) +
           GradedWorkspace<T>::vectors_size(k) + k;
  }

  template <Worker W, Number X>
  KOBALT_INLINE Outcome<X> general(const W& worker, const Problem<X>& x, Work<X> work) const {
    const Matrix<X> a = work.place_for(x.a);
    return graded_svd(worker, x.a, GradedWorkspace<X>::around(a, x.vh, work.arena),
                      this->factors(x), this->stopping(a.cols));
  }

  using Kernels = List<GradedInRegisters<T>, GradedStagedLanes, General>;
};

}  // namespace kobalt::impl
