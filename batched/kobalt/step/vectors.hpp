// Singular vectors and eigenvectors, before and after the iteration.
// LAPACK's bdsqr and steqr sort them likewise.
#pragma once

#include "kobalt/step/scaling.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Whether a team does better to use the square q's memory transposed for part of its work.
/// Reflectors go a column a lane and rotations a row a lane; neighbouring lanes should have
/// neighbouring entries, or they meet in one bank of shared memory.
template <Worker W, Number T>
KOBALT_INLINE bool worth_transposing(Matrix<T> q) {
  return !TakesStrips<W> && q.rows == q.cols && q.rows >= 8 &&
         smaller(q.row_stride, q.col_stride) == 1 && larger(q.row_stride, q.col_stride) % 2 == 0;
}

/// Moves the square q to the transposed places in its own memory, and returns it as it then is.
template <Worker W, Number T>
KOBALT_INLINE Matrix<T> transpose_in_place(const W& worker, Matrix<T> q) {
  worker.for_each(q.rows, [&](int i) {
    for (int j = 0; j < i; ++j) Kokkos::kokkos_swap(q(i, j), q(j, i));
  });
  worker.sync();
  return q.transposed();
}

/// Fills q's memory by `form(q)`, and returns q as it then lies, ready for the rotations.
template <Worker W, Number T, class Form>
KOBALT_INLINE Matrix<T> form_for_rotations(const W& worker, Matrix<T> q, const Form& form) {
  if (q.empty()) return q;
  const bool transposed = worth_transposing<W>(q);
  if (transposed && q.col_stride != 1) q = q.transposed();
  form(q);
  return transposed ? transpose_in_place(worker, q) : q;
}

/// Moves what `form_for_rotations` returned back to the places of `q`.
template <Worker W, Number T>
KOBALT_INLINE void restore_layout(const W& worker, Matrix<T> held, Matrix<T> q) {
  if (held.row_stride != q.row_stride) transpose_in_place(worker, held);
}

/// The columns of u and v follow their values.
template <Worker W, Number T>
KOBALT_INLINE void sort_descending(const W& worker, Vector<Real<T>> s, Matrix<T> u, Matrix<T> v) {
  using I = Index<T>;
  for (int i = 0; i + 1 < s.size; ++i) {
    const I place = place_of_largest(s, i);
    if (!any_at_work(worker, !(place == I(i)))) continue;
    worker.sync();
    for_each_place(place, i, s.size, [&](const Mask<T>& here, int j) {
      swap_columns_if(worker, here, u, i, j);
      swap_columns_if(worker, here, v, i, j);
      swap_columns_if(worker, here, as_column(s).transposed(), i, j);
    });
    worker.sync();
  }
}

template <Worker W, Number T>
KOBALT_INLINE void sort_ascending(const W& worker, Vector<Real<T>> w, Matrix<T> v) {
  const auto negate = [&]() KOBALT_BODY {
    worker.for_each(w.size, [&](int i) { w[i] = -w[i]; });
    worker.sync();
  };
  negate();
  sort_descending(worker, w, v, Matrix<T>{});
  worker.sync();
  negate();
}

/// Scales sorted values back, or turns every output into NaN if the input or a value is not finite.
template <Worker W, Number T>
KOBALT_INLINE Mask<T> restore_scale(const W& worker, const Scaling<T>& scaling, Vector<Real<T>> s,
                                    Matrix<T> u, Matrix<T> v) {
  const Mask<T> finite =
      scaling.can_restore(larger(exponent_field(s[0]), exponent_field(s[s.size - 1])));
  worker.sync();
  const Real<T> up = select(finite, scaling.up(), Real<T>(0));
  worker.for_each(s.size, [&](int i) {
    s[i] = s[i] * up;
    set_nan_if(!finite, s[i]);
  });
  if (!all(finite)) {
    fill_nan_if(worker, !finite, u);
    fill_nan_if(worker, !finite, v);
  }
  return finite;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
