// Two neighbouring real reflectors in one pass over a matrix. A CPU core has more arithmetic than
// loads and stores, and this halves those.
#pragma once

#include "kobalt/kernel/simd/pack.hpp"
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

/// The products of a pair with N columns.
template <RealNumber R, int N>
struct PairProducts {
  Run<R, N> first = zero_run<R, N>();
  Run<R, N> second = zero_run<R, N>();

  KOBALT_INLINE PairProducts operator+(const PairProducts& other) const {
    return {first + other.first, second + other.second};
  }
};

template <bool MayBeLong, Packed R>
KOBALT_HOST_INLINE void reflect_by_pair(const ReflectorPair<R>& pair, Matrix<R> a) {
  const Matrix<const R> v = pair.v;
  R overlap = v(1, 0);
  add_terms<MayBeLong>(2, a.rows, overlap, R(0),
                       [&](int i, R& total) { total = mul_add(v(i, 0), v(i, 1), total); });
  in_runs<2>(0, a.cols, [&](int j, auto width) {
    constexpr int count = decltype(width)::value;
    using Row = Run<R, count>;
    const auto load = [&](int i) { return Row::load(&a(i, j), a.col_stride); };
    using Products = PairProducts<R, count>;
    Products w{load(0), load(1)};
    w.first.add(v(1, 0), w.second);
    add_terms<MayBeLong>(2, a.rows, w, Products{}, [&](int i, Products& total) {
      const Row row = Row::of([&](int t) { return held(a(i, j + t)); });
      total.first.add(held(v(i, 0)), row);
      total.second.add(held(v(i, 1)), row);
    });
    unrolled<count>([&](int t) { pair.weigh(w.first.at[t], w.second.at[t], overlap); });
    const auto update = [&](int i, const R& x, const R& y) {
      Row row = load(i);
      row.add(x, w.first);
      if (i > 0) row.add(y, w.second);
      row.store(&a(i, j), a.col_stride);
    };
    update(0, R(1), R(0));
    update(1, v(1, 0), R(1));
    for (int i = 2; i < a.rows; ++i) update(i, held(v(i, 0)), held(v(i, 1)));
  });
}

/// Out of line: its sums fill the registers, and inside a whole routine GCC spills them.
template <Packed R>
KOBALT_HOST_KERNEL void reflect_twice(const PackWorker& /*worker*/, const ReflectorPair<R>& pair,
                                      Matrix<R> a) {
  by_length<Thread>(a.rows - 2, [&pair, a](auto may_be_long) {
    reflect_by_pair<decltype(may_be_long)::value>(pair, a);
  });
}

}  // namespace kobalt::impl::inline KOBALT_ABI
