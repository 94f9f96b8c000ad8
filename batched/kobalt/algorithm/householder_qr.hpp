// Householder QR in the format of LAPACK's geqrf, and the uses of its Q.
#pragma once

#include "kobalt/algorithm/reflector.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Worker W, Number T>
KOBALT_INLINE void qr_step(const W& worker, Matrix<T> a, Vector<T> tau, int k) {
  eliminate_column(worker, a.from(k, k), [&](const Real<T>& beta, const T& t) {
    a(k, k) = T(beta);
    tau[k] = t;
  });
}

/// QR of a scaled matrix in place: R on and above the diagonal, the reflectors' tails below it.
template <int Bound = 0, Worker W, Number T>
KOBALT_INLINE void householder_qr(const W& worker, Matrix<T> a, Vector<T> tau) {
  in_order<Bound>(tau.size, [&](int k) { qr_step(worker, a, tau, k); });
}

enum class QProduct : unsigned char {
  plain,    ///< c = Q c
  adjoint,  ///< c = Q^H c
  formed    ///< c = Q c where c holds the identity, whose zeros each reflector can skip
};

/// `tau` is anything with a `size` and a subscript.
template <int Bound = 0, Worker W, Number T, class Taus>
KOBALT_INLINE void multiply_by_q(const W& worker, Matrix<const T> qr, const Taus& tau, Matrix<T> c,
                                 QProduct how) {
  in_order<Bound>(tau.size, [&](int step) {
    const int k = how == QProduct::adjoint ? step : tau.size - 1 - step;
    const T t = tau[k];
    reflect_left(worker, qr.col(k).from(k + 1), how == QProduct::adjoint ? conjugate(t) : t,
                 c.from(k, how == QProduct::formed ? k : 0));
    worker.sync();
  });
}

template <Worker W, Number T>
KOBALT_INLINE void set_identity(const W& worker, Matrix<T> a) {
  for_each_entry(worker, a.shape(), [&](int i, int j) { a(i, j) = i == j ? T(1) : T(0); });
  worker.sync();
}

/// The first q.cols columns of Q, which are at least as many as the reflectors.
template <int Bound = 0, Worker W, Number T>
KOBALT_INLINE void expand_q(const W& worker, Matrix<const T> qr, Vector<const T> tau, Matrix<T> q) {
  set_identity(worker, q);
  multiply_by_q<Bound>(worker, qr, tau, q, QProduct::formed);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
