// LU of a wide band, a panel at a time, and substitution with a wide band's factors.
// LAPACK's counterparts are gbtrf and gbtrs, and the BLAS's tbsv.
#pragma once

#include "kobalt/algorithm/band_lu.hpp"
#include "src/cpu/single/panel.hpp"
#include "src/cpu/single/substitution.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The panel and its rows of U reach outside the band, so both are copies, with zeros there.
template <Scalar T>
bool Steps<T>::eliminate_band(Matrix<T> a, Band band, Vector<int> pivots, bool as_packs) {
  const int n = a.rows;
  const int lower = smaller(band.lower, n);
  const int above = smaller(band.lower + band.upper, n);  // U's diagonals
  Panel<T> panel(lower + block_rows);
  const Scratch<T> rows({block_rows, above}, true);
  bool regular = true;
  for (int k = 0, end = 0; k < n; k += block_rows) {
    const int steps = smaller(block_rows, n - k);
    const int next = k + steps;
    const Matrix<T> own = panel.take({steps + smaller(lower, n - next), steps});
    const auto in_band = [&](Matrix<T> corner, int t) {
      const int top = larger(t - above, 0);
      return corner.block(top, t, smaller(t + lower + 1, own.rows) - top, 1);
    };
    for (int t = 0; t < steps; ++t) {
      std::fill_n(own.col(t).data, own.rows, T(0));
      Blas<T>::copy(in_band(a.from(k, k), t).as_const(), in_band(own, t));
    }
    regular = panel.factor() && regular;
    for (int t = 0; t < steps; ++t) {
      pivots[k + t] = k + panel.places[t];
      end = larger(end, pivots[k + t] + smaller(band.upper, n - 1 - pivots[k + t]) + 1);
    }

    const Matrix<T> u = rows.block(0, 0, steps, larger(end - next, 0));
    const auto first_row = [&](int j) { return larger(steps + j - above, 0); };
    for (int j = 0; j < u.cols; ++j) {
      T* const column = &a(k, next + j);
      T top[block_rows];
      for (int t = 0; t < steps; ++t) top[t] = t < first_row(j) ? T(0) : column[t];
      for (int t = 0; t < steps; ++t) {
        const int place = panel.places[t];
        u(t, j) = std::exchange((place < steps ? &top[0] : column)[place], top[t]);
      }
    }
    substitute_in_strips(own.block(0, 0, steps, steps).as_const(), {true, true}, u);
    for (int j = 0; j < u.cols; ++j) {
      for (int t = first_row(j); t < steps; ++t) a(k + t, next + j) = u(t, j);
    }
    const Matrix<T> rest = a.block(next, next, own.rows - steps, u.cols);
    if (!as_packs) Blas<T>::gemm(-1, {own.from(steps, 0).as_const()}, {u.as_const()}, 1, rest);
    for (int t = 0; t < steps && as_packs; ++t) {
      for (int j = 0; j < u.cols; ++j) u(t, j) = -u(t, j);
      Blas<T>::ger(own.from(steps, t).data, u.row(t).data, rest);
    }

    // In band storage, no exchange reaches the earlier columns of L.
    for (int t = steps - 1; t >= 0; --t) {
      for (int j = 0; j < t; ++j) std::swap(own(t, j), own(panel.places[t], j));
      Blas<T>::copy(in_band(own, t).as_const(), in_band(a.from(k, k), t));
    }
  }
  return regular;
}

template <Scalar T>
void Steps<T>::apply_band_l(Matrix<const T> lu, int lower, Vector<const int> pivots, Matrix<T> b) {
  const Scratch<T> known(b.cols);
  for (int k = 0; k < b.rows; ++k) {
    const Matrix<T> rest = b.block(k, 0, smaller(lower, b.rows - k - 1) + 1, b.cols);
    for (int j = 0; j < b.cols; ++j)
      known[j] = -bring_to_top(rest.col(j), place_in_band(rest.col(j), pivots[k], k));
    Blas<T>::ger(&lu(k, k) + 1, known.data, rest.from(1, 0));
  }
}

/// A column of the stored triangle is subtracted from the later unknowns, or if it is transposed
/// multiplies the earlier ones.
template <Scalar T>
void Steps<T>::substitute_band(Matrix<const T> a, TriangleOf form, int width, Matrix<T> b) {
  const int n = b.rows;
  const Scratch<T> own(b.cols);
  for (int step = 0; step < n; ++step) {
    const int k = form.lower ? step : n - 1 - step;
    const int length = smaller(width, form.transposed ? step : n - 1 - step);
    const int top = form.lower == form.transposed ? k - length : k + 1;
    const Matrix<T> others = b.block(top, 0, length, b.cols);
    const T* const column = a.from(top, k).data;
    const Reciprocal<T> divide(conjugate_if(form.conjugated, a(k, k)));
    if (form.transposed) {  // The conjugate of x^H y is y^H x.
      std::fill_n(own.data, b.cols, T(0));
      Blas<T>::gemv(1, {others.transposed().as_const(), form.conjugated}, column, own.data);
      for (int j = 0; j < b.cols; ++j)
        b(k, j) = divide(b(k, j) - conjugate_if(form.conjugated, own[j]));
    } else {
      for (int j = 0; j < b.cols; ++j) own[j] = -(b(k, j) = divide(b(k, j)));
      Blas<T>::ger(column, own.data, others);
    }
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
