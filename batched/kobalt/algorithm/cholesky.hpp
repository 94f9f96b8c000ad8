// The Cholesky factorisation, a column at a time. It never touches the upper triangle.
#pragma once

#include "kobalt/algorithm/iteration.hpp"
#include "kobalt/core/run.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// One step's diagonal entry, and the factor for the column below it. Both are 0 from the first
/// pivot on that is not positive.
template <RealNumber R>
KOBALT_INLINE Roots<R> cholesky_pivot(const R& pivot, Mask<R>& definite) {
  definite = definite && pivot > R(0);
  const R lift =
      select(pivot < R(safe_square<R>), R(1 / epsilon<R>), R(1));  // above the subnormals
  const Roots<R> lifted = roots(select(definite, lift * (lift * pivot), R(1)));
  const R drop = select(lift > R(1), R(epsilon<R>), R(1));
  return {select(definite, drop * lifted.root, R(0)),
          select(definite, lift * lifted.inverse, R(0))};
}

template <int Bound = 0, Worker W, Number T>
KOBALT_INLINE Mask<T> cholesky_columns(const W& worker, Matrix<T> a) {
  Mask<T> definite(true);
  in_order<Bound>(a.rows, [&](int j) {
    const Roots<Real<T>> pivot =
        cholesky_pivot(re(a(j, j)) - squared_norm(worker.inner(), a.row(j).first(j)), definite);
    worker.sync();
    const Matrix<T> below = a.from(j + 1, 0);
    for_each_strip<(Bound > 0 ? 1 : 4)>(worker, below.rows, [&](int i, auto height) {
      using Column = Run<T, decltype(height)::value>;
      Column sum = Column::load(&below(i, j), a.row_stride);
      for (int k = 0; k < j; ++k)
        sum.add(-conjugate(a(j, k)), Column::load(&below(i, k), a.row_stride));
      Column::of([&](int t) { return pivot.inverse * sum[t]; }).store(&below(i, j), a.row_stride);
    });
    worker.once([&] { a(j, j) = T(pivot.root); });
    worker.sync();
  });
  return definite;
}

template <int Bound = 0, Worker W, Number T>
KOBALT_INLINE Outcome<T> cholesky_factor(const W& worker, Matrix<T> a) {
  const Mask<T> finite = is_finite(worker, a, Entries::lower);
  worker.sync();
  if constexpr (requires { worker.cholesky(a); }) {
    return direct_outcome<T>(finite, worker.cholesky(a), Status::not_positive_definite);
  } else {
    return direct_outcome<T>(finite, cholesky_columns<Bound>(worker, a),
                             Status::not_positive_definite);
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
