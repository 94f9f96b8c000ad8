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
  const auto whole = slice(with_rank<1>(x));
  const int k = smaller(a.rows, a.cols);
  if (whole.size < k)
    abort_call(routine, {name, of_length(whole.size), "at least min(m, n) long", "A", a});
  require_data(routine, name, as_column(whole));
  return whole.first(k);
}

struct QrFunctor {
  template <Worker W, class A, class Taus, class Work>
  KOBALT_INLINE static int run(const W& worker, const A& given, const Taus& t, const Work& w) {
    const char* const routine = "kobalt's QR functor";
    const auto& a = with_rank<2>(given);
    const auto tau = one_a_step(routine, "t", t, slice(a).shape());
    call_in_kernel<KnownOf<decltype(a)>>(worker, Qr<Value<decltype(a)>>{{}, routine},
                                         {slice(a), as_column(tau)}, with_rank<1>(w));
    to_upstream_format(worker, slice(a), tau);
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
    const auto qr = slice(with_rank<2>(a)).as_const();
    const auto ts = one_a_step(routine, "t", t, qr.shape());
    const auto& target = with_rank<2>(b);
    const bool as_row = !left && static_cast<int>(b.rank()) == 1;
    using T = typename B::value_type;
    call_in_kernel<KnownTarget<A, B>>(
        worker, MultiplyByQ<T, true>{{}, routine, side},
        {qr, as_column(ts).as_const(),
         as_row ? columns_of(target).transposed() : columns_of(target)});
    return 0;
  }
};

struct PivotedQrFunctor {
  template <Worker W, class A, class Taus, class P, class Work>
  KOBALT_INLINE static int run(const W& worker, const A& given, const Taus& t, const P& p,
                               const Work& w, int& rank) {
    using T = typename A::value_type;
    const char* const routine = "kobalt's QR_WithColumnPivoting functor";
    const Matrix<T> a = slice(with_rank<2>(given));
    const auto& work = with_rank<1>(w);
    const Vector<T> tau = one_a_step(routine, "t", t, a.shape());
    const auto swaps = one_a_step(routine, "p", p, a.shape());
    require_room(routine, work, 2 * static_cast<std::size_t>(a.cols), a.shape());
    require_data(routine, "A", a);
    worker.sync();
    Arena<T> spare = arena(work);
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
