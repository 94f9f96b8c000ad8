// Householder QR in the format of LAPACK's geqrf, and the uses of its Q.
#pragma once

#include "kobalt/algorithm/reflector.hpp"
#include "kobalt/algorithm/reflector_pair.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Number T>
struct KeepStep {
  T& diagonal;
  T& tau;

  KOBALT_INLINE void operator()(const Real<T>& beta, const T& t) const {
    diagonal = T(beta);
    tau = t;
  }
};

template <Worker W, Number T>
KOBALT_INLINE void qr_step(const W& worker, Matrix<T> a, Vector<T> tau, int k) {
  eliminate_column(worker, a.from(k, k), KeepStep<T>{a(k, k), tau[k]});
}

/// Whether this is the batch level on a CPU, where a large matrix is taken in strips of columns
/// that stay in cache while all reflectors pass.
template <class W, class T, int Bound>
inline constexpr bool in_strips = Lone<W> && Bound == 0 && (Tuned<W> || !Scalar<T>);

template <class T>
KOBALT_INLINE int strip_width(Matrix<T> a) {
  const std::size_t column = sizeof(T) * larger(a.rows, 1);
  return column * a.cols <= 1 << 15 ? a.cols
                                    : static_cast<int>(larger<std::size_t>(2560 / column, 1)) * 8;
}

/// Whether reflectors go two at a time, an even one with the next.
template <class W, class T, int Bound>
inline constexpr bool in_pairs = in_strips<W, T, Bound> && RealNumber<T>;

/// Whether reflector k of `steps` has a partner, and is long enough to gain from it.
KOBALT_INLINE bool is_paired(int k, int steps, int rows) {
  return (k | 1) < smaller(steps, rows - 8);
}

/// QR of a scaled matrix in place: R on and above the diagonal, the reflectors' tails below it.
template <int Bound = 0, Worker W, Number T>
KOBALT_INLINE void householder_qr(const W& worker, Matrix<T> a, Vector<T> tau) {
  if constexpr (in_strips<W, T, Bound>) {
    for (int first = 0, last = 0; first < a.cols; first = last) {
      last = first + smaller(strip_width(a), a.cols - first);
      const int steps = smaller(last, tau.size);
      for (int k = 0; k < steps; ++k) {
        // Within a pair, a reflector goes at once only to the pair's own columns.
        const bool paired = in_pairs<W, T, Bound> && is_paired(k, steps, a.rows);
        if (k >= first) reduce_column(worker, a.col(k).from(k), KeepStep<T>{a(k, k), tau[k]});
        const int j = larger(first, k + 1);
        const int end = paired ? larger(first, (k | 1) + 1) : last;
        if (j < end)
          reflect_left(worker, a.col(k).from(k + 1).as_const(), conjugate(tau[k]),
                       a.block(k, j, a.rows - k, end - j));
        if constexpr (in_pairs<W, T, Bound>) {
          if (paired && k % 2 == 1)
            reflect_twice(
                worker,
                ReflectorPair<T>{a.from(k - 1, k - 1).as_const(), {tau[k - 1], tau[k]}, true},
                a.block(k - 1, j, a.rows - k + 1, last - j));
        }
      }
    }
  } else {
    in_order<Bound>(tau.size, [&](int k) KOBALT_BODY { qr_step(worker, a, tau, k); });
  }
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
  const auto strip = [&](int first, int last) {
    const int steps =
        in_strips<W, T, Bound> && how == QProduct::formed ? smaller(tau.size, last) : tau.size;
    in_order<Bound>(steps, [&](int step) {
      const int k = how == QProduct::adjoint ? step : steps - 1 - step;
      const int j = how == QProduct::formed ? larger(k, first) : first;
      if constexpr (in_pairs<W, T, Bound>) {
        if (is_paired(k, steps, c.rows)) {
          if (k % 2 == 0)
            reflect_twice(
                worker,
                ReflectorPair<T>{qr.from(k, k), {tau[k], tau[k + 1]}, how == QProduct::adjoint},
                c.block(k, j, c.rows - k, last - j));
          return;
        }
      }
      const T t = tau[k];
      reflect_left(worker, qr.col(k).from(k + 1), how == QProduct::adjoint ? conjugate(t) : t,
                   c.block(k, j, c.rows - k, last - j));
      worker.sync();
    });
  };
  if constexpr (in_strips<W, T, Bound>) {
    for (int first = 0; first < c.cols; first += strip_width(c))
      strip(first, first + smaller(strip_width(c), c.cols - first));
  } else {
    strip(0, c.cols);
  }
}

template <Worker W, Number T>
KOBALT_INLINE void set_identity(const W& worker, Matrix<T> a) {
  if constexpr (Lone<W> && Tuned<W>) {
    if (goes_by_columns<W>(a)) a = a.transposed();
    for_each_entry(worker, a.shape(), [&](int i, int j) { a(i, j) = T(0); });
    worker.for_each(a.diagonal().size, [&](int i) { a(i, i) = T(1); });
  } else {
    for_each_entry(worker, a.shape(), [&](int i, int j) { a(i, j) = i == j ? T(1) : T(0); });
  }
  worker.sync();
}

/// The first q.cols columns of Q, which are at least as many as the reflectors.
template <int Bound = 0, Worker W, Number T>
KOBALT_INLINE void expand_q(const W& worker, Matrix<const T> qr, Vector<const T> tau, Matrix<T> q) {
  set_identity(worker, q);
  multiply_by_q<Bound>(worker, qr, tau, q, QProduct::formed);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
