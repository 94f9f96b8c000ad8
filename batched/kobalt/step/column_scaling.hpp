// Columns at about unit length, for `RankOptions::scale_columns`.
// LAPACK's nearest counterpart is the column scaling of geequb.
#pragma once

#include "kobalt/step/shift.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The power of two whose square brings x to a length from 1/2 to 2. That square may be out of
/// range.
template <Number T>
KOBALT_INLINE Real<T> unit_length_root(Vector<const T> x) {
  using R = Real<T>;
  const Scaling<T> scaling(largest_exponent(Thread{}, as_column(x)));
  R norm2(0);
  for (int i = 0; i < x.size; ++i) norm2 = add_abs2(scaling.apply(x[i]), norm2);
  const R length = square_root(select(norm2 > R(0), norm2, R(1)));
  const R root = square_root(R(2) * scaling.down()) / square_root(length);
  return power_of_two(exponent_field(root), std::type_identity<R>{});
}

/// The exponent of its square.
template <RealNumber R>
KOBALT_INLINE Index<R> exponent_of_square(const R& root) {
  const Index<R> half = exponent_field(root) - Index<R>(Format<Float<R>>::bias);
  return half + half;
}

/// Writes `from` with such columns to `to`, which may be the same matrix. `note(j, root)` runs once
/// for each.
template <Worker W, Number T, class Note>
KOBALT_INLINE void copy_unit_columns(const W& worker, Matrix<const T> from, Matrix<T> to,
                                     const Note& note) {
  worker.for_each(from.cols, [&](int j) {
    const Real<T> root = unit_length_root(from.col(j));
    for (int i = 0; i < from.rows; ++i) to(i, j) = root * (root * from(i, j));
    note(j, root);
  });
  worker.sync();
}

}  // namespace kobalt::impl::inline KOBALT_ABI
