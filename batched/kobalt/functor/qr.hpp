// The QR, ApplyQ and QR_WithColumnPivoting functors.
//
// Kokkos Kernels writes H = I - u u^H / t, so t is the reciprocal of LAPACK's tau. Where LAPACK
// has H = I, it reflects the diagonal entry's own axis: t = 1/2, and that row of R changes sign.
#pragma once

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

template <class Mode, class... Member>
struct QrFunctor {
  template <class A, class Taus, class Work>
  KOBALT_INLINE static int invoke(const Member&... member, const A& given, const Taus& t,
                                  const Work& w) {
    using T = Entry<A>;
    const auto worker = worker_of<Mode>(member...);
    Trimmer trim{"QR"};
    const Matrix<T> a = trim.whole("A", given);
    const Vector<T> tau = trim.vector("t", t, smaller(a.rows, a.cols));
    const Sliced<T, 1> work{trim.matrix("w", w, {a.cols, 1})};
    if (!trim.fits) return refused;
    call_trimmed<KnownOf<const A>>(worker, Qr<T>{}, work, a, as_column(tau));
    to_upstream_format(worker, a, tau);
    return 0;
  }
};

template <class ArgSide, class Trans, class Mode, class... Member>
struct ApplyQFunctor {
  template <class A, class Taus, class B, class Work>
  KOBALT_INLINE static int invoke(const Member&... member, const A& a, const Taus& t, const B& b,
                                  const Work& /*w*/) {
    constexpr bool left = is_left<ArgSide>;
    const QSide side =
        QSide::of(left ? Side::left : Side::right, is_transposed<Trans>() ? Op::adjoint : Op::none);
    Trimmer trim{"ApplyQ"};
    auto c = trim.whole("B", b);
    if (!left && is_vector(b)) c = c.transposed();
    const int m = left ? c.rows : c.cols;
    const auto qr = trim.matrix("A", a, {m, smaller(m, columns_of(a).cols)}).as_const();
    const auto ts = trim.vector("t", t, qr.cols).as_const();
    if (!trim.fits) return refused;
    constexpr Shape known = static_shape_of<const B>;
    using K = std::conditional_t<left || Traits<const B>::rank == 1, Known<known.rows, known.cols>,
                                 Known<known.cols, known.rows>>;
    const MultiplyByQ<Entry<B>, true> routine{{}, "kobalt's ApplyQ functor", side};
    alone_if_one(worker_of<Mode>(member...), [&](const auto& who) KOBALT_BODY {
      call_trimmed<K>(who, routine, NoWork{}, qr, as_column(ts), c);
    });
    return 0;
  }
};

/// LAPACK's format, but for the exchanges: step k's is of columns k and k + `steps[k]`.
template <Worker W, Scalar T, class P>
KOBALT_INLINE Info qr_with_steps(const W& worker, Matrix<T> a, Vector<T> tau, Vector<P> steps,
                                 Vector<T> now, Vector<T> computed, bool stop_at_rank) {
  return alone_if_one(worker, [&](const auto& who) KOBALT_BODY {
    return make_info(pivoted_qr(who, a, tau, {real_parts(now), real_parts(computed)},
                                {10 * epsilon<T>, stop_at_rank},
                                [&](int k, int place) { steps[k] = place - k; }));
  });
}

template <class Mode, class... Member>
struct PivotedQrFunctor {
  template <class A, class Taus, class P, class Work>
  KOBALT_FLATTEN static int invoke(const Member&... member, const A& given, const Taus& t,
                                   const P& p, const Work& w, int& rank) {
    using T = Entry<A>;
    const auto worker = worker_of<Mode>(member...);
    Trimmer trim{"QR_WithColumnPivoting"};
    const Matrix<T> a = trim.whole("A", given);
    const Vector<T> tau = trim.vector("t", t, smaller(a.rows, a.cols));
    const auto steps = trim.vector("p", p, tau.size);
    const Vector<T> norms = trim.vector("w", w, 2 * a.cols);
    if (!trim.fits) return refused;
    worker.sync();
    // The barriers inside come between every thread's reading of a shared `rank` and its writing.
    const Info info =
        qr_with_steps(worker, a, tau, steps, norms.first(a.cols), norms.from(a.cols), rank == -1);
    rank = larger(info.rank, 0);
    const auto listed = columns_of(p).col(0);
    worker.for_each(smaller(listed.size, a.cols) - tau.size,
                    [&](int k) { listed[tau.size + k] = 0; });
    worker.sync();
    to_upstream_format(worker, a, tau);
    return 0;
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI

namespace kobalt {

KOBALT_FORMS(QR, (class Algo), QrFunctor)
template <class Member, class Mode, class Algo>
struct QR : impl::QrFunctor<Mode, Member> {};

KOBALT_FORMS(ApplyQ, (class ArgSide, class Trans, class Algo), ApplyQFunctor, ArgSide, Trans)
template <class Member, class ArgSide, class Trans, class Mode, class Algo>
struct ApplyQ : impl::ApplyQFunctor<ArgSide, Trans, Mode, Member> {};

KOBALT_FORMS(QR_WithColumnPivoting, (class Algo), PivotedQrFunctor)

}  // namespace kobalt
