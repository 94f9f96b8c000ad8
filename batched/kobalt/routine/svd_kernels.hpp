// The SVD's kernels that a user's own kernel may run too. svd.hpp chooses among them.
#pragma once

#include "kobalt/algorithm/graded_svd.hpp"
#include "kobalt/call/fallback.hpp"
#include "kobalt/kernel/block_jacobi.hpp"
#include "kobalt/kernel/lane_graded.hpp"
#include "kobalt/kernel/lane_svd.hpp"
#include "kobalt/kernel/register_svd.hpp"
#include "kobalt/step/grading.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// One-sided Jacobi is accurate on a graded matrix too, until it takes a short column for noise.
template <RealNumber R>
KOBALT_INLINE Mask<R> reaches_floor(Vector<R> s) {
  return s[s.size - 1] < R(256 * epsilon<R>) * s[0];
}

/// The graded SVD, unrolled. It always finds the vectors, so that one copy serves every call.
struct GradedInRegisters : InRegisters {
  template <class B, class R, class X, class E>
  KOBALT_INLINE static Result<E> run(const R& routine, const X& x, Work<E> /*work*/) {
    constexpr int n = B::order;
    E u[n][n];
    E vh[n][n];
    E spare[n];
    const Result<E> outcome =
        graded_svd(Unrolled<n>{}, x.a, SvdWorkspace<E>{writable(x.a), slice(spare), {}, {}},
                   {slice(u), x.s.col(0), slice(vh).transposed()}, routine.stopping(n));
    if (!x.u.empty()) copy_matrix(Thread{}, slice(u).as_const(), x.u.block(0, 0, n, n));
    if (!x.vh.empty()) copy_matrix(Thread{}, slice(vh).as_const(), x.vh.block(0, 0, n, n));
    return outcome;
  }
};

/// Jacobi's method in a thread's registers, with or without the vectors.
struct SvdInRegisters : InRegisters {
  template <class B, class R, class X, class E>
  KOBALT_INLINE static Result<E> run(const R& routine, const X& x, Work<E> /*work*/) {
    constexpr int n = B::order;
    SvdFactors<E> out = R::factors(x);
    if (B::values_only) out.u = out.v = {};
    const Mask<E> steep = is_steep_band(Unrolled<n>{}, x.a);
    // A thread looks before it has given A's registers away, and a pack only if it must.
    const Mask<E> graded = Packed<E> ? Mask<E>(true) : is_graded(Unrolled<n>{}, x.a);
    Result<E> outcome = register_svd<n, !B::values_only>(x.a, out, routine.stopping(n));
    const Mask<E> doubted = steep || (graded && reaches_floor(out.s.first(n)));
    outcome.needs_fallback = doubted && Mask<E>(routine.wants_small_values(n));
    if (Packed<E> && any(doubted))
      outcome.needs_fallback = doubted && routine.is_hard(Unrolled<n>{}, x);
    return outcome;
  }
};

/// The rows of V that take the rotations. A wider V is made from U.
KOBALT_INLINE constexpr int rotated_v_rows(const Bucket& bucket) {
  return !bucket.values_only && bucket.cols <= 8 ? smaller(bucket.rows, bucket.cols) : 0;
}

/// Jacobi's method in the registers of a group of lanes, with or without V.
struct SvdOnLanes {
  template <class B, Lanes G, class R, class X, Scalar T>
  KOBALT_LANE static Result<> run(const G& group, const R& routine, const X& x, Work<T> /*work*/) {
    constexpr int v_rows = rotated_v_rows(B::value());
    Result<> outcome =
        LaneSvd<T, B::rows, jacobi_columns(B::value()), v_rows, !B::values_only, G>(group).solve(
            x.a, R::factors(x), routine.stopping(x.a.cols));
    group.sync();
    const bool steep = is_steep_band(LaneWorker<G>{group}, x.a);
    // A V that is made from U has errors of epsilon times the condition number in its small
    // entries.
    const bool v_in_doubt =
        !B::values_only && v_rows == 0 && x.vh.rows > 0 && 4096 * x.s(x.s.rows - 1, 0) < x.s(0, 0);
    if (G rest = group; rest.stay(steep || v_in_doubt || reaches_floor(x.s.col(0))))
      outcome.needs_fallback = routine.is_hard(LaneWorker<G>{rest}, x);
    return outcome;
  }
};

/// Jacobi's method on blocks of columns in memory.
struct SvdInBlocks {
  template <class B, Worker W, class R, class X, Scalar T>
  KOBALT_LANE static Result<> run(const W& worker, const R& routine, const X& x, Work<T> work) {
    const bool hard = routine.is_hard(worker, x);
    worker.sync();
    if (hard) return first_try<T>(false);
    const Matrix<T> a = work.place_for(x.a);
    return BlockJacobi<T, B, !B::values_only, typename GroupsOf<W>::Group>::svd(
        worker, x.a, a, work.arena.vector(a.cols), R::factors(x), routine.stopping(a.cols));
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
