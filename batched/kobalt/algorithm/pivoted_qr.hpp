// Householder QR with column pivoting.
// Businger and Golub, Numer. Math. 7 (1965).
// LAPACK's counterpart is geqp3, in its unblocked form laqp2.
#pragma once

#include "kobalt/algorithm/householder_qr.hpp"
#include "kobalt/step/column_scaling.hpp"
#include "kobalt/step/pivot.hpp"
#include "kobalt/step/stopping.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The squared norms of what is left of each column: `now`, and as last `computed` in full.
template <RealNumber R>
struct ColumnNorms {
  Vector<R> now;
  Vector<R> computed;
  /// If so, `computed` has each column's `unit_length_root` instead, and all are computed each
  /// step.
  bool scaled = false;

  /// Writes `from` to `to`, which may be the same matrix, ready for `pivoted_steps`.
  template <Worker W, Number T>
  KOBALT_INLINE Scaling<T> take_in(const W& worker, Matrix<const T> from, Matrix<T> to) const {
    if (scaled)
      copy_unit_columns(worker, from, to, [&](int j, const R& root) { computed[j] = root; });
    return copy_scaled(worker, scaled ? to.as_const() : from, to);
  }

  /// Takes row k - 1 out of the columns from k on, or computes all of them `afresh`. Each
  /// subtraction leaves an error of epsilon times `computed`, so a norm that has lost half its
  /// digits to them is computed afresh.
  template <Worker W, Number T>
  KOBALT_INLINE void start_step(const W& worker, Matrix<T> a, int k, bool afresh) const {
    const R spoiled_below(square_root(epsilon<T>));
    const Matrix<T> rest = a.from(k, k);
    for_each_column(worker, rest.shape(), [&](const auto& inner, int offset) {
      const int j = k + offset;
      const R left = afresh ? R(0) : now[j] - abs2(a(k - 1, j));
      const R reference = afresh ? R(1) : computed[j];
      const Mask<T> spoiled = left < spoiled_below * reference;
      const R fresh = any(spoiled) ? squared_norm(inner, rest.col(offset)) : left;
      inner.sync();
      inner.for_each(1, [&](int) {
        now[j] = select(spoiled, fresh, left);
        if (!scaled) computed[j] = select(spoiled, fresh, reference);
      });
    });
    worker.sync();
  }
};

struct Pivoting {
  double rcond;       ///< |R(j, j)| counts towards the rank if it is above this times the largest
  bool stop_at_rank;  ///< after the first pivot that does not count, columns stay where they are
  /// A smaller pivot counts too, if it is above `rcond` times what went into it; see `Rescue`.
  bool by_columns = false;

  template <Number T>
  KOBALT_INLINE static Pivoting of(const RankOptions& options, Shape a) {
    return {rcond_for<T>(options, a), false, options.rcond < 0 && !options.scale_columns};
  }
};

/// Whether a pivot that counts may be too small to be squared.
template <Number T>
KOBALT_INLINE bool counts_tiny_pivots(double rcond) {
  return rcond * rcond * epsilon<T> < safe_square<T>;
}

template <Number T>
struct Pivots {
  Index<T> rank;
  Real<T> largest;
};

/// Of column j of R, as far as its first k rows go.
template <Number T>
KOBALT_INLINE Real<T> column_norm2(Matrix<T> r, int j, int k) {
  return squared_norm(Thread{}, r.col(j).first(smaller(k, j + 1)));
}

/// The column that is most surely independent of the first k, when none is long beside the largest.
///
/// Householder's errors in a column are relative to its own norm. So what is left of it is noise
/// only if it is small beside that norm, and beside the multiples of earlier columns that were
/// taken out. The same holds of the rows that are left. A column or a row that is itself within
/// epsilon of the largest is noise too, as coplanar points give it.
template <Number T>
struct Rescue {
  using R = Real<T>;
  Index<T> place;
  R scale2;  ///< the square of what its pivot is measured by
  R share2{0};

