// Substitution in blocks of rows. Golub and Van Loan, Matrix Computations, 4th edition, section
// 3.1.4. The BLAS's counterparts are trsm and trsv.
#pragma once

#include "src/cpu/single/steps.hpp"
#include "src/cpu/single/strip.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The rows that a band's panel, or a step with one right-hand side, takes at once.
inline constexpr int block_rows = 8;

/// `Strip::solve` for a b of any width and strides, and an l with a `unit` diagonal or its own.
template <Scalar T>
void substitute_in_strips(Matrix<const T> l, TriangleOf form, Matrix<T> b) {
  if (b.empty()) return;
  const Scratch<T> inverses(form.unit ? 0 : l.cols);
  const Scratch<Real<T>> scales(inverses.cols);
  for (int i = 0; i < inverses.cols; ++i) {
    const Reciprocal<T> over(conjugate_if(form.conjugated, l(i, i)));
    inverses[i] = over.inverse;
    scales[i] = over.scale;
  }
  const auto divide = [unit = form.unit, inverse = inverses.data, scale = scales.data](
                          int i, auto& row) KOBALT_BODY {
    if (unit) return;
    unrolled<sizeof row / sizeof row[0]>(
        [&](int s) KOBALT_BODY { row[s] = Span<T>::product(inverse[i], scale[i] * row[s]); });
  };
  const bool has_rows = b.col_stride == 1 || b.cols == 1;
  const Scratch<T> own({has_rows ? 0 : b.rows, widest_strip<T>}, true);
  // A copy is made in the order of memory, even if the substitution runs backwards.
  const auto forwards = [&](Matrix<T> x) { return b.row_stride < 0 ? reversed(x, false) : x; };
  in_strips<T>(l.cols, b.cols, [&](int first, int width, const auto& strip) {
    const Matrix<T> given = b.block(0, first, b.rows, width);
    if (has_rows) return strip.solve({l, form.conjugated}, given, divide);
    const Matrix<T> copy = own.block(0, 0, b.rows, width);
    Blas<T>::copy(forwards(given).as_const(), copy);
    strip.solve({l, form.conjugated}, forwards(copy), divide);
    Blas<T>::copy(copy.as_const(), forwards(given));
  });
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
void Steps<T>::substitute_as_packs(Matrix<const T> a, TriangleOf form, Matrix<T> b) {
  if (b.empty()) return;
  if (form.transposed) a = a.transposed();
  make_lower(form, a, b);
  substitute_in_strips(a, form, b);
}

template <Scalar T>
void Steps<T>::substitute(Matrix<const T> a, TriangleOf form, Matrix<T> b) {
  constexpr int size = Span<T>::size;
  const int n = b.rows;
  // These are the cycles a row, about, where b fills only part of a span.
  if (b.empty() || b.cols >= size || b.cols * (16 + n / 2 / size) >= 8 + parts<T> * n / 4)
    return substitute_as_packs(a, form, b);
  if (form.transposed) a = a.transposed();
  const Scratch<T> own(b.shape(), false);
  Blas<T>::copy(b.as_const(), own);
  for (int j = 0; j < b.cols; ++j) substitute_vector(a, form, own.col(j).data);
  Blas<T>::copy(own.as_const(), b);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
