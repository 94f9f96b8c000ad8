// The SVD with each value accurate relative to itself: a pivoted QR, and one-sided Jacobi on the
// rows of R. Each row keeps its own exponent, so no square overflows or underflows.
// Drmač and Veselić, SIAM J. Matrix Anal. Appl. 29 (2008).
#pragma once

#include "kobalt/algorithm/bidiagonal_svd.hpp"
#include "kobalt/algorithm/graded_qr.hpp"
#include "kobalt/step/graded_rotation.hpp"
#include "kobalt/step/shift.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// R = u diag(2^exponents) x, where u is unitary or not wanted.
template <Number T>
struct GradedRows {
  Matrix<T> x;
  Indices<T> exponents;
  Matrix<T> u;
  Vector<Real<T>> flags;  ///< an entry a row, for workspace
};

/// Rotates rows p and q, and says whether that calls for another sweep.
template <Number T>
KOBALT_INLINE Mask<T> rotate_rows(const GradedRows<T>& rows, int p, int q, const Mask<T>& active,
                                  const GradedThresholds<T>& thresholds) {
  const Vector<T> x = rows.x.row(p);
  const Vector<T> y = rows.x.row(q);
  ColumnPair<T> pair{Real<T>(0), Real<T>(0), T(0)};
  for (int j = 0; j < x.size; ++j)
    pair = {add_abs2(x[j], pair.xx), add_abs2(y[j], pair.yy),
            mul_add(conjugate(x[j]), y[j], pair.xy)};
  const GradedRotation<T> rotation(pair, rows.exponents[p] - rows.exponents[q], active, thresholds);
  if (any(rotation.needed)) {
    const Rotation<T> for_u{rotation.plain.c, conjugate(rotation.plain.s)};
    for (int j = 0; j < x.size; ++j) rotation.apply(x[j], y[j]);
    for (int i = 0; i < rows.u.rows; ++i) for_u.apply(rows.u(i, p), rows.u(i, q));
  }
  return rotation.unsettled;
}

/// f(p, q) for each p < q < n. Threads share rounds of pairs, whose sum is the round's number
/// modulo n. One thread takes a few rows at a time past all others, so that those few stay in its
/// cache.
template <Worker W, class F>
KOBALT_INLINE void for_each_pair(const W& worker, int n, const F& f) {
  if constexpr (Sequential<W> && bound_of<W> == 0) {
    constexpr int few = 4;
    for (int top = 0; top < n; top += few) {
      for (int q = top + 1; q < n; ++q) {
        for (int p = top; p < smaller(top + few, q); ++p) f(p, q);
      }
    }
  } else {
    in_order(worker, n, [&](int round) KOBALT_BODY {
      for_each_from(worker, 0, n, [&](int p) KOBALT_BODY {
        const int q = round + 1 - p + (p > round + 1 ? n : 0);
        if (p < q && q < n) f(p, q);
      });
      worker.sync();
    });
  }
}

/// Makes the rows orthogonal.
template <Worker W, Number T>
KOBALT_INLINE Outcome<T> sweep_rows(const W& worker, const GradedRows<T>& rows,
                                    const Stopping& stopping) {
  using R = Real<T>;
  const int n = rows.x.rows;
  const GradedThresholds<T> thresholds(stopping, n);
  Index<T> sweeps(0);
  Mask<T> active(n > 0);
  for (int sweep = 0; std::int64_t{sweep} * n < stopping.max_steps && any_at_work(worker, active);
       ++sweep) {
    sweeps = select(active, Index<T>(sweep + 1), sweeps);
    for_each_from(worker, 0, n, [&](int p) KOBALT_BODY { rows.flags[p] = R(0); });
    worker.sync();
    for_each_pair(worker, n, [&](int p, int q) KOBALT_BODY {
      rows.flags[p] = select(rotate_rows(rows, p, q, active, thresholds), R(1), rows.flags[p]);
    });
    active = Mask<T>(false);
    in_order(worker, n, [&](int p) KOBALT_BODY { active = active || rows.flags[p] > R(0); });
    worker.sync();
  }
  return {sweeps, !active, Mask<T>(true)};
}

/// The same. A worker that has a faster way overloads this.
template <Worker W, Number T>
KOBALT_INLINE Outcome<T> orthogonalise_rows(const W& worker, const GradedRows<T>& rows,
                                            const Stopping& stopping) {
  return sweep_rows(worker, rows, stopping);
}

/// The memory in which the SVD of an m x k matrix, m >= k, works.
template <Number T>
struct GradedWorkspace {
  GradedQr<T> qr;
  Indices<T> exponents;
  Matrix<T> x;  ///< k x k: Vh, or room for it

  /// Its scalars beside the matrix and x.
  KOBALT_INLINE static constexpr std::size_t vectors_size(int k) {
    return 5 * static_cast<std::size_t>(k);
  }

