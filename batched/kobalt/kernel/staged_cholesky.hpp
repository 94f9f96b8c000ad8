// Cholesky's factorisation by outer products, in the registers of a group of lanes that hold whole
// rows. It suits a matrix that is staged in shared memory, where loading a row a lane costs
// nothing.
#pragma once

#include "kobalt/algorithm/cholesky.hpp"
#include "kobalt/kernel/row_worker.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// f(j) for k < j < N, as far as the next multiple of four beyond `cols`.
template <int N, class F>
KOBALT_LANE void each_later(int k, int cols, const F& f) {
  unrolled<N / 4>([&](int chunk) {
    if (4 * chunk + 3 <= k || 4 * chunk >= cols) return;
    unrolled<4>([&](int t) {
      if (4 * chunk + t > k) f(4 * chunk + t);
    });
  });
}

template <Lanes G, int Most, Scalar T>
KOBALT_LANE bool factor_columns(const RowWorker<G, Most>& worker, Matrix<T> a) {
  const G& group = worker.group;
  constexpr int held = Most / G::width;
  constexpr int width = G::width;
  constexpr int n = held * width;
  const auto is_own = [&](int r, int j) {
    const int i = r * width + group.lane();
    return j / width <= r && j <= i && i < a.rows;
  };
  T rows[held][n];
  unrolled<held>([&](int r) {
    unrolled<n>([&](int j) { rows[r][j] = is_own(r, j) ? a(r * width + group.lane(), j) : T(0); });
  });
  bool definite = true;
  in_order<n>(a.rows, [&](int k) {
    const auto pivot = cholesky_pivot(group.from(k % width, re(rows[k / width][k])), definite);
    T column[held];
    unrolled<held>([&](int r) {
      const int i = r * width + group.lane();
      column[r] = r == k / width && i == k ? T(pivot.root) : pivot.inverse * rows[r][k];
      if (is_own(r, k)) a(i, k) = column[r];
    });
    each_later<n>(k, a.rows, [&](int j) {
      const T factor = -conjugate(group.from(j % width, column[j / width]));
      unrolled<held>([&](int r) {
        if (j / width <= r) rows[r][j] = mul_add(factor, column[r], rows[r][j]);
      });
    });
  });
  group.sync();
  return definite;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
