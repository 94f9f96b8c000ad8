// Cholesky's factorisation by a block. Each panel of columns first takes in all earlier ones.
// Golub and Van Loan, Matrix Computations, 4th edition, section 4.2.
// LAPACK's counterpart is potrf.
#pragma once

#include "kobalt/algorithm/cholesky.hpp"
#include "src/gpu/panels/substitution.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Factors a panel's square by one warp, with a lane a row, and leaves the factor's conjugate as
/// the `PanelTriangle`. From a pivot that is not positive on, its diagonal is zero.
template <Scalar T>
KOBALT_PANEL_STEP void factor_square(Matrix<T> a) {
  const LaneGroup<warp_size> warp;
  auto& l = panel_room<T, PanelTriangle<T>>();
  const int i = warp.lane();
  bool definite = true;
  PanelLine<T> line;
  if (i < a.rows) line.load(a.row(i).first(i + 1));
  in_narrowing_steps<panel_columns<T>>(a.rows, [&](int t, auto live) {
    const Roots<Real<T>> pivot = cholesky_pivot(warp.from(t, re(line.x[0])), definite);
    const T entry = i == t ? T(pivot.root) : pivot.inverse * line.x[0];
    if (i >= t && i < a.rows) {
      a(i, t) = entry;
      l.columns[t][i - t] = conjugate(entry);
    }
    if (i == t) {
      l.over[t].scale = 1;
      l.over[t].inverse = T(pivot.inverse);
    }
    warp.sync();
    line.template eliminate<decltype(live)::value>(entry, &l.columns[t][0]);
  });
}

/// What a failure leaves beside a zero on the diagonal, `clear_failed_columns` removes.
template <Scalar T>
__device__ __forceinline__ bool factor_columns(const PanelWorker& worker, Matrix<T> a) {
  const Matrix<const T> known = a.as_const();
  for (int k = 0, steps = 0; k < a.rows; k += steps) {
    steps = smaller(panel_columns<T>, a.rows - k);
    const int end = k + steps;
    apply<T>({.a = known.block(k, 0, a.rows - k, k),
              .b = known.block(k, 0, steps, k).transposed(),
              .c = a.block(k, k, a.rows - k, steps),
              .conjugates_b = true,
              .which = Entries::lower});
    worker.sync();
    if (own_warp() == 0) factor_square(a.block(k, k, steps, steps));
    substitute_with_shared(false, a.block(end, k, a.rows - end, steps).transposed());
    if (re(panel_room<T, PanelTriangle<T>>().columns[steps - 1][0]) == 0) {
      worker.for_each(a.rows - end, [&](int t) { a(end + t, end + t) = T(0); });
      worker.sync();
      return false;
    }
  }
  return true;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
