// LU by halves of the columns, so that nearly all of its work is products. Toledo, SIAM J. Matrix
// Anal. Appl. 18 (1997). LAPACK's counterpart is getrf2.
#pragma once

#include "src/cpu/single/panel.hpp"
#include "src/cpu/single/substitution.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T>
struct RecursiveLu {
  static constexpr int width = Panel<T>::width;
  Matrix<T> a;
  Matrix<T> b;
  Vector<int> pivots;
  Panel<T> panel;
  Elimination<T> result{};

  /// The columns from `first` to `last` - 1, which all earlier steps have reached. The short panel
  /// is the first, since staged rows end on a whole span.
  void factor(int first, int last) {
    if (last - first <= width) return factor_panel(first, last - first);
    const int middle = last - ((last - first) / 2 + width - 1) / width * width;
    factor(first, middle);
    update(first, middle, a.block(0, middle, a.rows, last - middle));
    factor(middle, last);
  }

  /// Makes the steps from `first` to `last` - 1 in some later columns.
  void update(int first, int last, Matrix<T> columns) const {
    substitute_in_strips(a.block(first, first, a.rows - first, last - first).as_const(),
                         {true, true}, columns.from(first, 0));
  }

  /// Whole rows change places at once, which commutes with the updates that are still to come.
  void factor_panel(int k, int steps) {
    const Matrix<T> columns = a.block(k, k, a.rows - k, steps);
    const Matrix<T> own = panel.take(columns.shape());
    Blas<T>::copy(columns.as_const(), own);
    result.regular = panel.factor() && result.regular;
    for (int t = 0; t < steps; ++t) {
      const int place = k + panel.places[t];
      if (pivots.size > 0) pivots[k + t] = place;
      if (place == k + t) continue;
      result.odd = !result.odd;
      Blas<T>::swap(a.row(k + t), a.row(place));
      if (b.cols == 1) std::swap(b(k + t, 0), b(place, 0));
      if (b.cols > 1) Blas<T>::swap(b.row(k + t), b.row(place));
    }
    Blas<T>::copy(own.as_const(), columns);
  }
};

template <Scalar T>
Elimination<T> Steps<T>::eliminate(Matrix<T> a, Matrix<T> b, Vector<int> pivots, R favour,
                                   bool on_diagonal) {
  const int steps = smaller(a.rows, a.cols);
  if (steps == 0) return {};
  RecursiveLu<T> lu{a, b.empty() ? Matrix<T>{} : b, pivots, Panel<T>(a.rows, favour, on_diagonal)};
  lu.factor(0, steps);
  if (a.cols > steps) lu.update(0, steps, a.from(0, steps));
  if (!b.empty()) substitute(a.as_const(), {true, true}, b);
  return lu.result;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
