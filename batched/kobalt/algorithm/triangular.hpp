// Solving with a triangular matrix, and with the two of an LU or a Cholesky factorisation.
#pragma once

#include "kobalt/algorithm/elimination.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Which triangular matrix a square operand stands for.
struct TriangleOf {
  bool lower;  ///< after any transposition
  bool unit = false;
  bool transposed = false;
  bool conjugated = false;
};

template <int Bound, Worker W, Number T>
KOBALT_INLINE void substitute_rows(const W& worker, Matrix<const T> a, TriangleOf form,
                                   Matrix<T> b) {
  in_order<Bound>(a.rows, [&](int step) {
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

/// b = a^-1 b, whatever lies outside a's triangle. A worker with its own `substitute` takes only a
/// b of one column.
template <int Bound = 0, Worker W, Number T>
KOBALT_INLINE void substitute(const W& worker, Matrix<const T> a, TriangleOf form, Matrix<T> b) {
  if (form.transposed) a = a.transposed();
  if constexpr (requires { worker.substitute(a, form, b.col(0)); }) {
    worker.substitute(a, form, b.col(0));
  } else {
    substitute_rows<Bound>(worker, a, form, b);
  }
}

/// `trsm`, `lu_solve` and `cholesky_solve` as one: exchange B's rows, scale it, and substitute once
/// or twice.
template <Scalar T>
struct Substitutions {
  TriangleOf first;
  TriangleOf second{};
  bool twice = false;
  T alpha = T(1);

  KOBALT_INLINE static Substitutions for_lu() { return {{true, true}, {false}, true}; }
  KOBALT_INLINE static Substitutions for_cholesky() {
    return {{true}, {false, false, true, true}, true};
  }
  /// From the right, B must be passed transposed.
  KOBALT_INLINE static Substitutions for_trsm(Side side, Triangle triangle, Diagonal diagonal,
                                              bool conjugated, const T& alpha) {
    const bool right = side == Side::right;
    return {{right != (triangle == Triangle::lower), diagonal == Diagonal::unit, right, conjugated},
            {},
            false,
            alpha};
  }

  /// With alpha = 0, b becomes zero whatever a and b hold. A pivot that is no row of b makes b NaN.
  template <Worker W, Number X>
  KOBALT_INLINE void run(const W& worker, Matrix<const X> a, Vector<const Index<X>> pivots,
                         Matrix<X> b) const {
    using I = Index<X>;
    Mask<X> valid(true);
    for (int k = 0; k < pivots.size; ++k) {
      valid = valid && !(pivots[k] < I(0)) && pivots[k] < I(b.rows);
      exchange_rows(worker, b, k, select(valid, pivots[k], I(k)));
      worker.sync();
    }
    // Lanes that share barriers may each have their own alpha, so no barrier depends on it.
    const X factor = broadcast<X>(alpha);
    if (alpha != T(1))
      for_each_entry(worker, b.shape(), [&](int i, int j) { b(i, j) = product(factor, b(i, j)); });
    worker.sync();
    for (int pass = 0; pass < (twice ? 2 : 1); ++pass)
      substitute(worker, a, pass == 0 ? first : second, b);
    if (alpha == T(0)) for_each_entry(worker, b.shape(), [&](int i, int j) { b(i, j) = X(0); });
    if (!all(valid)) fill_nan_if(worker, !valid, b);
  }

 private:
  template <Number X>
  KOBALT_INLINE static X broadcast(const T& x) {
    if constexpr (ComplexNumber<X>) {
      return X(Real<X>(x.real()), Real<X>(x.imag()));
    } else {
      return X(x);
    }
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
