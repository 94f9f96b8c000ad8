// Householder reflectors in LAPACK's convention: H = I - tau v v^H, with v = (1, tail).
// Golub and Van Loan, Matrix Computations, 4th edition, section 5.1.
// LAPACK's counterparts are larfg and larf.
#pragma once

#include "kobalt/core/bits.hpp"
#include "kobalt/step/long_sum.hpp"
#include "kobalt/worker/run.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// H^H (alpha, x) = (beta, 0), where the tail of v is `scale` times x.
template <Number T>
struct Reflector {
  Real<T> beta;
  T tau;
  T scale;
};

/// `tail2` is the squared norm of x. The matrix must be scaled: a column whose squares underflow
/// is taken to have a zero tail. With `always`, a zero tail is reflected as any other would be.
template <Number T>
KOBALT_INLINE Reflector<T> make_reflector(const T& alpha, const Real<T>& tail2,
                                          bool always = false) {
  using R = Real<T>;
  const R norm2 = add_abs2(alpha, tail2);
  const R off_axis2 = ComplexNumber<T> ? add_abs2(im(alpha), tail2) : tail2;
  const Mask<T> needed =
      !((Mask<T>(!always) && off_axis2 == R(0)) || norm2 < R(safe_square<T>));  // so NaN spreads
  const Roots<R> norm = roots(select(needed, norm2, R(1)));
  const Mask<T> negative = re(alpha) < R(0);
  const R beta = negate_if(!negative, norm.root);
  const T head = alpha - T(beta);
  const T tau = negate_if(negative, norm.inverse) * head;
  T scale;
  if constexpr (ComplexNumber<T>) {
    scale = (R(1) / abs2(head)) * conjugate(head);
  } else {
    scale = R(1) / head;
  }
  return {select(needed, beta, re(alpha)), select(needed, tau, T(0)), select(needed, scale, T(0))};
}

/// `reflect_left`, with each column in one thread.
template <bool MayBeLong, Worker W, Number T>
KOBALT_INLINE void reflect_in_strips(const W& worker, Vector<const T> tail, const T& tau,
                                     Matrix<T> a) {
  for_each_strip<strip_columns<T>>(worker, a.cols, [&](int first, auto width) KOBALT_BODY {
    constexpr int count = decltype(width)::value;
    using Row = Run<T, count>;
    const auto load = [&](int i) KOBALT_BODY { return Row::load(&a(i, first), a.col_stride); };
    Row sum = load(0);
    add_terms<MayBeLong>(0, tail.size, sum, zero_run<T, count>(),
                         [&](int i, Row& total)
                             KOBALT_BODY { total.add(conjugate(tail[i]), load(i + 1)); });
    const Row w = sum.times(-tau);
    Row top = load(0);
    top.add(T(1), w);
    top.store(&a(0, first), a.col_stride);
    in_runs<run_length<T, count>>(0, tail.size, [&](int i, auto run) KOBALT_BODY {
      constexpr int length = decltype(run)::value;
      Row rows[length];
      unrolled<length>([&](int t) KOBALT_BODY {
        rows[t] = load(i + t + 1);
        rows[t].add(tail[i + t], w);
      });
      unrolled<length>([&](int t)
                           KOBALT_BODY { rows[t].store(&a(i + t + 1, first), a.col_stride); });
    });
  });
}

/// a = (I - tau v v^H) a. The caller synchronises afterwards.
template <Worker W, Number T>
KOBALT_INLINE void reflect_left(const W& worker, Vector<const T> tail, T tau, Matrix<T> a) {
  const auto lanes = worker.inner();
  if constexpr (!Sequential<std::remove_const_t<decltype(lanes)>>) {
    if (shares_columns(worker, a.shape())) {
      worker.split(a.cols, [&](int j) {
        const Vector<T> column = a.col(j);
        const auto v = [&](int i) { return i == 0 ? T(1) : tail[i - 1]; };
        const T w = product(-tau, long_sum<T>(lanes, a.rows, [&](int i, T& sum) {
          sum = mul_add(conjugate(v(i)), column[i], sum);
        }));
        lanes.for_each(a.rows, [&](int i) { column[i] = mul_add(v(i), w, column[i]); });
      });
      return;
    }
  }
  by_length<W>(tail.size, [=](auto may_be_long) KOBALT_BODY {
    reflect_in_strips<decltype(may_be_long)::value>(worker, tail, tau, a);
  });
}

/// A similarity: `rows` becomes H^H times itself, and then `columns` itself times H.
template <Worker W, Number T>
KOBALT_INLINE void reflect_both_sides(const W& worker, Vector<T> tail, const T& tau, Matrix<T> rows,
                                      Matrix<T> columns) {
  // From the right, a reflector is the conjugate one from the left on the transpose.
  for (int side = 0; side < 2; ++side) {
    reflect_left(worker, tail.as_const(), side == 0 ? conjugate(tau) : tau,
                 side == 0 ? rows : columns.transposed());
    worker.sync();
    if constexpr (ComplexNumber<T>) {
      worker.for_each(tail.size, [&](int i) { tail[i] = conjugate(tail[i]); });
      worker.sync();
    }
  }
}

/// Reflects x onto its first entry, and leaves the reflector's tail below that. `keep(beta, tau)`
/// runs once. Returns tau.
template <Worker W, Number T, class Keep>
KOBALT_INLINE T reduce_column(const W& worker, Vector<T> x, const Keep& keep) {
  const Vector<T> tail = x.from(1);
  const Real<T> tail2 = by_length<W>(tail.size, [=](auto may_be_long) KOBALT_BODY {
    return long_sum<Real<T>, decltype(may_be_long)::value>(
        worker.inner(), tail.size, [&](int i, Real<T>& sum) { sum = add_abs2(tail[i], sum); });
  });
  // A tail of zeros may have derivatives, and a column of zeros has no reflector that is near
  // others.
  Reflector<T> h = make_reflector<T>(x[0], tail2, WithDerivatives<T> && tail.size > 0);
  if constexpr (WithDerivatives<T>) {
    if (tail.size > 0 && h.tau == T(0)) h.beta = h.beta + undefined_slope(h.beta);
  }
  worker.sync();
  worker.for_each(tail.size, [&](int i) { tail[i] = product(h.scale, tail[i]); });
  worker.once([&] { keep(h.beta, h.tau); });
  worker.sync();
  return h.tau;
}

/// One step of a factorisation: reduces a's first column, and applies H^H to the others.
template <Worker W, Number T, class Keep>
KOBALT_INLINE void eliminate_column(const W& worker, Matrix<T> a, const Keep& keep) {
  const T tau = reduce_column(worker, a.col(0), keep);
  reflect_left(worker, a.col(0).from(1).as_const(), conjugate(tau), a.from(0, 1));
  worker.sync();
}

}  // namespace kobalt::impl::inline KOBALT_ABI
