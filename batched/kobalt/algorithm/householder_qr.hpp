// Householder QR in the format of LAPACK's geqrf, and the uses of its Q.
// Golub and Van Loan, Matrix Computations, 4th edition, sections 5.1 and 5.2.
#pragma once

#include "kobalt/step/reflector.hpp"
#include "kobalt/step/vectors.hpp"

namespace kobalt::impl {

enum class QProduct : unsigned char {
  plain,    ///< c = Q c
  adjoint,  ///< c = Q^H c
  formed    ///< c = Q c where c holds the identity, whose zeros each reflector can skip
};

/// Any product with Q, as one from the left: C Q is the adjoint of Q^H C^H.
struct QSide {
  bool from_right;
  QProduct how;

  KOBALT_INLINE static QSide of(Side side, Op op) {
    const bool right = side == Side::right;
    return {right, right != (op == Op::adjoint) ? QProduct::adjoint : QProduct::plain};
  }
};

}  // namespace kobalt::impl

namespace kobalt::impl::inline KOBALT_ABI {

template <Number T>
struct KeepStep {
  Pointer<T> diagonal;
  Pointer<T> tau;

  KOBALT_INLINE void operator()(const Real<T>& beta, const T& t) const {
    diagonal[0] = T(beta);
    tau[0] = t;
  }
};

template <Worker W, Number T>
KOBALT_INLINE void qr_step(const W& worker, Matrix<T> a, Vector<T> tau, int k) {
  eliminate_column(worker, a.from(k, k), KeepStep<T>{&a(k, k), &tau[k]});
}

/// QR of a scaled matrix in place: R on and above the diagonal, the reflectors' tails below it.
template <Worker W, Number T>
KOBALT_INLINE void householder_qr(const W& worker, Matrix<T> a, Vector<T> tau) {
  in_order(worker, tau.size, [&](int k) KOBALT_BODY { qr_step(worker, a, tau, k); });
}

/// `tau` is anything with a `size` and a subscript.
template <Worker W, Number T, class Taus>
KOBALT_INLINE void multiply_by_q(const W& worker, Matrix<const T> qr, const Taus& tau, Matrix<T> c,
                                 QProduct how) {
  in_order(worker, tau.size, [&](int step) {
    const int k = how == QProduct::adjoint ? step : tau.size - 1 - step;
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the loop may write its place
    const T t = tau[k];
    reflect_left(worker, qr.col(k).from(k + 1), how == QProduct::adjoint ? conjugate(t) : t,
                 c.from(k, how == QProduct::formed ? k : 0));
    worker.sync();
  });
}

/// The first q.cols columns of Q, by backward accumulation. They are at least as many as the
/// reflectors, which leave q's first `border` rows and columns alone.
template <Worker W, Number T>
KOBALT_INLINE void expand_q(const W& worker, Matrix<const T> qr, Vector<const T> tau, Matrix<T> q,
                            int border = 0) {
  set_identity(worker, q);
  multiply_by_q(worker, qr, tau, q.from(border, border), QProduct::formed);
}

/// The same for reflectors that have tau on their diagonal, in the layout that suits rotations.
template <Worker W, Number T>
KOBALT_INLINE Matrix<T> expand_vectors(const W& worker, Matrix<const T> reflectors, int border,
                                       Matrix<T> q) {
  return form_for_rotations(worker, q, [&](Matrix<T> held) KOBALT_BODY {
    expand_q(worker, reflectors, reflectors.diagonal(), held, border);
  });
}

}  // namespace kobalt::impl::inline KOBALT_ABI
