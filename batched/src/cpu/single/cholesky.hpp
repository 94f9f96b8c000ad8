// Cholesky's factorisation in blocks of columns, each of which first takes in all earlier ones.
// Golub and Van Loan, Matrix Computations, 4th edition, section 4.2.
// LAPACK's counterparts are potrf and pbtrf.
#pragma once

#include "kobalt/algorithm/cholesky.hpp"
#include "src/cpu/single/substitution.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// It works on U = L^T, whose rows are contiguous. A band of that `width` must have zeros in
/// `chunk` + `block_rows` further diagonals, since a product takes `chunk` columns at a time.
/// Returns the number of positive pivots, and leaves the rows from there on unfinished.
template <Scalar T>
int factor_in_blocks(Matrix<T> u, int width, int chunk) {
  const int n = u.rows;
  for (int k = 0, height = 0; k < n; k += height) {
    height = (n - k - 1) % block_rows + 1;
    const int end = k + height + smaller(width, n - k - height);
    for (int j = k; j < end && larger(j - width, 0) < k; j += chunk) {
      const int top = larger(j - width, 0);
      const int cols = smaller(chunk, end - j);
      Blas<T>::gemm(-1, {u.block(top, k, k - top, height).transposed().as_const(), true},
                    {u.block(top, j, k - top, cols).as_const()}, 1, u.block(k, j, height, cols));
    }
    const Matrix<T> l = u.block(k, k, height, height).transposed();
    impl::factor_columns(Thread{}, l);
    int good = 0;
    while (good < height && re(l(good, good)) > 0) ++good;
    substitute_in_registers(l.as_const(), {.lower = true, .conjugated = true},
                            u.block(k, k + height, good, end - k - height));
    if (good < height) return k + good;
  }
  return n;
}

template <Scalar T>
bool Steps<T>::factor_columns(Matrix<T> a) {
  const int good = factor_in_blocks(a.transposed(), a.rows, a.rows);
  const Matrix<T> failed = a.from(good, good);
  for_each_entry(Thread{}, failed.shape(), Entries::lower,
                 [&](int i, int j) { failed(i, j) = T(0); });
  return failed.empty();
}

template <Scalar T>
bool Steps<T>::factor_band_columns(Matrix<T> a, int width) {
  constexpr int chunk = larger(4 * Span<T>::size, block_rows);
  const int n = a.rows;
  width = smaller(width, n);
  const Scratch<T> padded({n, width + chunk + 2 * block_rows + 1}, true);
  const Matrix<T> u = unbanded(padded.transposed(), block_rows, n).transposed();
  const auto in_band = [&](Matrix<T> l, int j) {
    return l.block(j, j, smaller(width + 1, n - j), 1);
  };
  padded.clear();
  for (int j = 0; j < n; ++j) Blas<T>::copy(in_band(a, j).as_const(), in_band(u.transposed(), j));
  const int good = factor_in_blocks(u, width, chunk);
  for (int j = 0; j < n; ++j) {
    if (j == good) padded.clear();
    Blas<T>::copy(in_band(u.transposed(), j).as_const(), in_band(a, j));
  }
  return good == n;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
