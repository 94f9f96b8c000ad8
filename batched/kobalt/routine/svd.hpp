// A = U diag(S) Vh.
#pragma once

#include "kobalt/algorithm/graded_svd.hpp"
#include "kobalt/call/kernels.hpp"
#include "kobalt/kernel/block_jacobi.hpp"
#include "kobalt/kernel/lane_graded.hpp"
#include "kobalt/kernel/lane_svd.hpp"
#include "kobalt/kernel/register_svd.hpp"
#include "kobalt/step/grading.hpp"

namespace kobalt::impl {
inline namespace KOBALT_ABI {

template <KernelScalar T>
struct SvdQuery {
  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a) const {
    return larger(SvdWorkspace<T>::size(tall(a)), std::size_t{1});
  }
};

/// One-sided Jacobi is accurate on a graded matrix too, until it takes a short column for noise.
template <RealNumber R>
KOBALT_INLINE Mask<R> reaches_floor(Vector<R> s) {
  return s[s.size - 1] < R(256 * epsilon<R>) * s[0];
}

/// The graded SVD, unrolled. It always finds the vectors, so that one copy serves every call.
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

/// Jacobi's method in a thread's registers, with or without the vectors.
template <class T, bool Vectors>
struct SvdInRegisters : JacobiInRegisters<T, 4, Vectors ? 4 : 2> {
  static constexpr int gpu_batch = RealNumber<T> ? 6 : 4;
  static constexpr int common = 1 << 2 | 1 << 3;
  static constexpr Wanted matrix_out = Vectors ? Wanted::yes : Wanted::no;

  template <class R, class X>
  KOBALT_INLINE static bool takes(const R& /*routine*/, const X& x) {
    return Vectors || (x.u.rows == 0 && x.vh.rows == 0);
  }
  template <int N, class R, class X, class E>
  KOBALT_INLINE static Outcome<E> run(const R& routine, const X& x, Work<E> /*work*/) {
    SvdFactors<E> out = R::factors(x);
    if (!Vectors) out.u = out.v = {};
    const Mask<E> steep = is_steep_band(Unrolled<N>{}, x.a);
    // A thread looks before it has given A's registers away, and a pack only if it must.
    const Mask<E> graded = Packed<E> ? Mask<E>(true) : is_graded(Unrolled<N>{}, x.a);
    Outcome<E> outcome = register_svd<N, Vectors>(x.a, out, routine.stopping(N));
    const Mask<E> doubted = steep || (graded && reaches_floor(out.s.first(N)));
    outcome.needs_fallback = doubted && Mask<E>(routine.wants_small_values(N));
    if (Packed<E> && any(doubted))
      outcome.needs_fallback = doubted && routine.is_hard(Unrolled<N>{}, x);
    return outcome;
  }
};

/// Jacobi's method in the registers of a group of lanes, with or without V.
template <bool WithV>
struct SvdOnLanes : OnLanes {
  static constexpr Wanted matrix_out = WithV ? Wanted::yes : Wanted::no;

  /// The rows of V that take the rotations.
  template <class F>
  static constexpr int v_rows = WithV && F::cols <= 8 ? smaller(F::rows, F::cols) : 0;

  template <class T, int M, int N>
  using Narrow = Fit<M, N, jacobi_width<T, Fit<M, N, 0>>(WithV)>;
  template <class T>
  using NarrowFits = List<Narrow<T, 8, 4>, Narrow<T, 16, 4>, Narrow<T, 32, 4>, Narrow<T, 8, 8>,
                          Narrow<T, 16, 8>, Narrow<T, 32, 8>>;
  /// Past 8 columns, one kernel serves with and without V.
  template <class T>
  using BatchFits = std::conditional_t<
      WithV,
      Joined<NarrowFits<T>,
             List<JacobiFit<T, 10>, JacobiFit<T, 12>, JacobiFit<T, 16>, JacobiFit<T, 32, 16>,
                  JacobiFit<T, 20>, JacobiFit<T, 24>, JacobiFit<T, 28>, JacobiFit<T, 32>>>,
      NarrowFits<T>>;
  template <class T, class F>
  static constexpr int batch_blocks() {
    return jacobi_blocks<T, F>(F::rows + v_rows<F>);
  }

