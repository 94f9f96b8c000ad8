// A = V diag(w) V^H, from the lower triangle.
#pragma once

#include "kobalt/algorithm/graded_eigen.hpp"
#include "kobalt/call/kernels.hpp"
#include "kobalt/kernel/block_jacobi.hpp"
#include "kobalt/kernel/lane_eigen.hpp"
#include "kobalt/kernel/lane_graded.hpp"
#include "kobalt/kernel/register_eigen.hpp"
#include "kobalt/step/grading.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

template <KernelScalar T>
struct EighQuery {
  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a) const {
    const int n = tall(a).rows;
    return larger(Arena<T>::matrix_size(n, n) + static_cast<std::size_t>(n), std::size_t{1});
  }
};

/// Two-sided Jacobi in a thread's registers. The vectors cost little there, so the values alone get
/// no kernel of their own.
template <class T>
struct EighInRegisters : JacobiInRegisters<T, 3, 4> {
  static constexpr int gpu_batch = RealNumber<T> ? 7 : 4;
  static constexpr int common = 1 << 3;

  template <int N, class R, class X, class E>
  KOBALT_INLINE static Outcome<E> run(const R& routine, const X& x, Work<E> /*work*/) {
    return register_eigen<N>(x.a, x.w.col(0), x.v, routine.stopping(N));
  }
};

/// One-sided Jacobi on the shifted matrix, in the registers of a group of lanes.
struct EighOnLanes : OnLanes {
  template <class T>
  using BatchFits = List<JacobiFit<T, 8>, JacobiFit<T, 10>, JacobiFit<T, 12>, JacobiFit<T, 16>,
                         JacobiFit<T, 20>, JacobiFit<T, 24>, JacobiFit<T, 32>>;
  static constexpr int batch_from = 1;
  template <class T, class F>
  static constexpr int batch_blocks() {
    return F::rows == 8 && RealNumber<T> ? 5 : jacobi_blocks<T, F>(F::rows);
  }

  template <Scalar T, class F>
  KOBALT_INLINE static constexpr bool holds() {
    return jacobi_width<T, Fit<F::cols, F::cols, 0, F::bytes>>(false) <= F::width;
  }
  template <class F, Lanes G, class R, class X, Scalar T>
  KOBALT_LANE static Report run(const G& group, const R& routine, const X& x, Work<T> /*work*/) {
    constexpr int n = F::cols;
    return LaneEigen<T, n, jacobi_columns<Fit<n, n, F::width>>(), G>(group).solve(
        x.a, x.w.col(0), x.v, routine.stopping(x.a.rows));
  }
};

/// The same on blocks of columns in memory.
struct EighInBlocks : OnLanes {
  static constexpr bool shares = true;
  template <class T, class F>
  static constexpr bool needs_work = true;

  template <Scalar T, class F>
  KOBALT_INLINE static constexpr bool holds() {
    return F::rows <= 64 && 2 * jacobi_splits<T, F>(false) <= F::width;
  }
  template <class F, Worker W, class R, class X, Scalar T>
  KOBALT_LANE static Report run(const W& worker, const R& routine, const X& x, Work<T> work) {
    // It needs A again at the end, and so another place to work in.
    const bool borrowed = work.of_a == Ownership::borrowed;
    const bool hard = routine.is_hard(worker, x);
    worker.sync();
    if (hard || (!borrowed && x.v.empty())) return first_try<T>(false);
    const Matrix<T> a = borrowed ? work.place_for(x.a) : x.v;
    return BlockJacobi<T, F, false, typename GroupsOf<W>::Group>::eigh(
        worker, x.a, a, work.arena.vector(a.rows), x.w.col(0), x.v, routine.stopping(a.rows));
  }
};

}  // namespace KOBALT_ABI

template <KernelScalar T>
struct Eigh : Routine {
  using Value = T;
  static constexpr bool lower_only = true;
  static constexpr bool has_fallback = true;
  const char* name;
  IterationOptions options;
  bool wants_v;

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<const X> a;
    Of<Real<X>> w;
    Of<X> v;
  };

  template <class F, class... X>
  KOBALT_INLINE static void each(const F& f, X&... x) {
    f(input("A").lower(), x.a...);
    f(output<Form::vector>("w"), x.w...);
    f(output<Form::factor>("V"), x.v...);
  }

  template <class X>
  KOBALT_INLINE constexpr Misfit misfit(const X& x) const {
    return eigen_misfit(shape_of(x.a), shape_of(x.w).rows, shape_of(x.v), wants_v);
  }
  template <class X>
  static constexpr bool can_fit(const X& x) {
    return !Eigh{{}, nullptr, {}, x.v.rows > 0}.misfit(x);
  }
  template <class X>
  KOBALT_INLINE static constexpr std::size_t workspace(const X& x, Ownership of_a) {
    return of_a == Ownership::staged ? x.a.rows : EighQuery<T>{}(shape_of(x.a));
  }

  KOBALT_INLINE Stopping stopping(int n) const { return stopping_for(options, n); }
  template <Worker W, Number X>
  KOBALT_INLINE Outcome<X> general(const W& worker, const Operands<Matrix, X>& x,
                                   Work<X> work) const {
    const Matrix<X> a = work.place_for(x.a);
    return hermitian_eigen(worker, x.a, a, work.arena.vector(a.rows), x.w.col(0), x.v,
                           stopping(a.rows));
  }

  /// Under a low cap, Jacobi's method might fail where the QR iteration does not.
  template <Worker W, Number X>
  KOBALT_INLINE Mask<X> is_hard(const W& worker, const Operands<Matrix, X>& x) const {
    const Mask<X> graded = is_graded_hermitian(worker, x.a);
    return graded && Mask<X>(!is_low_cap(stopping(x.a.rows), x.a.rows));
  }
  template <Worker W, Number X>
  KOBALT_INLINE Outcome<X> fallback(const W& worker, const Operands<Matrix, X>& x,
                                    Work<X> work) const {
    const Matrix<X> a = work.place_for(x.a);
    return graded_eigen(worker, x.a, a, work.arena.vector(a.rows), x.w.col(0), x.v,
                        stopping(a.rows));
  }
  using FallbackLanes = GradedStagedLanes<3>;

  using Kernels = List<EighInRegisters<T>, EighOnLanes, EighInBlocks, InPhases, General>;
};

}  // namespace kobalt::impl
