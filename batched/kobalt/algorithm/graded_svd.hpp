// The SVD with each value accurate relative to itself: a pivoted QR, and one-sided Jacobi on the
// rows of R. LAPACK's counterpart is gejsv. Drmač and Veselić, SIAM J. Matrix Anal. Appl. 29
// (2008).
#pragma once

#include "kobalt/algorithm/graded_jacobi.hpp"
#include "kobalt/algorithm/graded_qr.hpp"
#include "kobalt/algorithm/svd.hpp"
#include "kobalt/step/shift.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The weights of R's rows, which are powers of two.
template <Number T>
struct RowExponents : Indices<T> {
  using R = Real<T>;
  using I = Index<T>;
  static constexpr bool has_signs = false;

  KOBALT_INLINE static PairWeights<R> compare(const I& of_x, const I& of_y) {
    const auto weight = [](const I& lead) KOBALT_BODY {
      const I exponent = larger(smaller(lead, I(0)), I(-Format<Float<T>>::fraction_bits - 5));
      return power_of_two(I(Format<Float<T>>::bias) + exponent, std::type_identity<R>{});
    };
    const R x = weight(of_x - of_y);
    const R y = weight(of_y - of_x);
    return {x * x, y * y, x * y};
  }
};

template <Number T>
using RowsOfR = GradedRows<T, RowExponents<T>>;

/// Row i of R, with its diagonal entry near a fixed size. A zero row goes on as a row of the
/// identity with an exponent below any other, and so ends up orthogonal to the rest.
template <Number T>
KOBALT_INLINE void take_row(Matrix<const T> r, int i, const Real<T>& diagonal,
                            const RowsOfR<T>& rows) {
  using I = Index<T>;
  using R = Real<T>;
  constexpr int size = stored_row_bits;
  const Mask<T> zero = is_zero(diagonal);
  const Scaling<T> coarse(exponent_field(diagonal));
  const Scaling<T> fine(exponent_field(R(coarse.down() * diagonal)));  // for a subnormal
  const R factor = select(zero, R(0), R(1 << size) * fine.down());
  for (int j = 0; j < r.cols; ++j)
    rows.x(i, j) = j <= i ? T(0) : factor * (coarse.down() * r(i, j));
  rows.x(i, i) = T(select(zero, R(1 << size), R(factor * (coarse.down() * diagonal))));
  rows.weights.set(i, select(zero, I(-4 * Format<Float<T>>::bias),
                             coarse.exponent() + fine.exponent() - I(size)));
}

/// As `general_svd`, and in its workspace. So the outputs hold the notes on the way: S the columns'
/// sizes, and V their exchanges.
template <Worker W, Number T>
KOBALT_INLINE Result<T> graded_svd(const W& worker, Matrix<const T> input,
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

  const RowsOfR<T> rows{apart ? work.r : a.block(0, 0, k, k),
                        {{work.e}},
                        out.u.empty() ? out.u : out.u.block(0, 0, apart ? k : a.rows, k),
                        s};
  for_each_from(worker, 0, k, [&](int i) KOBALT_BODY { take_row(a.as_const(), i, R(s[i]), rows); });
  worker.sync();
  Result<T> outcome = orthogonalise_triangle(worker, rows, !out.v.empty(), stopping);
  for_each_from(worker, 0, k, [&](int i) KOBALT_BODY {
    const Roots<R> length = roots(larger(squared_norm(Thread{}, rows.x.row(i)), R(safe_square<T>)));
    s[i] = times_power_of_two(length.root, rows.weights[i] - shift);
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
