// Cholesky and substitution in the registers of a group of lanes, with rows as in lane_lu.hpp.
#pragma once

#include "kobalt/algorithm/cholesky.hpp"
#include "kobalt/algorithm/triangular.hpp"
#include "kobalt/gpu/pivot_divisor.hpp"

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

/// `substitute`, for one column and an `a` that is already transposed if it should be.
template <int Own, Lanes G, Scalar T>
KOBALT_LANE void substitute_in_lanes(const G& group, Matrix<const T> a, TriangleOf form,
                                     Vector<T> b) {
  constexpr int width = G::width;
  const int last = b.size - 1;
  if (last < 0) return;
  if (!form.lower) {  // In reverse order, it is lower.
    a = {&a(last, last), a.rows, a.cols, -a.row_stride, -a.col_stride};
    b = {&b[last], b.size, -b.stride};
  }
  const auto row = [&](int r) { return smaller(r * width + group.lane(), last); };
  const auto entry = [&](int r, int j) { return conjugate_if(form.conjugated, a(row(r), j)); };
  T x[Own];
  PivotDivisor<T> divide[Own];
  unrolled<Own>([&](int r) {
    x[r] = b[row(r)];
    if (!form.unit) divide[r] = PivotDivisor<T>(entry(r, row(r)));
  });
  group.sync();
  in_order<Own * width>(b.size, [&](int k) {
    const int own = k / width;
    const T solved = group.from(k % width, form.unit ? x[own] : divide[own](x[own]));
    if (group.lane() == 0) b[k] = solved;
    unrolled<Own>([&](int r) {  // What this does to rows up to k is never read.
      if (r >= own) x[r] = mul_add(-entry(r, k), solved, x[r]);
    });
  });
  group.sync();
}

/// Returns whether the matrix is positive definite.
template <int Own, Lanes G, Scalar T>
KOBALT_LANE bool cholesky_in_lanes(const G& group, Matrix<T> a) {
  constexpr int width = G::width;
  constexpr int n = Own * width;
  const auto is_own = [&](int r, int j) {
    const int i = r * width + group.lane();
    return j / width <= r && j <= i && i < a.rows;
  };
  T rows[Own][n];
  unrolled<Own>([&](int r) {
    unrolled<n>([&](int j) { rows[r][j] = is_own(r, j) ? a(r * width + group.lane(), j) : T(0); });
  });
  bool definite = true;
  in_order<n>(a.rows, [&](int k) {
    const auto pivot = cholesky_pivot(group.from(k % width, re(rows[k / width][k])), definite);
    T column[Own];
    unrolled<Own>([&](int r) {
      const int i = r * width + group.lane();
      column[r] = r == k / width && i == k ? T(pivot.root) : pivot.inverse * rows[r][k];
      if (is_own(r, k)) a(i, k) = column[r];
    });
    each_later<n>(k, a.rows, [&](int j) {
      const T factor = -conjugate(group.from(j % width, column[j / width]));
      unrolled<Own>([&](int r) {
        if (j / width <= r) rows[r][j] = mul_add(factor, column[r], rows[r][j]);
      });
    });
  });
  group.sync();
  return definite;
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
