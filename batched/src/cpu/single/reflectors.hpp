// Householder reflectors on one large matrix. Many at once are applied by products, as
// I - V (I + tau N)^-1 tau V^H, where N is a triangle of V^H V: Joffrain, Low, Quintana-Ortí, van
// de Geijn and Van Zee, ACM Trans. Math. Software 32 (2006). LAPACK's counterparts are larf and
// larfb.
#pragma once

#include "src/cpu/single/real_reflectors.hpp"
#include "src/cpu/single/scratch.hpp"
#include "src/cpu/single/workers.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T>
void Steps<T>::reflect_left(Vector<const T> tail, T tau, Matrix<T> a) {
  if (!sums_stay_short(a)) return impl::reflect_left(Thread{}, tail, tau, a);
  if constexpr (RealNumber<T>) {
    RealReflectors<T>::reflect(tail, tau, a);
  } else {
    const Scratch<T> v(a.rows);
    v[0] = 1;
    for (int i = 0; i < tail.size; ++i) v[i + 1] = tail[i];
    const int most =
        a.row_stride == 1 ? 8 : 1024 / sizeof(T);  // A strip stays in cache for its update.
    const Scratch<T> w(most);
    for (int first = 0; first < a.cols; first += most) {
      const Matrix<T> strip = a.block(0, first, a.rows, smaller(most, a.cols - first));
      std::fill_n(w.data, strip.cols, T(0));
      Blas<T>::gemv(1, {strip.transposed().as_const(), true}, v.data, w.data);
      for (int j = 0; j < strip.cols; ++j) w[j] = product(-tau, conjugate(w[j]));
      Blas<T>::ger(v.data, w.data, strip);
    }
  }
}

/// The reflectors of a block.
template <Scalar T>
inline constexpr int block_reflectors =
    larger(256 / sizeof(T) / (sizeof(Real<T>) == 4 ? 2 : 1), std::size_t{16});

/// Whether products repay their copies on a matrix of this shape. Real reflectors are fast in
/// pairs.
template <Scalar T>
bool gains_from_blocks(Shape c) {
  return RealNumber<T> ? c.rows >= 128 && c.cols >= 96 : c.rows >= 48 && c.cols >= 24;
}

/// c = H_0 H_1 ... c, or the `adjoint` of that product times c.
template <Scalar T>
void reflect_by_block(Matrix<const T> reflectors, Vector<const T> tau, Matrix<T> c, bool adjoint) {
  const int count = tau.size;
  const bool by_rows = lies_by_rows(c);
  const Scratch<T> v({c.rows, count}, by_rows);
  Blas<T>::copy(reflectors, v);
  for_each_entry(Thread{}, {count, count}, Entries::lower,
                 [&](int j, int i) { v(i, j) = T(i == j ? 1 : 0); });
  const Scratch<T> gram({count, count}, by_rows);
  const Scratch<T> w({count, c.cols}, by_rows);
  const Factor<T> vh{v.transposed().as_const(), true};
  Blas<T>::gemm(1, vh, {v.as_const()}, 0, gram);
  Blas<T>::gemm(1, vh, {c.as_const()}, 0, w);
  for (const Matrix<T> part : {gram.matrix(), w.matrix()}) {
    for_each_entry(Thread{}, part.shape(), [&](int k, int j) KOBALT_BODY {
      part(k, j) = product(conjugate_if(adjoint, tau[k]), part(k, j));
    });
  }
  Steps<T>::substitute(gram.as_const(), {adjoint, true}, w);
  Blas<T>::gemm(-1, {v.as_const()}, {w.as_const()}, 1, c);
}

template <Scalar T>
void Steps<T>::householder_qr(Matrix<T> a, Vector<T> tau) {
  constexpr int count = block_reflectors<T>;
  while (tau.size >= count && gains_from_blocks<T>({a.rows, a.cols - count})) {
    householder_qr(a.block(0, 0, a.rows, count), tau.first(count));
    reflect_by_block(a.as_const(), tau.first(count).as_const(), a.from(0, count), true);
    a = a.from(count, count);
    tau = tau.from(count);
  }
  impl::householder_qr<ColumnWorker, T>({}, a, tau);
}

template <Scalar T>
void Steps<T>::multiply_by_q(Matrix<const T> qr, Vector<const T> tau, Matrix<T> c, QProduct how) {
  constexpr int count = block_reflectors<T>;
  const auto reached = [&](int k) {
    return c.from(k, how == QProduct::formed ? smaller(k, c.cols) : 0);
  };
  int blocked = 0;
  while (tau.size - blocked >= count && gains_from_blocks<T>(reached(blocked).shape()))
    blocked += count;
  const auto others = [&] {
    impl::multiply_by_q<ColumnWorker, T>({}, qr.from(blocked, blocked), tau.from(blocked),
                                         reached(blocked), how);
  };
  const bool adjoint = how == QProduct::adjoint;
  if (!adjoint) others();
  for (int done = 0; done < blocked; done += count) {
    const int k = adjoint ? done : blocked - count - done;
    reflect_by_block(qr.from(k, k), tau.from(k).first(count), reached(k), adjoint);
  }
  if (adjoint) others();
}

/// For the strips of kernel/simd/strip_reflectors.hpp, which this worker runs only here.
template <std::floating_point R>
void reflect_twice(const ColumnWorker& /*worker*/, const ReflectorPair<R>& pair, Matrix<R> a) {
  if (a.row_stride == 1 && sums_stay_short(a)) return RealReflectors<R>::reflect(pair, a);
  for (const int k : {!pair.in_order, pair.in_order})
    Steps<R>::reflect_left(pair.v.col(k).from(k + 1), pair.tau[k], a.from(k, 0));
}

}  // namespace kobalt::impl::inline KOBALT_ABI
