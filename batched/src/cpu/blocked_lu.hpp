// LU and substitution for one large real matrix, in blocks of columns, so that nearly all of their
// work is products. Golub and Van Loan, Matrix Computations, 4th edition, sections 3.1.4 and 3.6.1.
#pragma once

#include "kobalt/algorithm/lu.hpp"
#include "kobalt/algorithm/triangular.hpp"
#include "src/cpu/row_product.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Blocks of this many columns are taken in narrower ones, and those by the plain algorithm.
inline constexpr int wide_block = 96;
inline constexpr int narrow_block = 12;

/// c -= a b.
template <std::floating_point R>
void subtract_product(Matrix<const R> a, Matrix<R> b, Matrix<R> c) {
  multiply(ColumnWorker{}, R(-1), writable(a), b, R(1), c);
}

/// As `substitute`, for a triangle that is not transposed.
template <std::floating_point R>
__attribute__((noinline)) void substitute_in_blocks(Matrix<const R> a, TriangleOf form,
                                                    Matrix<R> b) {
  if (a.rows <= narrow_block) return substitute(Thread{}, a, form, b);
  const int width = a.rows > wide_block ? wide_block : narrow_block;
  for (int done = 0; done < a.rows; done += width) {
    const int size = smaller(width, a.rows - done);
    const int rest = a.rows - done - size;
    const int k = form.lower ? done : rest;
    const int top = form.lower ? k + size : 0;
    const Matrix<R> known = b.block(k, 0, size, b.cols);
    substitute_in_blocks(a.block(k, k, size, size), form, known);
    subtract_product(a.block(top, k, rest, size), known, b.block(top, 0, rest, b.cols));
  }
}

template <std::floating_point R>
void substitute(const ColumnWorker& /*worker*/, Matrix<const R> a, TriangleOf form, Matrix<R> b) {
  if (form.transposed) a = a.transposed();
  form.transposed = false;
  a.row_stride == 1 && b.row_stride == 1 ? substitute_in_blocks(a, form, b)
                                         : substitute(Thread{}, a, form, b);
}

/// Row k of a changes places with row `places[k]`, for each k in turn.
template <std::floating_point R>
void exchange_all(Matrix<R> a, Vector<int> places) {
  for (int j = 0; j < a.cols; ++j) {
    for (int k = 0; k < places.size; ++k) std::swap(a(k, j), a(places[k], j));
  }
}

template <std::floating_point R>
__attribute__((noinline)) Elimination<R> eliminate(const ColumnWorker& worker, Matrix<R> a,
                                                   Matrix<R> b, Vector<int> pivots,
                                                   Float<R> favour = 0, bool on_diagonal = false) {
  const int steps = smaller(a.rows, a.cols);
  if (steps <= narrow_block)
    return eliminate<ColumnWorker, R, int>(worker, a, b, pivots, favour, on_diagonal);
  const int width = steps > wide_block ? wide_block : narrow_block;
  Elimination<R> result;
  for (int k = 0; k < steps; k += width) {
    const int size = smaller(width, steps - k);
    int workspace[wide_block];
    const Vector<int> places{&workspace[0], size};
    const Matrix<R> panel = a.block(k, k, a.rows - k, size);
    const Elimination<R> own = eliminate(worker, panel, Matrix<R>{}, places, favour, on_diagonal);
    result = {result.regular && own.regular, result.odd != own.odd};
    for (int t = 0; t < size && pivots.size > 0; ++t) pivots[k + t] = k + places[t];
    exchange_all(a.block(k, 0, panel.rows, k), places);
    for (const Matrix<R> rest : {a.from(k, k + size), b.empty() ? b : b.from(k, 0)}) {
      if (rest.empty()) continue;
      const Matrix<R> top = rest.block(0, 0, size, rest.cols);
      exchange_all(rest, places);
      substitute_in_blocks(panel.block(0, 0, size, size).as_const(), {true, true}, top);
      subtract_product(panel.from(size, 0).as_const(), top, rest.from(size, 0));
    }
  }
  return result;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