  /// `left` has the squared norms of what is left, and its first k entries are workspace.
  template <Worker W>
  KOBALT_INLINE static Rescue find(const W& worker, Matrix<T> a, int k, Vector<R> left,
                                   const R& largest) {
    const R largest2 = larger(abs2(largest), R(safe_square<T>));
    const R least2 = R(epsilon<T> * epsilon<T>) * largest2;
    worker.sync();
    worker.once([&] {
      for (int i = 0; i < k; ++i) left[i] = abs2(a(i, i)) + row_scale2(a, i, i, left);
    });
    worker.sync();
    const R rows2 = sum_for_all<R>(
        worker, a.rows - k, [&](int t, R& sum) { sum = sum + row_scale2(a, k + t, k, left); });
    worker.sync();
    worker.for_each(k, [&](int i) {
      left[i] = column_norm2(a, i, k) / larger(abs2(a(i, i)), R(safe_square<T>));
    });
    worker.sync();
    Rescue best{Index<T>(k), largest2};
    for (int j = k; j < a.cols; ++j) {
      const R own2 = column_norm2(a, j, k) + left[j];
      R scale2 = left[j];
      for (int i = 0; i < k; ++i) scale2 = mul_add(abs2(a(i, j)), R(left[i]), scale2);
      scale2 = select(own2 > least2, smaller(scale2, largest2), largest2);
      scale2 = select(left[j] > least2 / R(4), smaller(scale2, R(16) * (rows2 + left[j])), scale2);
      const R share2 = left[j] / scale2;
      const Mask<T> better = share2 > best.share2;
      best = {select(better, Index<T>(j), best.place), select(better, scale2, best.scale2),
              larger(share2, best.share2)};
    }
    return best;
  }

 private:
  /// Of what the first k reflectors brought into row i, from rows whose own are `scales2`.
  KOBALT_INLINE static R row_scale2(Matrix<T> a, int i, int k, Vector<R> scales2) {
    R sum(0);
    for (int t = 0; t < k; ++t) sum = mul_add(abs2(a(i, t)), R(scales2[t]), sum);
    return sum;
  }
};

/// A = Q R P^T in place for a scaled matrix, with all min(m, n) steps. `note(k, place)` runs once
/// for each, with the column that was exchanged with column k. If there are `sides`, a row whose
/// entry is tiny in the pivot's column changes places too, in both, or its neighbours' rounding
/// would swamp it: Powell and Reid, Proc. IFIP Congress (1968).
template <Worker W, Number T, class Note>
KOBALT_INLINE Pivots<T> pivoted_steps(const W& worker, Matrix<T> a, Vector<T> tau,
                                      const ColumnNorms<Real<T>>& norms, const Pivoting& pivoting,
                                      const Note& note, Matrix<T> sides = {}) {
  using R = Real<T>;
  using I = Index<T>;
  const R rcond(static_cast<Float<T>>(pivoting.rcond));
  R largest(0);
  Mask<T> pivots(true);
  // If so, each step scales what is left of the matrix, and scales its own row of R back.
  const bool rescales = counts_tiny_pivots<T>(pivoting.rcond);
  I exponent(0);
  I leading(0);  // the pivots that count, up to the first that does not
  for (int k = 0; k < tau.size; ++k) {
    const Matrix<T> rest = a.from(k, k);
    if (rescales) exponent = exponent + copy_scaled(worker, rest.as_const(), rest).exponent();
    norms.start_step(worker, a, k, rescales || norms.scaled || k == 0);
    I place = select(pivots, place_of_largest(norms.now, k), I(k));
    R scale = largest;
    const Mask<T> small = Mask<T>(pivoting.by_columns) && leading == I(k) &&
                          pick(norms.now, place) < abs2(R(2) * rcond * largest);
    if (!KOBALT_LIKELY(!any_at_work(worker, small))) {
      const Rescue<T> rescue = Rescue<T>::find(worker, a, k, norms.now, largest);
      const Mask<T> rescued = small && rescue.share2 > rcond * rcond;
      place = select(rescued, rescue.place, place);
      scale = select(rescued, square_root(rescue.scale2), scale);
    }
    worker.sync();
    exchange_rows(worker, a.transposed(), k, place);
    exchange_rows(worker, as_column(norms.now), k, place);
    exchange_rows(worker, as_column(norms.computed), k, place);
    worker.once([&] { note(k, place); });
    worker.sync();
    const Mask<T> swamped =
        Mask<T>(!sides.empty() && !rescales) && R(0x1p16) * abs2(a(k, k)) < norms.now[k];
    if (!KOBALT_LIKELY(!any_at_work(worker, swamped))) {
      const I row = select(swamped, find_pivot(worker, a.col(k), k), I(k));
      worker.sync();
      exchange_rows(worker, a, k, row);
      exchange_rows(worker, sides, k, row);
      worker.sync();
    }
    qr_step(worker, a, tau, k);
    if (rescales) shift_entries(worker, rest.block(0, 0, 1, rest.cols), exponent);
    const R pivot = magnitude(re(a(k, k)));
    largest = larger(largest, pivot);
    if (pivoting.stop_at_rank) pivots = pivots && pivot > rcond * largest;
    leading = select(leading == I(k) && pivot > rcond * scale, I(k + 1), leading);
  }

  if (pivoting.by_columns) return {leading, largest};
  I rank(0);
  for (int k = 0; k < tau.size; ++k) {
    rank = rank + select(magnitude(re(a(k, k))) > rcond * largest, I(1), I(0));
  }
  return {rank, largest};
}

