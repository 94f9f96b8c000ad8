// The SVD with each value accurate relative to itself: a pivoted QR, and one-sided Jacobi on the
// rows of R. Each row keeps its own exponent, so no square overflows or underflows.
// Drmač and Veselić, SIAM J. Matrix Anal. Appl. 29 (2008).
#pragma once

#include "kobalt/algorithm/graded_qr.hpp"
#include "kobalt/algorithm/svd.hpp"
#include "kobalt/step/graded_rotation.hpp"
#include "kobalt/step/shift.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// u diag(2^exponents) x, where u has orthonormal columns or is not wanted.
template <Number T>
struct GradedRows {
  Matrix<T> x;
  Indices<T> exponents;
  Matrix<T> u;
  Vector<Real<T>> flags;  ///< an entry a row, for workspace
};

/// The entries of a pair of rows that one thread takes, where it has them all.
struct WholeRows {
  static constexpr int step = 1;
  KOBALT_INLINE static int first() { return 0; }
  template <class X>
  KOBALT_INLINE static X total(const X& part) {
    return part;
  }
};

/// Rotates rows p and q, and says whether that calls for another sweep.
template <Number T, class Share = WholeRows>
KOBALT_INLINE Mask<T> rotate_rows(const GradedRows<T>& rows, int p, int q, const Mask<T>& active,
                                  const GradedThresholds<T>& thresholds, const Share& share = {}) {
  const Vector<T> x = rows.x.row(p);
  const Vector<T> y = rows.x.row(q);
  ColumnPair<T> pair{Real<T>(0), Real<T>(0), T(0)};
  for (int j = share.first(); j < x.size; j += Share::step)
    pair = {add_abs2(x[j], pair.xx), add_abs2(y[j], pair.yy),
            mul_add(conjugate(x[j]), y[j], pair.xy)};
  pair = {share.total(pair.xx), share.total(pair.yy), share.total(pair.xy)};
  const GradedRotation<T> rotation(pair, rows.exponents[p] - rows.exponents[q], active, thresholds);
  if (any(rotation.needed)) {
    const Rotation<T> for_u{rotation.plain.c, conjugate(rotation.plain.s)};
    for (int j = share.first(); j < x.size; j += Share::step) rotation.apply(x[j], y[j]);
    for (int i = share.first(); i < rows.u.rows; i += Share::step)
      for_u.apply(rows.u(i, p), rows.u(i, q));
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

/// One sweep, which raises the flag of each row that calls for another.
template <Worker W, Number T>
KOBALT_INLINE void rotate_each_pair(const W& worker, const GradedRows<T>& rows,
                                    const Mask<T>& active, const GradedThresholds<T>& thresholds) {
  for_each_pair(worker, rows.x.rows, [&](int p, int q) KOBALT_BODY {
    rows.flags[p] = select(rotate_rows(rows, p, q, active, thresholds), Real<T>(1), rows.flags[p]);
  });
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
    rotate_each_pair(worker, rows, active, thresholds);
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

/// Row i of R, with its diagonal entry near a fixed size. A zero row goes on as a row of the
/// identity with an exponent below any other, and so ends up orthogonal to the rest.
template <Number T>
KOBALT_INLINE void take_row(Matrix<const T> r, int i, const Real<T>& diagonal,
                            const GradedRows<T>& rows) {
  using I = Index<T>;
  using R = Real<T>;
  constexpr int bias = Format<Float<T>>::bias;
  constexpr int size = 10;  // in bits: products of squares then stay clear of underflow in float
  const Mask<T> zero = is_zero(diagonal);
  const Scaling<T> coarse(exponent_field(diagonal));
  const Scaling<T> fine(exponent_field(R(coarse.down() * diagonal)));  // for a subnormal
  const R factor = select(zero, R(0), R(1 << size) * fine.down());
  for (int j = 0; j < r.cols; ++j)
    rows.x(i, j) = j <= i ? T(0) : factor * (coarse.down() * r(i, j));
  rows.x(i, i) = T(select(zero, R(1 << size), R(factor * (coarse.down() * diagonal))));
  rows.exponents.set(i, select(zero, I(-4 * bias), coarse.exponent() + fine.exponent() - I(size)));
}

/// As `general_svd`, and in its workspace. So the outputs hold the notes on the way: S the columns'
/// sizes, and V their exchanges.
template <Worker W, Number T>
KOBALT_INLINE Outcome<T> graded_svd(const W& worker, Matrix<const T> input,
                                    const SvdWorkspace<T>& work, const SvdFactors<T>& out,
                                    const Stopping& stopping) {
  using I = Index<T>;
  using R = Real<T>;
  constexpr int special = Format<Float<T>>::special;
  const Matrix<T> a = work.a;
  const int k = a.cols;
  const Vector<R> s = out.s.first(k);
  // At the top of the range, the small entries have all of it below them.
  const I top = largest_exponent(worker, input);
  const I shift = I(special - 1 - graded_headroom(a.rows)) - top;
  worker.sync();
  for_each_entry(worker, a.shape(), [&](int i, int j) KOBALT_BODY {
    a(i, j) = select(top < I(special), times_power_of_two(input(i, j), shift), T(0));
  });
  worker.sync();
  // With room for R apart, Q comes last. Otherwise it comes first, and takes the rotations itself.
  const bool apart = !work.r.empty();
  const GradedQr<T> qr{
      a, {apart ? work.tau : work.e}, {out.v.empty() ? Vector<T>{} : out.v.col(0)}, s};
  qr.factor(worker);
  const auto undo = [&](const Indices<T>& places, Matrix<T> x) KOBALT_BODY {
    in_order(worker, k, [&](int step) KOBALT_BODY {
      exchange_rows(worker, x, k - 1 - step, places[k - 1 - step]);
      worker.sync();
    });
  };
  const auto apply_q = [&](QProduct how) KOBALT_BODY {
    if (out.u.empty()) return;
    multiply_by_q(worker, a.as_const(), a.diagonal(), out.u, how);
    undo(qr.rows, out.u);
  };
  set_identity(worker, out.u);
  if (!apart) apply_q(QProduct::formed);

  const GradedRows<T> rows{apart ? work.r : a.block(0, 0, k, k),
                           {work.e},
                           out.u.empty() ? out.u : out.u.block(0, 0, apart ? k : a.rows, k),
                           s};
  for_each_from(worker, 0, k, [&](int i) KOBALT_BODY { take_row(a.as_const(), i, R(s[i]), rows); });
  worker.sync();
  Outcome<T> outcome = orthogonalise_rows(worker, rows, stopping);
  for_each_from(worker, 0, k, [&](int i) KOBALT_BODY {
    const Roots<R> length = roots(larger(squared_norm(Thread{}, rows.x.row(i)), R(safe_square<T>)));
    s[i] = times_power_of_two(length.root, rows.exponents[i] - shift);
    for (int j = 0; j < k; ++j) rows.x(i, j) = length.inverse * rows.x(i, j);
  });
  worker.sync();

  in_order(worker, k, [&](int i) KOBALT_BODY {
    const I place = place_of_largest(s, i);
    if (!any_at_work(worker, !(place == I(i)))) return;
    worker.sync();
    exchange_rows(worker, as_column(s), i, place);
    if (!out.v.empty()) exchange_rows(worker, rows.x, i, place);
    if (!out.u.empty()) exchange_rows(worker, rows.u.transposed(), i, place);
    worker.sync();
  });
  if (apart) apply_q(QProduct::plain);
  if (!out.v.empty()) {
    undo(qr.columns, rows.x.transposed());
    copy_matrix(worker, rows.x.transposed().as_const(), out.v.block(0, 0, k, k));
  }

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