  template <Scalar T, class F>
  KOBALT_INLINE static constexpr bool holds() {
    return jacobi_width<T, F>(v_rows<F> > 0) <= F::width;
  }
  template <class F, class X>
  KOBALT_INLINE static bool takes_on(const X& x) {
    constexpr int columns = jacobi_columns<F>();
    return (F::rows <= columns || x.u.cols <= columns) && (WithV || x.vh.rows == 0);
  }
  template <class F, Lanes G, class R, class X, Scalar T>
  KOBALT_LANE static Report run(const G& group, const R& routine, const X& x, Work<T> /*work*/) {
    Report outcome = LaneSvd<T, F::rows, jacobi_columns<F>(), v_rows<F>, WithV, G>(group).solve(
        x.a, R::factors(x), routine.stopping(x.a.cols));
    group.sync();
    const bool steep = is_steep_band(LaneWorker<G>{group}, x.a);
    // A V that is made from U has errors of epsilon times the condition number in its small
    // entries.
    const bool v_in_doubt =
        WithV && v_rows<F> == 0 && x.vh.rows > 0 && 4096 * x.s(x.s.rows - 1, 0) < x.s(0, 0);
    if (G rest = group; rest.stay(steep || v_in_doubt || reaches_floor(x.s.col(0))))
      outcome.needs_fallback = routine.is_hard(LaneWorker<G>{rest}, x);
    return outcome;
  }
};

/// Jacobi's method on blocks of columns in memory.
template <bool WithV>
struct SvdInBlocks : OnLanes {
  static constexpr Wanted matrix_out = WithV ? Wanted::yes : Wanted::no;
  static constexpr bool shares = true;
  template <class T, class F>
  static constexpr bool needs_work = true;

  template <Scalar T, class F>
  KOBALT_INLINE static constexpr bool holds() {
    return F::rows <= 64 && 2 * jacobi_splits<T, F>(WithV) <= F::width;
  }
  template <class F, Worker W, class R, class X, Scalar T>
  KOBALT_LANE static Report run(const W& worker, const R& routine, const X& x, Work<T> work) {
    const bool hard = routine.is_hard(worker, x);
    worker.sync();
    if (hard) return first_try<T>(false);
    const Matrix<T> a = work.place_for(x.a);
    return BlockJacobi<T, F, WithV, typename GroupsOf<W>::Group>::svd(
        worker, x.a, a, work.arena.vector(a.cols), R::factors(x), routine.stopping(a.cols));
  }
};

}  // namespace KOBALT_ABI

template <KernelScalar T>
struct Svd : Routine {
  using Value = T;
  const char* name;
  IterationOptions options;
  bool wants_u;
  bool wants_vh;
  double absolute = 0;  ///< the functors' tolerance,
  int max_steps = -1;   ///< and their cap, if it is not negative
  static constexpr bool may_overwrite = true;
  static constexpr bool has_fallback = true;

  template <template <class> class Of, class X = T>
  struct Operands {
    Of<const X> a;
    Of<X> u;
    Of<Real<X>> s;
    Of<X> vh;
  };

  template <class F, class... X>
  KOBALT_INLINE static void each(const F& f, X&... x) {
    f(input("A"), x.a...);
    f(output<Form::factor>("U"), x.u...);
    f(output<Form::vector>("S"), x.s...);
    f(output<Form::factor>("Vh"), x.vh...);
  }

  template <class X>
  KOBALT_INLINE constexpr Misfit misfit(const X& x) const {
    const Shape a = shape_of(x.a);
    const Shape u = shape_of(x.u);
    const Shape vh = shape_of(x.vh);
    const int k = smaller(a.rows, a.cols);
    if (wants_u && u != Shape{a.rows, k} && u != Shape{a.rows, a.rows})
      return {"U", u, "m x min(m, n) or m x m", "A", a};
    if (x.s.rows != k) return steps_misfit("S", shape_of(x.s).rows, "A", a);
    if (wants_vh && vh != Shape{k, a.cols} && vh != Shape{a.cols, a.cols})
      return {"Vh", vh, "min(m, n) x n or n x n", "A", a};
    return {};
  }
  template <class X>
  static constexpr bool can_fit(const X& x) {
    return !Svd{{}, nullptr, {}, x.u.rows > 0, x.vh.rows > 0}.misfit(x);
  }
  template <class X>
  KOBALT_INLINE static constexpr std::size_t workspace(const X& x, Ownership of_a) {
    const Shape a = shape_of(x.a);
    return of_a == Ownership::overwritten ? tall(a).rows : SvdQuery<T>{}(a);
  }
  /// A wide matrix is factored as its transpose.
  template <class X>
  KOBALT_INLINE static X oriented(const X& x) {
    if (x.a.rows >= x.a.cols) return x;
    return {transpose_each(x.a), transpose_each(x.vh), x.s, transpose_each(x.u)};
  }
  template <class X>
  KOBALT_INLINE static std::int64_t breadth(const X& x) {
    return x.a.rows + x.vh.cols;
  }