/// The same at any scale. If the input or R is not finite, all becomes NaN.
template <Worker W, Number T, class Note>
KOBALT_INLINE Result<T> pivoted_qr(const W& worker, Matrix<T> a, Vector<T> tau,
                                   const ColumnNorms<Real<T>>& norms, const Pivoting& pivoting,
                                   const Note& note) {
  using R = Real<T>;
  const Scaling<T> scaling = norms.take_in(worker, a.as_const(), a);
  const Pivots<T> pivots = pivoted_steps(worker, a, tau, norms, pivoting, note);
  // No entry of R is larger than its largest pivot.
  Mask<T> finite = scaling.can_restore(exponent_field(pivots.largest));
  worker.sync();
  if (norms.scaled) {
    for_each_entry(worker, a.shape(), [&](int i, int j) {
      if (i <= j)
        a(i, j) =
            times_power_of_two(a(i, j), scaling.exponent() - exponent_of_square(norms.computed[j]));
    });
    worker.sync();
    const Mask<T> restored = is_finite(worker, a);
    finite = finite && restored;
    worker.sync();
  }
  const R up = select(finite, norms.scaled ? R(1) : scaling.up(), R(0));
  for_each_entry(worker, a.shape(), [&](int i, int j) {
    if (i <= j) a(i, j) = up * a(i, j);
    set_nan_if(!finite, a(i, j));
  });
  fill_nan_if(worker, !finite, as_column(tau));
  return {Index<T>(0), Mask<T>(true), finite, pivots.rank};
}

/// `pivoted_qr` as the public routine has it: column j of QR is column `columns[j]` of A.
template <Worker W, Number T, class P>
KOBALT_INLINE Result<T> permuted_qr(const W& worker, Matrix<T> a, Vector<T> tau, Vector<P> columns,
                                    Arena<T> work, const RankOptions& options) {
  using I = Index<T>;
  const ColumnNorms<Real<T>> norms{real_parts(work.vector(a.cols)), real_parts(work.vector(a.cols)),
                                   options.scale_columns};
  worker.for_each(a.cols, [&](int j) { columns[j] = static_cast<P>(j); });
  return pivoted_qr(
      worker, a, tau, norms, Pivoting::of<T>(options, a.shape()),
      [&](int k, const I& place) { exchange_rows(Thread{}, as_column(columns), k, place); });
}

}  // namespace kobalt::impl::inline KOBALT_ABI
