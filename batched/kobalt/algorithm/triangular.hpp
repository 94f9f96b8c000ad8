// Solving with a triangular matrix, and with the two of an LU or a Cholesky factorisation.
// Forward and back substitution: Golub and Van Loan, Matrix Computations, 4th edition, section 3.1.
#pragma once

#include "kobalt/step/elimination.hpp"

namespace kobalt::impl {

/// Which triangular matrix a square operand stands for.
struct TriangleOf {
  bool lower;  ///< after any transposition
  bool unit = false;
  bool transposed = false;
  bool conjugated = false;
};

/// `trsm`, `lu_solve` and `cholesky_solve` as one: exchange B's rows, scale it, and substitute once
/// or twice. For the adjoint of an LU, the exchanges are undone at the end instead.
template <KernelScalar T>
struct Substitutions {
  TriangleOf first;
  TriangleOf second{};
  bool twice = false;
  T alpha = T(1);
  bool exchanges_last = false;
};

}  // namespace kobalt::impl

namespace kobalt::impl::inline KOBALT_ABI {

/// b = a^-1 b by rows of a, which stores each unknown once.
template <Number T>
KOBALT_INLINE void substitute_by_rows(Matrix<const T> a, TriangleOf form, Vector<T> b) {
  const auto place = [&](int step) KOBALT_BODY { return form.lower ? step : b.size - 1 - step; };
  for (int step = 0; step < b.size; ++step) {
    const int k = place(step);
    T rest = b[k];
    for (int t = 0; t < step; ++t)
      rest = mul_add(-conjugate_if(form.conjugated, a(k, place(t))), b[place(t)], rest);
    b[k] = form.unit ? rest : Divisor<T>(conjugate_if(form.conjugated, a(k, k)))(rest);
  }
}

/// b = a^-1 b, whatever lies outside a's triangle.
template <Worker W, Number T>
KOBALT_INLINE void substitute(const W& worker, Matrix<const T> a, TriangleOf form, Matrix<T> b) {
  if (form.transposed) a = a.transposed();
  if constexpr (TakesColumns<W>) {
    if (b.cols >= b.rows) {
      worker.for_each(b.cols, [&](int j) { substitute_by_rows(a, form, b.col(j)); });
      return worker.sync();
    }
  }
  in_order(worker, a.rows, [&](int step) {
    const int k = form.lower ? step : a.rows - 1 - step;
    if (!form.unit) {
      const Divisor<T> divide(conjugate_if(form.conjugated, a(k, k)));
      worker.for_each(b.cols, [&](int j) { b(k, j) = divide(b(k, j)); });
      worker.sync();
    }
    const int top = form.lower ? k + 1 : 0;
    const int rest = a.rows - 1 - step;
    subtract_outer(worker, a.col(k).from(top).first(rest), form.conjugated, b.row(k).as_const(),
                   b.block(top, 0, rest, b.cols));
    worker.sync();
  });
}

/// With alpha = 0, b becomes zero whatever a and b hold. A pivot that is no row of b makes b NaN.
template <Worker W, KernelScalar S, Number T>
KOBALT_INLINE void substitute_all(const W& worker, const Substitutions<S>& plan, Matrix<const T> a,
                                  Vector<const Index<T>> pivots, Matrix<T> b) {
  using I = Index<T>;
  Mask<T> valid(true);
  const auto exchange = [&](int k) KOBALT_BODY {
    valid = valid && !(pivots[k] < I(0)) && pivots[k] < I(b.rows);
    exchange_rows(worker, b, k, select(valid, pivots[k], I(k)));
    worker.sync();
  };
  for (int k = 0; !plan.exchanges_last && k < pivots.size; ++k) exchange(k);
  // Matrices that share barriers may each have their own alpha, so no barrier depends on it.
  const T factor = broadcast<T>(plan.alpha);
  if (plan.alpha != S(1))
    for_each_entry(worker, b.shape(), [&](int i, int j) { b(i, j) = product(factor, b(i, j)); });
  worker.sync();
  for (int pass = 0; pass < (plan.twice ? 2 : 1); ++pass)
    substitute(worker, a, pass == 0 ? plan.first : plan.second, b);
  for (int k = pivots.size - 1; plan.exchanges_last && k >= 0; --k) exchange(k);
  if (plan.alpha == S(0)) for_each_entry(worker, b.shape(), [&](int i, int j) { b(i, j) = T(0); });
  if (!all(valid)) fill_nan_if(worker, !valid, b);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
