// LU and Cholesky with a row in each lane's registers. No extent may be above the group's width.
#pragma once

#include "kobalt/algorithm/cholesky.hpp"
#include "kobalt/algorithm/lu.hpp"
#include "kobalt/gpu/lane_reduce.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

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

/// `eliminate`, for a b of at most one column. Rows stay in their lanes, and note their places.
template <Lanes G, Scalar T>
KOBALT_LANE Elimination<T> eliminate_in_lanes(const G& group, Matrix<T> a, Matrix<T> b,
                                              Vector<int> pivots) {
  constexpr int n = G::width;
  using Bits = std::conditional_t<sizeof(Real<T>) == 8, long long, int>;
  constexpr Bits all_but_sign = ~std::make_unsigned_t<Bits>{0} >> 1;
  const int lane = group.lane();
  const bool has_row = lane < a.rows;
  T row[n];
  unrolled<n>([&](int j) { row[j] = has_row && j < a.cols ? a(lane, j) : T(0); });
  T right = has_row && !b.empty() ? b(lane, 0) : T(0);
  int place = has_row ? lane : -1;
  int own_pivot = 0;
  Elimination<T> result;
  in_order<n>(smaller(a.rows, a.cols), [&](int k) {
    // As integers, sizes keep their order, and a NaN is one more of them.
    const Bits size = place < k ? -1 : bits_as<Bits>(pivot_size(row[k])) & all_but_sign;
    const Bits top = largest_across<1, n>(group, size);
    const auto equals = static_cast<unsigned>(group.where(size == top));
    int source = __ffs(static_cast<int>(equals)) - 1;
    if (group.any_in_warp((equals & (equals - 1)) != 0))  // Of equals, the first in place wins.
      source = largest_across<1, n>(group, size == top ? (n - place) * n + lane : 0) % n;
    const int from = group.from(source, place);
    place = lane == source ? k : (place == k ? from : place);
    own_pivot = lane == k ? from : own_pivot;
    result.odd = result.odd != (from != k);
    result.regular = result.regular && top != 0;

    const bool below = place > k;
    const T pivot = group.from(source, row[k]);
    // A GPU's division takes a slow path for a zero.
    const T factor = Divisor<T>(top != 0 ? pivot : T(1))(below ? row[k] : T(1));
    const auto subtract = [&](T& x) {
      const T above = group.from(source, x);
      if (below) x = mul_add(-factor, above, x);
    };
    if (below) row[k] = factor;
    each_later<n>(k, a.cols, [&](int j) { subtract(row[j]); });
    if (!b.empty()) subtract(right);
  });
  group.sync();
  unrolled<n>([&](int j) {
    if (has_row && j < a.cols) a(place, j) = row[j];
  });
  if (has_row && !b.empty()) b(place, 0) = right;
  if (lane < pivots.size) pivots[lane] = own_pivot;
  group.sync();
  return result;
}

/// Returns whether the matrix is positive definite.
template <Lanes G, Scalar T>
KOBALT_LANE bool cholesky_in_lanes(const G& group, Matrix<T> a) {
  constexpr int n = G::width;
  const int length = group.lane() < a.rows ? group.lane() + 1 : 0;
  T row[n];
  unrolled<n>([&](int j) { row[j] = j < length ? a(group.lane(), j) : T(0); });
  bool definite = true;
  in_order<n>(a.rows, [&](int k) {
    const Roots<Real<T>> pivot = cholesky_pivot(group.from(k, re(row[k])), definite);
    const T own = group.lane() == k ? T(pivot.root) : pivot.inverse * row[k];
    if (k < length) a(group.lane(), k) = own;
    each_later<n>(k, a.rows,
                  [&](int j) { row[j] = mul_add(-conjugate(group.from(j, own)), own, row[j]); });
  });
  group.sync();
  return definite;
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