  KOBALT_INLINE static GradedWorkspace around(Matrix<T> a, Matrix<T> vh, Arena<T> arena) {
    const int k = a.cols;
    return {{a, arena.vector(k), {arena.vector(k)}, {arena.vector(k)}, real_parts(arena.vector(k))},
            {arena.vector(k)},
            vh.empty() ? arena.matrix(k, k) : vh};
  }
};

/// Row i of R, with its diagonal entry near a fixed size. A zero row goes on as a row of the
/// identity with an exponent below any other, and so ends up orthogonal to the rest.
template <Number T>
KOBALT_INLINE void take_row(Matrix<const T> r, int i, const GradedRows<T>& rows) {
  using I = Index<T>;
  using R = Real<T>;
  constexpr int bias = Format<Float<T>>::bias;
  constexpr int size = 10;  // in bits: products of squares then stay clear of underflow in float
  const Mask<T> zero = is_zero(r(i, i));
  const Scaling<T> coarse(exponent_field(r(i, i)));
  const Scaling<T> fine(exponent_field(T(coarse.down() * r(i, i))));  // for a subnormal
  const R factor = select(zero, R(0), R(1 << size) * fine.down());
  for (int j = 0; j < r.cols; ++j) rows.x(i, j) = j < i ? T(0) : factor * (coarse.down() * r(i, j));
  rows.x(i, i) = select(zero, T(1 << size), rows.x(i, i));
  rows.exponents.set(i, select(zero, I(-4 * bias), coarse.exponent() + fine.exponent() - I(size)));
}

/// The SVD of `input`, which is at least as tall as it is wide. The caller synchronises afterwards.
template <Worker W, Number T>
KOBALT_INLINE Outcome<T> graded_svd(const W& worker, Matrix<const T> input,
                                    const GradedWorkspace<T>& work, const SvdFactors<T>& out,
                                    const Stopping& stopping) {
  using I = Index<T>;
  using R = Real<T>;
  constexpr int special = Format<Float<T>>::special;
  const Matrix<T> a = work.qr.a;
  const int k = a.cols;
  // At the top of the range, the small entries have all of it below them.
  const I top = largest_exponent(worker, input);
  const I shift = I(special - 1 - graded_headroom(a.rows)) - top;
  worker.sync();
  for_each_entry(worker, a.shape(), [&](int i, int j) KOBALT_BODY {
    a(i, j) = select(top < I(special), times_power_of_two(input(i, j), shift), T(0));
  });
  worker.sync();
  work.qr.factor(worker);

  const GradedRows<T> rows{work.x, work.exponents, out.u.empty() ? out.u : out.u.block(0, 0, k, k),
                           work.qr.sizes};
  for_each_from(worker, 0, k, [&](int i) KOBALT_BODY { take_row(a.as_const(), i, rows); });
  set_identity(worker, out.u);
  Outcome<T> outcome = orthogonalise_rows(worker, rows, stopping);
  for_each_from(worker, 0, k, [&](int i) KOBALT_BODY {
    const Roots<R> length = roots(larger(squared_norm(Thread{}, rows.x.row(i)), R(safe_square<T>)));
    out.s[i] = times_power_of_two(length.root, rows.exponents[i] - shift);
    for (int j = 0; j < k; ++j) rows.x(i, j) = length.inverse * rows.x(i, j);
  });
  worker.sync();

  const Matrix<T> vh = out.v.transposed();
  in_order(worker, k, [&](int i) KOBALT_BODY {
    const I place = place_of_largest(out.s.first(k), i);
    if (!any_at_work(worker, !(place == I(i)))) return;
    worker.sync();
    exchange_rows(worker, as_column(out.s.first(k)), i, place);
    if (!vh.empty()) exchange_rows(worker, vh, i, place);
    if (!out.u.empty()) exchange_rows(worker, rows.u.transposed(), i, place);
    worker.sync();
  });
  if (!out.u.empty()) multiply_by_q(worker, a.as_const(), work.qr.tau, out.u, QProduct::plain);
  in_order(worker, k, [&](int step) KOBALT_BODY {
    const int i = k - 1 - step;
    if (!vh.empty()) exchange_rows(worker, out.v, i, work.qr.columns[i]);
    if (!out.u.empty()) exchange_rows(worker, out.u, i, work.qr.rows[i]);
    worker.sync();
  });

  outcome.finite = k == 0 ? Mask<T>(true) : larger(top, exponent_field(out.s[0])) < I(special);
  worker.sync();
  if (!all(outcome.finite)) {
    fill_nan_if(worker, !outcome.finite, as_column(out.s.first(k)));
    fill_nan_if(worker, !outcome.finite, out.u);
    fill_nan_if(worker, !outcome.finite, out.v);
  }
  return outcome;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
