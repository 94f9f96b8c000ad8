// Householder QR with column pivoting.
// Businger and Golub, Numer. Math. 7 (1965).
#pragma once

#include "kobalt/algorithm/householder_qr.hpp"
#include "kobalt/step/column_scaling.hpp"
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

/// A = Q R P^T in place for a scaled matrix, with all min(m, n) steps. `note(k, place)` runs once
/// for each, with the column that was exchanged with column k.
template <Worker W, Number T, class Note>
KOBALT_INLINE Pivots<T> pivoted_steps(const W& worker, Matrix<T> a, Vector<T> tau,
                                      const ColumnNorms<Real<T>>& norms, const Pivoting& pivoting,
                                      const Note& note) {
  using R = Real<T>;
  using I = Index<T>;
  const R rcond(static_cast<Float<T>>(pivoting.rcond));
  R largest(0);
  Mask<T> pivots(true);
  // If so, each step scales what is left of the matrix, and scales its own row of R back.
  const bool rescales = counts_tiny_pivots<T>(pivoting.rcond);
  I exponent(0);
  for (int k = 0; k < tau.size; ++k) {
    const Matrix<T> rest = a.from(k, k);
    if (rescales) exponent = exponent + copy_scaled(worker, rest.as_const(), rest).exponent();
    norms.start_step(worker, a, k, rescales || norms.scaled || k == 0);
    const I place = select(pivots, place_of_largest(norms.now, k), I(k));
    worker.sync();
    exchange_rows(worker, a.transposed(), k, place);
    exchange_rows(worker, as_column(norms.now), k, place);
    exchange_rows(worker, as_column(norms.computed), k, place);
    worker.once([&] { note(k, place); });
    worker.sync();
    qr_step(worker, a, tau, k);
    if (rescales) shift_entries(worker, rest.block(0, 0, 1, rest.cols), exponent);
    const R pivot = magnitude(re(a(k, k)));
    largest = larger(largest, pivot);
    if (pivoting.stop_at_rank) pivots = pivots && pivot > rcond * largest;
  }

  I rank(0);
  for (int k = 0; k < tau.size; ++k) {
    rank = rank + select(magnitude(re(a(k, k))) > rcond * largest, I(1), I(0));
  }
  return {rank, largest};
}

/// The same at any scale. If the input or R is not finite, all becomes NaN.
template <Worker W, Number T, class Note>
KOBALT_INLINE Outcome<T> pivoted_qr(const W& worker, Matrix<T> a, Vector<T> tau,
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
KOBALT_INLINE Outcome<T> permuted_qr(const W& worker, Matrix<T> a, Vector<T> tau, Vector<P> columns,
                                     Arena<T> work, const RankOptions& options) {
  using I = Index<T>;
  const ColumnNorms<Real<T>> norms{real_parts(work.vector(a.cols)), real_parts(work.vector(a.cols)),
                                   options.scale_columns};
  worker.for_each(a.cols, [&](int j) { columns[j] = static_cast<P>(j); });
  return pivoted_qr(
      worker, a, tau, norms, {rcond_for<T>(options, a.shape()), false},
      [&](int k, const I& place) { exchange_rows(Thread{}, as_column(columns), k, place); });
}

}  // namespace kobalt::impl::inline KOBALT_ABI
