// One-sided Jacobi on the rows of a triangular factor, as in LAPACK's gesvj. Each row keeps its
// size apart, so no square overflows or underflows. Rows may also have signs, and two of opposite
// sign then take a hyperbolic rotation. Drmač and Veselić, SIAM J. Matrix Anal. Appl. 29 (2008);
// Veselić, Numer. Math. 64 (1993).
#pragma once

#include "kobalt/step/graded_rotation.hpp"
#include "kobalt/step/jacobi_order.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Each stored row starts with its largest entry near 2 to this power. Products of squares then
/// stay clear of underflow in float.
inline constexpr int stored_row_bits = 10;

/// Each row of x has a weight, and stands for its multiple by that. If the weights have signs J,
/// the rotations keep the sum of J times each row's outer product, and u is empty. Otherwise they
/// keep u times the rows.
template <Number T, class Weights>
struct GradedRows {
  Matrix<T> x;
  /// A list, whose `compare` turns two entries into `PairWeights`. It says whether it `has_signs`.
  Weights weights;
  Matrix<T> u;  ///< or none
  /// Workspace for the squared length of each row of x, negated if it calls for another sweep.
  Vector<Real<T>> lengths;

  KOBALT_INLINE PairWeights<Real<T>> weights_of(int p, int q) const {
    return Weights::compare(weights[p], weights[q]);
  }
};

/// The entries of a pair of rows that one thread takes, where it has them all. Where several share
/// them, `total` also waits for those.
struct WholeRows {
  static constexpr int step = 1;
  KOBALT_INLINE static int first() { return 0; }
  template <class X>
  KOBALT_INLINE static X total(const X& part) {
    return part;
  }
};

/// That of one thread.
template <Sequential W>
KOBALT_INLINE WholeRows share_of(const W& /*worker*/) {
  return {};
}

/// The inner product of rows p and q, in two chains.
template <Number T, class Share = WholeRows>
KOBALT_INLINE T overlap_of(Matrix<T> x, int p, int q, const Share& share = {}) {
  T even(0);
  T odd(0);
  int j = share.first();
  for (; j + Share::step < x.cols; j += 2 * Share::step) {
    even = mul_add(conjugate(x(p, j)), x(q, j), even);
    odd = mul_add(conjugate(x(p, j + Share::step)), x(q, j + Share::step), odd);
  }
  if (j < x.cols) even = mul_add(conjugate(x(p, j)), x(q, j), even);
  return share.total(T(even + odd));
}

/// The rotation for rows p and q, whose lengths it brings up to date.
template <Number T, class Weights, class Share = WholeRows>
KOBALT_INLINE GradedRotation<T> find_rotation(const GradedRows<T, Weights>& rows, int p, int q,
                                              const PairWeights<Real<T>>& weights,
                                              const Mask<T>& active,
                                              const GradedThresholds<T>& thresholds,
                                              const Share& share = {}) {
  using R = Real<T>;
  const R of_p = rows.lengths[p];
  const R of_q = rows.lengths[q];
  ColumnPair<T> pair{magnitude(of_p), magnitude(of_q), overlap_of(rows.x, p, q, share)};
  const GradedRotation<T> rotation =
      rotate_graded<Weights::has_signs>(pair, weights, active, thresholds);
  rows.lengths[p] = negate_if(of_p < R(0) || rotation.unsettled, pair.xx);
  rows.lengths[q] = negate_if(of_q < R(0), pair.yy);
  return rotation;
}

template <Number T, class Weights, class Share = WholeRows>
KOBALT_INLINE void rotate_rows(const GradedRows<T, Weights>& rows, int p, int q,
                               const GradedRotation<T>& rotation, const Share& share = {}) {
  if (!any(rotation.needed)) return;
  for (int j = share.first(); j < rows.x.cols; j += Share::step)
    rotation.apply(rows.x(p, j), rows.x(q, j));
  if constexpr (!Weights::has_signs) {
    const Rotation<T> for_u{rotation.plain.c, conjugate(rotation.plain.s)};
    for (int i = share.first(); i < rows.u.rows; i += Share::step)
      for_u.apply(rows.u(i, p), rows.u(i, q));
  }
}

