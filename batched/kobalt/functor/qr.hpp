// The QR, ApplyQ and QR_WithColumnPivoting functors.
//
// Kokkos Kernels writes H = I - u u^H / t, so t is the reciprocal of LAPACK's tau. Where LAPACK
// has H = I, it reflects the diagonal entry's own axis: t = 1/2, and that row of R changes sign.
#pragma once

#include <KokkosBatched_Util.hpp>

#include "kobalt/functor/forms.hpp"
#include "kobalt/qr.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Worker W, Scalar T>
KOBALT_INLINE void to_upstream_format(const W& worker, Matrix<T> qr, Vector<T> t) {
  worker.for_each(t.size, [&](int k) {
    const bool identity = t[k] == T(0);
    t[k] = identity ? T(0.5) : reciprocal(t[k]);
    for (int j = k; identity && j < qr.cols; ++j) qr(k, j) = -qr(k, j);
  });
  worker.sync();
}

/// The first min(m, n) entries of x: callers often pass a longer vector.
template <class X>
KOBALT_INLINE auto one_a_step(const char* routine, const char* name, const X& x, Shape a) {
  const auto whole = columns_of(x).col(0);
  const int k = smaller(a.rows, a.cols);
  if (whole.size < k)
    abort_call(routine, {name, of_length(whole.size), "at least min(m, n) long", "A", a});
  require_data(routine, name, columns_of(x));
  if (columns_of(x).cols > 1) abort_call(routine, {name, columns_of(x).shape(), "a vector"});
  return whole.first(k);
}

struct QrFunctor {
  template <Worker W, class A, class Taus, class Work>
  KOBALT_INLINE static int run(const W& worker, const A& a, const Taus& t, const Work& w) {
    const char* const routine = "kobalt's QR functor";
    const auto tau = one_a_step(routine, "t", t, columns_of(a).shape());
    call_on_slices<KnownOf<const A>>(worker, Qr<Value<const A>>{{}, routine},
                                     {columns_of(a), as_column(tau)}, w);
    to_upstream_format(worker, columns_of(a), tau);
    return 0;
  }
};

template <class ArgSide, class ArgTrans>
struct ApplyQFunctor {
  template <Worker W, class A, class Taus, class B, class Work>
  KOBALT_INLINE static int run(const W& worker, const A& a, const Taus& t, const B& b,
                               const Work& /*w*/) {
    const char* const routine = "kobalt's ApplyQ functor";
    constexpr bool left =
        is_first<ArgSide, KokkosBatched::Side::Left, KokkosBatched::Side::Right>();
    const QSide side = QSide::of(left ? Side::left : Side::right,
                                 is_transposed<ArgTrans>() ? Op::adjoint : Op::none);
    const auto qr = columns_of(a).as_const();
    const auto ts = one_a_step(routine, "t", t, qr.shape());
    const bool as_row = !left && is_vector(b);
    using T = Value<const B>;
    call_on_slices<KnownTarget<A, B>>(
        worker, MultiplyByQ<T, true>{{}, routine, side},
        {qr, as_column(ts).as_const(), as_row ? columns_of(b).transposed() : columns_of(b)});
    return 0;
  }
};

struct PivotedQrFunctor {
  template <Worker W, class A, class Taus, class P, class Work>
  KOBALT_INLINE static int run(const W& worker, const A& given, const Taus& t, const P& p,
                               const Work& w, int& rank) {
    using T = Value<const A>;
    const char* const routine = "kobalt's QR_WithColumnPivoting functor";
    const Matrix<T> a = columns_of(given);
    const Vector<T> tau = one_a_step(routine, "t", t, a.shape());
    const auto swaps = one_a_step(routine, "p", p, a.shape());
    require_room(routine, w, 2 * static_cast<std::size_t>(a.cols), a.shape());
    require_data(routine, "A", a);
    worker.sync();
    Arena<T> spare = arena_in(columns_of(w));
    const ColumnNorms<Real<T>> norms{real_parts(spare.vector(a.cols)),
                                     real_parts(spare.vector(a.cols))};
    // The barriers inside come between every thread's reading of a shared `rank` and its writing.
    const Info info = make_info(pivoted_qr(worker, a, tau, norms, {10 * epsilon<T>, rank == -1},
                                           [&](int k, int place) { swaps[k] = place - k; }));
    rank = larger(info.rank, 0);
    worker.sync();
    to_upstream_format(worker, a, tau);
    return static_cast<int>(info.status);
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI

namespace kobalt {

template <class Algo>
struct SerialQR : impl::SerialForm<impl::QrFunctor> {};
template <class Member, class Algo>
struct TeamQR : impl::TeamForm<Member, impl::QrFunctor> {};
template <class Member, class Algo>
struct TeamVectorQR : impl::TeamVectorForm<Member, impl::QrFunctor> {};

template <class ArgSide, class ArgTrans, class Algo>
struct SerialApplyQ : impl::SerialForm<impl::ApplyQFunctor<ArgSide, ArgTrans>> {};
template <class Member, class ArgSide, class ArgTrans, class Algo>
struct TeamApplyQ : impl::TeamForm<Member, impl::ApplyQFunctor<ArgSide, ArgTrans>> {};
template <class Member, class ArgSide, class ArgTrans, class Algo>
struct TeamVectorApplyQ : impl::TeamVectorForm<Member, impl::ApplyQFunctor<ArgSide, ArgTrans>> {};

// NOLINTBEGIN(readability-identifier-naming): upstream's names
template <class Algo>
struct SerialQR_WithColumnPivoting : impl::SerialForm<impl::PivotedQrFunctor> {};
template <class Member, class Algo>
struct TeamQR_WithColumnPivoting : impl::TeamForm<Member, impl::PivotedQrFunctor> {};
template <class Member, class Algo>
struct TeamVectorQR_WithColumnPivoting : impl::TeamVectorForm<Member, impl::PivotedQrFunctor> {};
// NOLINTEND(readability-identifier-naming)

}  // namespace kobalt
