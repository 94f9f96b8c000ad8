// The BLAS of one CPU thread, in SIMD along whichever of a matrix's lines lie nearer together.
// They take any strides, and blas.cpp compiles them for the four scalar types.
#pragma once

#include "kobalt/worker/loops.hpp"
#include "src/cpu/single/scratch.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// A factor of a product.
template <Scalar T>
struct Factor {
  Matrix<const T> matrix;
  bool conjugated = false;

  Factor transposed() const { return {matrix.transposed(), conjugated}; }
};

template <Scalar T>
struct Blas {
  using R = Real<T>;

  static void copy(Matrix<const T> from, Matrix<T> to, Entries which = Entries::all);
  static void swap(Vector<T> x, Vector<T> y);
  /// Each -0 becomes +0, in a matrix with contiguous rows or columns.
  static void clear_signs_of_zeros(Matrix<T> a);
  /// The largest exponent field.
  static int largest_field(Matrix<const T> a, Entries which);
  /// y += alpha a x, for a contiguous x and y.
  static void gemv(R alpha, Factor<T> a, const T* x, T* y);
  /// a += x y^T, for a contiguous x and y, and an a that has contiguous rows or columns. Any
  /// `sizes` get the largest `pivot_size` in each column of the result.
  static void ger(const T* x, const T* y, Matrix<T> a, Vector<R> sizes = {});
  /// c = alpha a b + beta c. With beta = 0, c is not read.
  static void gemm(R alpha, Factor<T> a, Factor<T> b, R beta, Matrix<T> c);
  /// The same for at least one term. It copies b in any case, which
  /// repays in all but small products.
  static void gemm_in_strips(T alpha, Factor<T> a, Factor<T> b, T beta, Matrix<T> c);
  /// c = a b, where that is Hermitian but for rounding. It is exactly so.
  static void hermitian_product(Factor<T> a, Factor<T> b, Matrix<T> c);
};

/// f(a copy of c whose rows have no gaps), which then goes back.
template <Scalar T, std::invocable<Matrix<T>> F>
void on_copy_by_rows(Matrix<T> c, bool reads, const F& f) {
  const Scratch<T> own(c.shape(), true);
  if (reads) Blas<T>::copy(c.as_const(), own);
  f(own.matrix());
  Blas<T>::copy(own.as_const(), c);
}

/// c = alpha a b + beta c by the batch GEMM's tiles, for a b and a c with contiguous rows. With
/// `times_i`, those rows hold complex numbers, and alpha is imaginary. It is in gemm_host.cpp.
template <std::floating_point R>
void multiply_rows(R alpha, bool times_i, Matrix<const R> a, Matrix<const R> b, R beta,
                   Matrix<R> c);

}  // namespace kobalt::impl::inline KOBALT_ABI
