// The reduction to a bidiagonal on a GPU. It keeps the reflectors as `bidiagonalise` does.
// LAPACK's counterpart is gebd2.
#pragma once

#include "kobalt/algorithm/bidiagonal_svd.hpp"
#include "src/gpu/phases/row_passes.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

struct ToBidiagonal {
  using Steps = BidiagonalSteps;
  static constexpr bool hermitian = false;

  template <Worker W, Scalar T>
  __device__ static int top(const W& worker, Matrix<const T> a) {
    return largest_exponent(worker, a);
  }
  template <Scalar T>
  __device__ static T entry(Matrix<const T> a, int i, int j) {
    return a(i, j);
  }
  template <Scalar T>
  KOBALT_FUNCTION static Batch<T> reflectors(const Batch<T>& a, int side) {
    const int k = shape_of(a).cols;
    return side == 0 ? a : block_of(transpose_each(a), 1, 0, {k - 1, k - 1});
  }

  template <Scalar T>
  __device__ static void general(Matrix<T> a, const Diagonals<Real<T>>& b) {
    bidiagonalise(Block{}, a, b);
  }

  template <int Live, Scalar T>
  __device__ __forceinline__ static void step(RegisterTile<T>& tile, int k,
                                              const Diagonals<Real<T>>& b) {
    // The vectors that pass: column k, row k, what the left reflector adds to a row for a 1 in its
    // tail, and what the right one adds to a column.
    enum : std::uint8_t { column, top_row, added, pulled };
    const int p = tile.p;
    const int q = tile.q;
    tile.template pass_column<Live>(k, column);
    __syncthreads();
    T v[Live];
    const Reflector<T> left = tile.reflector_of(column, k, v);
    tile.keep(v, left.tau, k, tile.a.col(k));
    tile.take_tail(column, p, k, v);
    tile.scale_tail(left.scale, p, k, v);
    unrolled<Live>([&](int c) {
      T sum(0);
      unrolled<Live>([&](int r) { sum = mul_add(conjugate(v[r]), tile.x[r][c], sum); });
      tile.terms()[c] = sum;
      if (tile.row(0) == k) tile.part(top_row, q)[c] = tile.x[0][c];
    });
    tile.template each_column_sum<Live>([&](int c, const T& sum) {
      const T gain = tile.part(added, q)[c] = product(-conjugate(left.tau), sum);
      tile.part(top_row, q)[c] += gain;
    });
    __syncthreads();

    unrolled<Live>([&](int c) {
      const T gain = tile.part(added, q)[c];
      unrolled<Live>([&](int r) { tile.x[r][c] = mul_add(v[r], gain, tile.x[r][c]); });
    });
    const Reflector<T> right = tile.reflector_of(top_row, k + 1, v);
    tile.keep(v, right.tau, k + 1, tile.a.row(k));
    if (tile.leads()) {
      b.d[k] = left.beta;
      b.e[k] = right.beta;
    }
    unrolled<Live>([&](int r) {
      T sum(0);
      unrolled<Live>([&](int c) { sum = mul_add(conjugate(v[c]), tile.x[r][c], sum); });
      tile.terms()[r] = sum;
    });
    tile.template each_row_sum<Live>([&](int r, const T& sum) {
      tile.part(pulled, p)[r] = product(-conjugate(right.tau), sum);
    });
    LaneGroup<warp_size>{}.sync();
    unrolled<Live>([&](int r) {
      const T w = tile.part(pulled, p)[r];
      unrolled<Live>([&](int c) { tile.x[r][c] = mul_add(v[c], w, tile.x[r][c]); });
    });
  }

  template <Scalar T, int Own>
  __device__ static void reduce(const RowPasses<T, Own>& rows, const Diagonals<Real<T>>& b,
                                int steps) {
    using Part = typename RowPasses<T, Own>::Part;
    const Matrix<T> a = rows.a;
    // What the left reflector adds to a row, for a 1 in its tail, and what it makes of row k.
    // Their k-th entries have its scale and its tau.
    const Vector<T> added = rows.passed.row(0);
    const Vector<T> top_row = rows.passed.row(1);
    rows.pass(-1, 1, [](int, Part&, T&, T&) {});
    for (int k = 0; k < steps; ++k) {
      Block{}.for_each(a.cols - k, [&](int after) {
        const int j = k + after;
        const Reflector<T> left = make_reflector(a(k, k), re(rows.total(k)));
        const T sum = mul_add(conjugate(left.scale), rows.total(j), a(k, j));
        const T gain = product(-conjugate(left.tau), sum);
        added[j] = after == 0 ? left.scale : gain;
        top_row[j] = after == 0 ? left.tau : a(k, j) + gain;
        if (after == 0) b.d[k] = left.beta;
      });
      __syncthreads();

      const T left_scale = added[k];
      const bool more = k + 1 < a.cols;
      const T added_next = more ? added[k + 1] : T(0);
      Part own_added;
      Part v;
      Real<T> tail2 = 0;
      rows.each_own([&](int c, int j) {
        own_added[c] = rows.is_after(k, j) ? added[j] : T(0);
        v[c] = rows.is_after(k + 1, j) ? top_row[j] : T(0);
        tail2 = add_abs2(v[c], tail2);
      });
      const Reflector<T> right = make_reflector(more ? top_row[k + 1] : T(0), rows.over_row(tail2));
      rows.each_own([&](int c, int j) {
        v[c] = j == k + 1 ? T(1) : product(right.scale, v[c]);
        if (threadIdx.x < warp_size && rows.is_after(k, j)) a(k, j) = j == k + 1 ? right.tau : v[c];
      });
      Block{}.once([&] {
        a(k, k) = top_row[k];
        b.e[k] = right.beta;
      });
      rows.pass(k, 1, [&](int, Part& x, T& head, T& next) {
        head = product(left_scale, head);
        T dots[2] = {};
        rows.each_own([&](int c, int) {
          x[c] = mul_add(head, own_added[c], x[c]);
          dots[c % 2] = mul_add(conjugate(v[c]), x[c], dots[c % 2]);
        });
        const T w = product(-conjugate(right.tau), rows.over_row(dots[0] + dots[1]));
        rows.each_own([&](int c, int) { x[c] = mul_add(v[c], w, x[c]); });
        next = mul_add(head, added_next, next) + w;
      });
    }
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
