// Singular vectors and eigenvectors, before and after the iteration.
#pragma once

#include "kobalt/algorithm/householder_qr.hpp"
#include "kobalt/algorithm/scaling.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Whether a team does better to use the square q's memory transposed for part of its work.
/// Reflectors go a column a lane and rotations a row a lane; neighbouring lanes should have
/// neighbouring entries, or they meet in one bank of shared memory.
template <Worker W, Number T>
KOBALT_INLINE bool worth_turning(Matrix<T> q) {
  return !Coarse<W> && q.rows == q.cols && q.rows >= 8 &&
         smaller(q.row_stride, q.col_stride) == 1 && larger(q.row_stride, q.col_stride) % 2 == 0;
}

/// Moves the square q to the transposed places in its own memory, and returns it as it then is.
template <Worker W, Number T>
KOBALT_INLINE Matrix<T> turn(const W& worker, Matrix<T> q) {
  worker.for_each(q.rows, [&](int i) {
    for (int j = 0; j < i; ++j) Kokkos::kokkos_swap(q(i, j), q(j, i));
  });
  worker.sync();
  return q.transposed();
}

/// The product of reflectors that have tau on their diagonal, in q's memory and ready for the
/// rotations. They leave q's first `border` rows and columns alone.
template <Worker W, Number T>
KOBALT_INLINE Matrix<T> expand_vectors(const W& worker, Matrix<const T> reflectors, int border,
                                       Matrix<T> q) {
  if (q.empty()) return q;
  const bool turned = worth_turning<W>(q);
  if (turned && q.col_stride != 1) q = q.transposed();
  set_identity(worker, q);
  multiply_by_q(worker, reflectors, reflectors.diagonal(), q.from(border, border),
                QProduct::formed);
  return turned ? turn(worker, q) : q;
}

/// The columns of u and v follow their values.
template <Worker W, Number T>
KOBALT_INLINE void sort_descending(const W& worker, Vector<Real<T>> s, Matrix<T> u, Matrix<T> v) {
  using I = Index<T>;
  for (int i = 0; i + 1 < s.size; ++i) {
    const I place = place_of_largest(s, i);
    if (all(place == I(i))) continue;
    worker.sync();
    for_each_place(place, i, s.size, [&](const Mask<T>& here, int j) {
      swap_columns_if(worker, here, u, i, j);
      swap_columns_if(worker, here, v, i, j);
      swap_columns_if(worker, here, as_column(s).transposed(), i, j);
    });
    worker.sync();
  }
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
