// QR at any scale, and products with its Q from either side.
#pragma once

#include "kobalt/algorithm/householder_qr.hpp"
#include "kobalt/algorithm/scaling.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Whether a column with this squared norm must be scaled before it is squared again.
template <RealNumber R>
KOBALT_INLINE Mask<R> is_extreme(const R& norm2) {
  constexpr int bias = Format<Float<R>>::bias;
  const Index<R> field = exponent_field(norm2);
  return field < Index<R>(bias - bias / 4) || field > Index<R>(bias + bias / 4);
}

/// Scales an extreme column by a power of two, and returns the factor that undoes it.
template <class Inner, Number T>
KOBALT_INLINE Real<T> moderate(const Inner& inner, Vector<T> column) {
  using I = Index<T>;
  const Mask<T> extreme = is_extreme(squared_norm(inner, column));
  if (!any(extreme)) return Real<T>(1);
  const I top = inner.template largest<I>(
      column.size, [&](int i, I& most) { most = larger(most, exponent_field(column[i])); });
  const Scaling<T> scaling(select(extreme, top, I(Format<Float<T>>::bias)));
  inner.for_each(column.size, [&](int i) { column[i] = scaling.down() * column[i]; });
  return scaling.up();
}

/// QR in place. Scaling a column scales only its column of R, so each gets its own factor, and is
/// as accurate as if the others were of its size. `factors` has an entry a column.
template <int Bound = 0, Worker W, Number T>
KOBALT_INLINE void scaled_qr(const W& worker, Matrix<T> a, Vector<T> tau, Vector<Real<T>> factors) {
  const auto each_column = [&](const auto& f) {
    if constexpr (Bound > 0) {
      in_order<Bound>(a.cols, [&](int j) { f(worker, j); });
    } else {
      for_each_column(worker, a.shape(), f);
    }
    worker.sync();
  };
  each_column([&](const auto& inner, int j) {
    const Real<T> up = moderate(inner, a.col(j));
    inner.for_each(1, [&](int) { factors[j] = up; });
  });
  householder_qr<Bound>(worker, a, tau);
  each_column([&](const auto& inner, int j) {
    const Real<T> up = factors[j];
    if (all(up == Real<T>(1))) return;
    inner.for_each(smaller(j + 1, a.rows), [&](int i) { a(i, j) = up * a(i, j); });
  });
}

/// `scaled_qr` on a lone thread's own M x N array, which stays in registers.
template <int M, int N, Number T>
KOBALT_INLINE void tiny_qr(T (&a)[M][N], Vector<T> tau) {
  Real<T> factors[N];
  scaled_qr<N>(Alone{}, slice(a), tau.first(M < N ? M : N), slice(factors));
}

/// Any product with Q, as one from the left: C Q is the adjoint of Q^H C^H.
struct QSide {
  bool from_right;
  QProduct how;

  KOBALT_INLINE static QSide of(Side side, Op op) {
    const bool right = side == Side::right;
    return {right, right != (op == Op::adjoint) ? QProduct::adjoint : QProduct::plain};
  }
};

/// `c` is already transposed if the product is from the right.
template <Worker W, Number T, class Taus>
KOBALT_INLINE void product_with_q(const W& worker, Matrix<const T> qr, const Taus& tau, Matrix<T> c,
                                  QSide side) {
  const auto conjugate_c = [&] {
    if (!ComplexNumber<T> || !side.from_right) return;
    for_each_entry(worker, c.shape(), [&](int i, int j) { c(i, j) = conjugate(c(i, j)); });
    worker.sync();
  };
  if (side.how == QProduct::formed) set_identity(worker, c);
  conjugate_c();
  multiply_by_q(worker, qr, tau, c, side.how);
  conjugate_c();
}

}  // namespace kobalt::impl::inline KOBALT_ABI