  /// A tall matrix on its way through QR lies by columns, for a worker that likes them long.
  template <Worker W, Number X>
  KOBALT_INLINE static Operands<Matrix, X> stage(const W& worker, Arena<X>& arena,
                                                 const Operands<Batch>& x) {
    const Shape a = shape_of(x.a);
    return {(gains_from_qr(a) ? stage_matrix(worker, arena, x.a) : arena.matrix(a.rows, a.cols))
                .as_const(),
            stage_matrix(worker, arena, x.u), as_column(real_parts(arena.vector(a.cols))),
            stage_matrix(worker, arena, transpose_each(x.vh)).transposed()};
  }
  KOBALT_INLINE static std::size_t staged_size(const Operands<Batch>& x) {
    return SvdWorkspace<T>::size(shape_of(x.a)) + staged_size_of(x.u) + staged_size_of(x.vh) +
           x.s.rows;
  }

  KOBALT_INLINE Stopping stopping(int k) const {
    Stopping rule = stopping_for(options, k);
    rule.absolute = absolute;
    if (max_steps >= 0) rule.max_steps = smaller<std::int64_t>(rule.max_steps, max_steps);
    return rule;
  }
  template <Number X>
  KOBALT_INLINE static SvdFactors<X> factors(const Operands<Matrix, X>& x) {
    return {x.u, x.s.col(0), x.vh.transposed()};
  }
  template <Worker W, Number X>
  KOBALT_INLINE Outcome<X> general(const W& worker, const Operands<Matrix, X>& x,
                                   Work<X> work) const {
    return general_svd(worker, x.a, take_workspace(x.a, work), factors(x), stopping(x.a.cols));
  }

  /// A caller who sets an absolute tolerance or a low cap has not asked for the small values.
  KOBALT_INLINE bool wants_small_values(int k) const {
    return absolute == 0 && !is_low_cap(stopping(k), k);
  }
  template <Worker W, Number X>
  KOBALT_INLINE Mask<X> is_hard(const W& worker, const Operands<Matrix, X>& x) const {
    const Mask<X> graded = is_graded(worker, x.a);
    const Mask<X> steep = is_steep_band(worker, x.a);
    return (graded || steep) && Mask<X>(wants_small_values(x.a.cols));
  }
  template <Worker W, Number X>
  KOBALT_INLINE Outcome<X> fallback(const W& worker, const Operands<Matrix, X>& x,
                                    Work<X> work) const {
    return graded_svd(worker, x.a, take_workspace(x.a, work), factors(x), stopping(x.a.cols));
  }
  using FallbackInRegisters = GradedInRegisters<T>;
  using FallbackLanes = GradedStagedLanes<4>;
  template <class X>
  KOBALT_INLINE static std::int64_t fallback_breadth(const X& x) {
    return gains_from_qr(shape_of(x.a)) || x.u.rows == 0 ? x.a.cols : x.a.rows;
  }

  template <Number X>
  KOBALT_INLINE static SvdWorkspace<X> take_workspace(Matrix<const X> given, Work<X>& work) {
    const Matrix<X> a = work.place_for(given);
    return work.of_a == Ownership::overwritten
               ? SvdWorkspace<X>{a, work.arena.vector(a.cols), {}, {}}
               : SvdWorkspace<X>::around(a, work.arena);
  }

  using Kernels = List<SvdInRegisters<T, false>, SvdInRegisters<T, true>, SvdOnLanes<false>,
                       SvdOnLanes<true>, SvdInBlocks<false>, SvdInBlocks<true>, InPhases, General>;
};

}  // namespace kobalt::impl
