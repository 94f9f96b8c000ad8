// Substitution in blocks of rows. Golub and Van Loan, Matrix Computations, 4th edition, section
// 3.1.4. The BLAS's counterparts are trsm and trsv.
#pragma once

#include "src/cpu/single/scratch.hpp"
#include "src/cpu/single/steps.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The rows of a block, which stay in registers.
inline constexpr int block_rows = 8;

/// b = l^-1 b, for a lower triangle of one block, and a b with contiguous rows.
template <Scalar T>
KOBALT_HOST_KERNEL void substitute_in_registers(Matrix<const T> l, TriangleOf form, Matrix<T> b) {
  using S = Span<T>;
  T negated[block_rows][block_rows] = {};
  T inverses[block_rows] = {};
  Real<T> scales[block_rows] = {};
  in_order<block_rows>(b.rows, [&](int r) KOBALT_BODY {
    in_order<block_rows>(
        r, [&](int t) KOBALT_BODY { negated[r][t] = -conjugate_if(form.conjugated, l(r, t)); });
    if (form.unit) return;
    const Reciprocal<T> over(conjugate_if(form.conjugated, l(r, r)));
    inverses[r] = over.inverse;
    scales[r] = over.scale;
  });
  for_each_span<T>(b.cols, [&](auto span) KOBALT_BODY {
    typename S::V x[block_rows] = {};
    in_order<block_rows>(b.rows, [&](int r) KOBALT_BODY {
      x[r] = span.load(b.row(r).data);
      in_order<block_rows>(r, [&](int t) KOBALT_BODY {
        x[r] = S::mul_add(negated[r][t], x[t], S::times_i(x[t]), x[r]);
      });
      if (!form.unit) x[r] = S::product(inverses[r], scales[r] * x[r]);
    });
    in_order<block_rows>(b.rows, [&](int r) KOBALT_BODY { span.store(b.row(r).data, x[r]); });
  });
}

/// For a b with contiguous rows, and a triangle that is not transposed. Each block first takes in
/// all that is known, by one product.
template <Scalar T>
void substitute_rows(Matrix<const T> a, TriangleOf form, Matrix<T> b) {
  make_lower(form, a, b);
  for (int top = 0, height = 0; top < b.rows; top += height) {
    height = (b.rows - top - 1) % block_rows + 1;
    const Matrix<T> block = b.block(top, 0, height, b.cols);
    if (top > 0)
      Blas<T>::gemm(-1, {a.block(top, 0, height, top), form.conjugated},
                    {b.block(0, 0, top, b.cols).as_const()}, 1, block);
    substitute_in_registers(a.from(top, top), form, block);
  }
}

/// The hardware would not foresee so many short rows.
template <Scalar T>
KOBALT_HOST_INLINE void prefetch(Matrix<const T> rows) {
  for (int i = 0; i < rows.rows; ++i) {
    for (int j = 0; j < smaller<int>(rows.cols, 512 / sizeof(T)); j += 64 / sizeof(T))
      __builtin_prefetch(&rows(i, j));
  }
}

/// For one contiguous x. The triangle is read along its memory: a block's rows before it is solved,
/// or its columns afterwards.
template <Scalar T>
KOBALT_HOST_KERNEL void substitute_vector(Matrix<const T> a, TriangleOf form, T* x) {
  const int n = a.rows;
  const bool by_rows = lies_by_rows(a);
  for (int done = 0; done < n; done += block_rows) {
    const int size = smaller(block_rows, n - done);
    const int rest = n - done - size;
    const int k = form.lower ? done : rest;
    const int known = form.lower ? 0 : k + size;
    const int later = form.lower ? k + size : 0;
    const int ahead = form.lower ? k + size : k - smaller(rest, block_rows);
    if (by_rows && rest > 0)
      prefetch(a.block(ahead, form.lower ? 0 : ahead, smaller(rest, block_rows),
                       done + size + smaller(rest, block_rows)));
    if (by_rows)
      Blas<T>::gemv(-1, {a.block(k, known, size, done), form.conjugated}, x + known, x + k);
    substitute_column<4, Reciprocal>(a.from(k, k), form, Vector<T>{x + k, size});
    if (!by_rows)
      Blas<T>::gemv(-1, {a.block(later, k, rest, size), form.conjugated}, x + k, x + later);
  }
}

template <Scalar T>
void Steps<T>::substitute(Matrix<const T> a, TriangleOf form, Matrix<T> b) {
  constexpr int size = Span<T>::size;
  if (b.empty()) return;
  if (form.transposed) a = a.transposed();
  const int n = b.rows;
  // These are the cycles a row, about, where b fills only part of a span.
  if (b.cols == 1 || (b.cols < size && b.cols * (16 + n / 2 / size) < 24 + parts<T> * n / 4)) {
    const Scratch<T> own(b.shape(), false);
    Blas<T>::copy(b.as_const(), own);
    for (int j = 0; j < b.cols; ++j) substitute_vector(a, form, own.col(j).data);
    return Blas<T>::copy(own.as_const(), b);
  }
  // A strip of b stays in the second cache, unless its rows collide there.
  constexpr int widest = 1024 / sizeof(T);
  const bool suits = b.col_stride == 1 && (n <= 16 || b.row_stride * sizeof(T) % 128 == 64);
  for (int first = 0, width = 0; first < b.cols; first += width) {
    width = b.cols - first < widest + widest / 2 ? b.cols - first : widest;
    const Matrix<T> strip = b.block(0, first, n, width);
    if (suits && width >= size) {
      substitute_rows(a, form, strip);
      continue;
    }
    const Scratch<T> own({n, in_whole_spans<T>(width)}, true);
    for (int i = 0; i < n; ++i)
      WholeSpan<T>{own.cols - size}.store(own.row(i).data, typename Span<T>::V{});
    Blas<T>::copy(strip.as_const(), own.block(0, 0, n, width));
    substitute_rows(a, form, own.matrix());
    Blas<T>::copy(own.as_const(), strip);
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