/// One sweep. Threads share rounds of pairs, whose sum is the round's number modulo n.
template <Worker W, Number T, class Weights>
KOBALT_INLINE void rotate_each_pair([[maybe_unused]] const W& worker,
                                    const GradedRows<T, Weights>& rows, const Mask<T>& active,
                                    const GradedThresholds<T>& thresholds) {
  const int n = rows.x.rows;
  if constexpr (Sequential<W> && bound_of<W> == 0) {
    for_each_stage(n, [&](Stage stage) KOBALT_BODY {
      // The weights come first, so that the long chains of the rotations need not wait for them.
      PairWeights<Real<T>> weights[stage_width];
      GradedRotation<T> found[stage_width];
      const auto each = [&](const auto& f) KOBALT_BODY {
        for (int k = 0; k < stage.pairs; ++k) f(k, stage.low + k, stage.high - k);
      };
      each([&](int k, int p, int q) KOBALT_BODY { weights[k] = rows.weights_of(p, q); });
      each([&](int k, int p, int q) KOBALT_BODY {
        found[k] = find_rotation(rows, p, q, weights[k], active, thresholds, share_of(worker));
      });
      each([&](int k, int p, int q)
               KOBALT_BODY { rotate_rows(rows, p, q, found[k], share_of(worker)); });
    });
  } else {
    in_order(worker, n, [&](int round) KOBALT_BODY {
      for_each_from(worker, 0, n, [&](int p) KOBALT_BODY {
        const int q = round + 1 - p + (p > round + 1 ? n : 0);
        if (p < q && q < n)
          rotate_rows(rows, p, q,
                      find_rotation(rows, p, q, rows.weights_of(p, q), active, thresholds));
      });
      worker.sync();
    });
  }
}

/// Makes the rows orthogonal.
template <Worker W, Number T, class Weights>
KOBALT_INLINE Result<T> sweep_rows(const W& worker, const GradedRows<T, Weights>& rows,
                                   const Stopping& stopping) {
  using R = Real<T>;
  const int n = rows.x.rows;
  Index<T> sweeps(0);
  Mask<T> active(n > 0);
  for (int sweep = 0; std::int64_t{sweep} * n < stopping.max_steps && any_at_work(worker, active);
       ++sweep) {
    sweeps = select(active, Index<T>(sweep + 1), sweeps);
    for_each_from(worker, 0, n, [&](int p) KOBALT_BODY {
      rows.lengths[p] = squared_norm(Thread{}, rows.x.row(p));
    });
    worker.sync();
    rotate_each_pair(worker, rows, active, GradedThresholds<T>(stopping, n, sweep));
    active = Mask<T>(false);
    in_order(worker, n, [&](int p) KOBALT_BODY { active = active || rows.lengths[p] < R(0); });
    worker.sync();
  }
  return {sweeps, !active, Mask<T>(true)};
}

/// The same. A worker that has a faster way overloads this.
template <Worker W, Number T, class Weights>
KOBALT_INLINE Result<T> orthogonalise_rows(const W& worker, const GradedRows<T, Weights>& rows,
                                           const Stopping& stopping) {
  return sweep_rows(worker, rows, stopping);
}

/// The same for the rows of a pivoted triangular factor, where a worker has a shorter way than
/// Jacobi's. Unless it `wants_rows`, that finds only their lengths.
template <Worker W, Number T, class Weights>
KOBALT_INLINE Result<T> orthogonalise_triangle(const W& worker, const GradedRows<T, Weights>& rows,
                                               bool /*wants_rows*/, const Stopping& stopping) {
  return orthogonalise_rows(worker, rows, stopping);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
