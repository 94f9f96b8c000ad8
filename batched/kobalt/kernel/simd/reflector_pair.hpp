// Two neighbouring real reflectors in one pass over a matrix. A CPU core has more arithmetic than
// loads and stores, and this halves those.
#pragma once

#include "kobalt/step/reflector.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <RealNumber R>
struct ReflectorPair {
  Matrix<const R> v;  ///< two columns, with the tails below the diagonal
  R tau[2];
  bool in_order;  ///< the first of them is the first to be applied

  /// Turns the reflectors' products with a column into the multiples of them to add to it.
  /// `overlap` is their product with each other.
  KOBALT_INLINE void weigh(R& first, R& second, const R& overlap) const {
    if (in_order) {
      first = -tau[0] * first;
      second = -tau[1] * mul_add(overlap, first, second);
    } else {
      second = -tau[1] * second;
      first = -tau[0] * mul_add(overlap, second, first);
    }
  }
};

template <RealNumber R>
KOBALT_INLINE void reflect_twice(const Thread& /*worker*/, const ReflectorPair<R>& pair,
                                 Matrix<R> a) {
  const Matrix<const R> v = pair.v;
  in_runs<2>(0, a.cols, [&](int j, auto width) {
    using Row = Run<R, decltype(width)::value>;
    const auto load = [&](int i) { return Row::load(&a(i, j), a.col_stride); };
    Row first = load(0);
    Row second = load(1);
    R overlap = v(1, 0);
    first.add(overlap, second);
    for (int i = 2; i < a.rows; ++i) {
      const Row row = load(i);
      first.add(v(i, 0), row);
      second.add(v(i, 1), row);
      overlap = mul_add(v(i, 0), v(i, 1), overlap);
    }
    unrolled<decltype(width)::value>(
        [&](int t) { pair.weigh(first.at[t], second.at[t], overlap); });
    const auto update = [&](int i, const R& x, const R& y) {
      Row row = load(i);
      row.add(x, first);
      if (i > 0) row.add(y, second);
      row.store(&a(i, j), a.col_stride);
    };
    update(0, R(1), R(0));
    update(1, v(1, 0), R(1));
    for (int i = 2; i < a.rows; ++i) update(i, v(i, 0), v(i, 1));
  });
}

}  // namespace kobalt::impl::inline KOBALT_ABI
