// Householder QR on a CPU. A large matrix is taken in strips of columns, each of which stays in
// cache while all reflectors pass, and real reflectors go two at a time.
#pragma once

#include "kobalt/algorithm/householder_qr.hpp"
#include "kobalt/kernel/simd/pack.hpp"
#include "kobalt/kernel/simd/reflector_pair.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class W>
concept SimdWorker = Worker<W> && (ColumnOriented<W> || std::same_as<W, PackWorker>);

template <class T>
KOBALT_INLINE int strip_width(Matrix<T> a) {
  const std::size_t column = sizeof(T) * larger(a.rows, 1);
  return column * a.cols <= 1 << 15 ? a.cols
                                    : static_cast<int>(larger<std::size_t>(2560 / column, 1)) * 8;
}

/// Whether reflector k of `steps` has a partner, and is long enough to gain from it.
KOBALT_INLINE bool is_paired(int k, int steps, int rows) {
  return (k | 1) < smaller(steps, rows - 8);
}

template <SimdWorker W, Number T>
KOBALT_INLINE void householder_qr(const W& worker, Matrix<T> a, Vector<T> tau) {
  for (int first = 0, last = 0; first < a.cols; first = last) {
    last = first + smaller(strip_width(a), a.cols - first);
    const int steps = smaller(last, tau.size);
    for (int k = 0; k < steps; ++k) {
      // Within a pair, a reflector goes at once only to the pair's own columns.
      const bool paired = RealNumber<T> && is_paired(k, steps, a.rows);
      if (k >= first) reduce_column(worker, a.col(k).from(k), KeepStep<T>{&a(k, k), &tau[k]});
      const int j = larger(first, k + 1);
      const int end = paired ? larger(first, (k | 1) + 1) : last;
      if (j < end)
        reflect_left(worker, a.col(k).from(k + 1).as_const(), conjugate(tau[k]),
                     a.block(k, j, a.rows - k, end - j));
      if constexpr (RealNumber<T>) {
        if (paired && k % 2 == 1)
          reflect_twice(
              worker, ReflectorPair<T>{a.from(k - 1, k - 1).as_const(), {tau[k - 1], tau[k]}, true},
              a.block(k - 1, j, a.rows - k + 1, last - j));
      }
    }
  }
}

template <SimdWorker W, Number T, class Taus>
KOBALT_INLINE void multiply_by_q(const W& worker, Matrix<const T> qr, const Taus& tau, Matrix<T> c,
                                 QProduct how) {
  const bool adjoint = how == QProduct::adjoint;
  for (int first = 0, last = 0; first < c.cols; first = last) {
    last = first + smaller(strip_width(c), c.cols - first);
    const int steps = how == QProduct::formed ? smaller(tau.size, last) : tau.size;
    for (int step = 0; step < steps; ++step) {
      const int k = adjoint ? step : steps - 1 - step;
      const int j = how == QProduct::formed ? larger(k, first) : first;
      const Matrix<T> rest = c.block(k, j, c.rows - k, last - j);
      if constexpr (RealNumber<T>) {
        if (is_paired(k, steps, c.rows)) {
          if (k % 2 == 0)
            reflect_twice(worker, ReflectorPair<T>{qr.from(k, k), {tau[k], tau[k + 1]}, adjoint},
                          rest);
          continue;
        }
      }
      // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the loop may write its place
      const T t = tau[k];
      reflect_left(worker, qr.col(k).from(k + 1), adjoint ? conjugate(t) : t, rest);
    }
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
