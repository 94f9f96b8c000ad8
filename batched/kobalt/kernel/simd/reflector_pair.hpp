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

/// The products of a pair with N columns, and with each other.
template <RealNumber R, int N>
struct PairProducts {
  Run<R, N> first = zero_run<R, N>();
  Run<R, N> second = zero_run<R, N>();
  R overlap = R(0);

  KOBALT_INLINE PairProducts operator+(const PairProducts& other) const {
    return {first + other.first, second + other.second, overlap + other.overlap};
  }
};

template <bool MayBeLong, RealNumber R>
KOBALT_INLINE void reflect_by_pair(const ReflectorPair<R>& pair, Matrix<R> a) {
  const Matrix<const R> v = pair.v;
  in_runs<2>(0, a.cols, [&](int j, auto width) {
    using Row = Run<R, decltype(width)::value>;
    const auto load = [&](int i) { return Row::load(&a(i, j), a.col_stride); };
    using Products = PairProducts<R, decltype(width)::value>;
    Products w{load(0), load(1), v(1, 0)};
    w.first.add(w.overlap, w.second);
    add_terms<MayBeLong>(2, a.rows, w, Products{}, [&](int i, Products& total) KOBALT_BODY {
      const Row row = load(i);
      total.first.add(v(i, 0), row);
      total.second.add(v(i, 1), row);
      total.overlap = mul_add(v(i, 0), v(i, 1), total.overlap);
    });
    unrolled<decltype(width)::value>(
        [&](int t) { pair.weigh(w.first.at[t], w.second.at[t], w.overlap); });
    const auto update = [&](int i, const R& x, const R& y) {
      Row row = load(i);
      row.add(x, w.first);
      if (i > 0) row.add(y, w.second);
      row.store(&a(i, j), a.col_stride);
    };
    update(0, R(1), R(0));
    update(1, v(1, 0), R(1));
    for (int i = 2; i < a.rows; ++i) update(i, v(i, 0), v(i, 1));
  });
}

template <RealNumber R>
KOBALT_INLINE void reflect_twice(const Thread& /*worker*/, const ReflectorPair<R>& pair,
                                 Matrix<R> a) {
  by_length<Thread>(a.rows - 2, [=](auto may_be_long) KOBALT_BODY {
    reflect_by_pair<decltype(may_be_long)::value>(pair, a);
  });
}

}  // namespace kobalt::impl::inline KOBALT_ABI
