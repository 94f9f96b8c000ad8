// Substitution by a block, a panel of rows at a time, and the exchanges of rows that go with it.
// Golub and Van Loan, Matrix Computations, 4th edition, section 3.1.4.
// The counterparts are the BLAS's trsm, and LAPACK's laswp.
#pragma once

#include "kobalt/algorithm/triangular.hpp"
#include "src/gpu/panels/product.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// A lower triangle of one panel, in shared memory.
template <Scalar T>
struct PanelTriangle {
  T columns[panel_columns<T>][panel_columns<T>];  ///< each from its diagonal down
  Reciprocal<T> over[panel_columns<T>];           ///< the diagonal
};

/// b = l^-1 b for that triangle, by a warp with a lane a row.
template <Scalar T>
__device__ __forceinline__ void substitute_on_lanes(const PanelTriangle<T>& l, bool unit,
                                                    Vector<T> b) {
  const LaneGroup<warp_size> warp;
  const int i = smaller(warp.lane(), b.size - 1);
  T rest = b[i];
  for (int t = 0; t < b.size; ++t) {
    const T entry = l.columns[t][larger(i - t, 0)];
    const T found = unit ? warp.from(t, rest) : l.over[t](warp.from(t, rest));
    rest = i == t ? found : (i > t ? mul_add(T(-found), entry, rest) : rest);
  }
  if (i == warp.lane()) b[i] = rest;
}

/// b = l^-1 b for that triangle, by a thread a column, or by a warp if there are enough of those.
/// The two round alike. It synchronises before and afterwards.
template <Scalar T>
KOBALT_PANEL_STEP void substitute_with_shared(bool unit, Matrix<T> b) {
  const PanelWorker worker;
  const auto& l = panel_room<T, PanelTriangle<T>>();
  worker.sync();
  if (b.cols <= vector_length() / warp_size) {
    if (own_warp() < b.cols) substitute_on_lanes(l, unit, b.col(own_warp()));
    return worker.sync();
  }
  worker.for_each(b.cols, [&](int j) {
    const Vector<T> column = b.col(j);
    PanelLine<T> line;
    line.load(column);
    in_narrowing_steps<panel_columns<T>>(b.rows, [&](int t, auto live) {
      const T found = unit ? line.x[0] : l.over[t](line.x[0]);
      line.template eliminate<decltype(live)::value>(found, &l.columns[t][0]);
      column[t] = found;  // last, since no load from shared memory may pass it
    });
  });
  worker.sync();
}

/// Loads a triangle of one panel for that.
template <Scalar T>
KOBALT_PANEL_STEP void share_triangle(Matrix<const T> a, TriangleOf form) {
  constexpr int width = panel_columns<T>;
  auto& l = panel_room<T, PanelTriangle<T>>();
  const Matrix<T> columns{&l.columns[0][0], a.rows, a.rows, 1, width - 1};
  assign_entries(columns, Entries::lower, lies_in_rows(a),
                 [&](int i, int j) { return conjugate_if(form.conjugated, a(i, j)); });
  if (const int t = vector_lane(); t < a.rows && !form.unit)
    l.over[t] = Reciprocal<T>(conjugate_if(form.conjugated, a(t, t)));
}

/// With many columns, each panel of b first takes in all that is known. A narrow b would then
/// leave most warps idle, so there each panel goes at once to all later rows.
template <Scalar T>
KOBALT_PANEL_STEP void substitute(const PanelWorker& worker, Matrix<const T> a, TriangleOf form,
                                  Matrix<T> b) {
  if (b.empty()) return worker.sync();
  if (form.transposed) a = a.transposed();
  make_lower(form, a, b);
  const bool narrow = b.cols < b.rows / 2;
  for (int k = 0, height = 0; k < b.rows; k += height) {
    height = smaller(panel_columns<T>, b.rows - k);
    const int first = narrow ? larger(k - panel_columns<T>, 0) : 0;
    const int reached = narrow ? b.rows - k : height;
    share_triangle(a.block(k, k, height, height), form);
    apply<T>({a.block(k, first, reached, k - first),
              b.block(first, 0, k - first, b.cols).as_const(), b.block(k, 0, reached, b.cols),
              form.conjugated});
    substitute_with_shared(form.unit, b.block(k, 0, height, b.cols));
  }
}

template <Scalar T>
KOBALT_PANEL_STEP void scale_sides(const PanelWorker& /*worker*/, const T factor, Matrix<T> b) {
  assign_entries(b, Entries::all, lies_in_rows(b),
                 [&](int i, int j) { return product(factor, b(i, j)); });
}

/// The rows that a run of exchanges touches, and where each one's new entries come from.
template <Scalar T>
struct RowMoves {
  static constexpr int steps = panel_columns<T> / 2;
  int to[2 * steps];
  int from[2 * steps];
};

/// Exchanges rows k and `pivots[k]` of a and of b, for each k in turn. A run of exchanges is one
/// permutation, whose loads need not wait for each other. All pivots must be rows.
template <Scalar T>
KOBALT_PANEL_STEP void exchange_in_runs(Vector<const int> pivots, bool backwards, Matrix<T> a,
                                        Matrix<T> b) {
  constexpr int run = RowMoves<T>::steps;
  const PanelWorker worker;
  auto& moves = shared_room<RowMoves<T>>();
  for (int done = 0, steps = 0; done < pivots.size; done += steps) {
    steps = smaller(run, pivots.size - done);
    const auto step_at = [&](int t) { return backwards ? pivots.size - 1 - done - t : done + t; };
    bool moved = false;
    if (const int slot = vector_lane(); slot < 2 * run) {
      const int own = step_at(smaller(slot / 2, steps - 1));
      int row = slot % 2 == 0 ? own : pivots[own];
      moves.to[slot] = row;
      in_order<run>(steps, [&](int t) {
        const int k = step_at(steps - 1 - t);
        const int place = pivots[k];
        row = row == k ? place : (row == place ? k : row);
      });
      moves.from[slot] = row;
      moved = row != moves.to[slot];
    }
    if (!PanelWorker::any(moved)) continue;
    worker.for_each(a.cols + b.cols, [&](int j) {
      const Vector<T> column = j < a.cols ? a.col(j) : b.col(j - a.cols);
      T moving[2 * run];
      unrolled<2 * run>([&](int slot) { moving[slot] = column[moves.from[slot]]; });
      unrolled<run / 4>([&](int group) {
        int rows[8];
        unrolled<8>([&](int t) { rows[t] = moves.to[8 * group + t]; });
        unrolled<8>([&](int t) { column[rows[t]] = moving[8 * group + t]; });
      });
    });
    worker.sync();
  }
}

template <Scalar T>
__device__ __forceinline__ bool exchange_in_turn(const PanelWorker& worker,
                                                 Vector<const int> pivots, bool backwards,
                                                 Matrix<T> b) {
  bool beyond = false;
  worker.for_each(pivots.size,
                  [&](int k) { beyond = beyond || pivots[k] < 0 || pivots[k] >= b.rows; });
  if (pivots.size > 0 && PanelWorker::any(beyond)) return false;
  exchange_in_runs(pivots, backwards, b, {});
  return true;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
