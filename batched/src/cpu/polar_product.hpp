// The products that end a large polar decomposition or pseudo-inverse, by the batch GEMM's tiles.
#pragma once

#include "kobalt/algorithm/from_svd.hpp"
#include "src/cpu/single/blas.hpp"
#include "src/cpu/single/scratch.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// A thread of the library, on operands where they lie.
struct LibraryThread : Thread {};

/// Whether a product with so many terms repays the planning of its tiles, and their copies.
template <Scalar T>
bool repays_tiles(Matrix<T> c, int terms) {
  return std::int64_t{c.rows} * c.cols * terms * parts<T> >= 2048;
}

template <Scalar T>
void multiply(const LibraryThread& /*worker*/, const T& alpha, Matrix<T> a, Matrix<T> b,
              const T& beta, Matrix<T> c) {
  if (!repays_tiles(c, a.cols) || im(alpha) != 0 || im(beta) != 0)
    return multiply(Thread{}, alpha, a, b, beta, c);
  Blas<T>::gemm(re(alpha), {a.as_const()}, {b.as_const()}, re(beta), c);
}

template <Scalar T>
void multiply_conjugates(const LibraryThread& /*worker*/, Matrix<T> a, Matrix<T> b, Matrix<T> c) {
  if (!repays_tiles(c, a.cols)) return multiply_conjugates(Thread{}, a, b, c);
  Blas<T>::gemm(1, {a.as_const(), true}, {b.as_const(), true}, 0, c);
}

template <Scalar T>
void identity_minus(const LibraryThread& /*worker*/, Matrix<T> a, Matrix<const T> b, Matrix<T> c) {
  if (!repays_tiles(c, a.cols)) return identity_minus(Thread{}, a, b, c);
  set_identity(Thread{}, c);
  Blas<T>::gemm(-1, {a.as_const()}, {b}, 1, c);
}

template <Scalar T>
void weighted_square(const LibraryThread& /*worker*/, Matrix<T> v, Vector<Real<T>> s, Matrix<T> p) {
  if (!repays_tiles(p, s.size)) return weighted_square(Thread{}, v, s, p);
  const Scratch<T> weighted(v.shape(), true);
  for_each_entry(Thread{}, v.shape(),
                 [&](int t, int j) KOBALT_BODY { weighted(t, j) = s[t] * v(t, j); });
  Blas<T>::hermitian_product({v.transposed().as_const(), true}, {weighted.as_const()}, p);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
