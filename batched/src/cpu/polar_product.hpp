// The two products that end a large real polar decomposition, by the batch GEMM's tiles.
#pragma once

#include "kobalt/algorithm/from_svd.hpp"
#include "src/cpu/row_product.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// A thread of the library, on operands where they lie.
struct LibraryThread : Thread {};

/// c = a diag(s) b, or a b for an empty s. With `Entries::lower`, some of the rest is left out. The
/// tiles work on copies of blocks, so no stride changes how the result is rounded.
template <std::floating_point R>
KOBALT_HOST_KERNEL void multiply_in_blocks(Matrix<R> a, Vector<R> s, Matrix<R> b, Matrix<R> c,
                                           Entries which) {
  constexpr int side = 96;
  alignas(native::bytes) R right[side][side];
  alignas(native::bytes) R sums[side][side];
  for (int j = 0; j < c.cols; j += side) {
    const int width = smaller(side, c.cols - j);
    for (int i = which == Entries::lower ? j : 0; i < c.rows; i += side) {
      const Matrix<R> own = slice(sums).block(0, 0, smaller(side, c.rows - i), width);
      for (int k = 0; k < a.cols; k += side) {
        const Matrix<R> terms = slice(right).block(0, 0, smaller(side, a.cols - k), width);
        for_each_entry(Thread{}, terms.shape(), [&](int t, int u) {
          right[t][u] = (s.size > 0 ? s[k + t] : R(1)) * b(k + t, j + u);
        });
        multiply_rows(R(1), a.block(i, k, own.rows, terms.rows), terms, R(k > 0), own);
      }
      copy_matrix(Thread{}, own.as_const(), c.block(i, j, own.rows, width));
    }
  }
}

/// Fewer terms than this do not repay those copies.
inline constexpr int fewest_blocked_terms = 16;

template <std::floating_point R>
void multiply(const LibraryThread& /*worker*/, const R& alpha, Matrix<R> a, Matrix<R> b,
              const R& beta, Matrix<R> c) {
  if (a.cols < fewest_blocked_terms || alpha != 1 || beta != 0)
    return multiply(Thread{}, alpha, a, b, beta, c);
  multiply_in_blocks(a, {}, b, c, Entries::all);
}

template <std::floating_point R>
void weighted_square(const LibraryThread& /*worker*/, Matrix<R> v, Vector<R> s, Matrix<R> p) {
  if (s.size < fewest_blocked_terms) return weighted_square(Thread{}, v, s, p);
  multiply_in_blocks(v.transposed(), s, v, p, Entries::lower);
  for_each_entry(Thread{}, p.shape(), Entries::lower, [&](int i, int j) { p(j, i) = p(i, j); });
}

}  // namespace kobalt::impl::inline KOBALT_ABI
