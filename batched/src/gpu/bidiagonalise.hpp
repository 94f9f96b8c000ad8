// A block reduces a matrix to a bidiagonal, and keeps the reflectors as `bidiagonalise` does.
#pragma once

#include "kobalt/algorithm/bidiagonal_svd.hpp"
#include "src/gpu/row_passes.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

struct ToBidiagonal {
  template <Scalar T>
  __device__ static int copy(Matrix<const T> from, Matrix<T> to) {
    const int top = largest_exponent(Block{}, from);
    const Scaling<T> scaling(top);
    for_each_entry(Block{}, to.shape(),
                   [&](int i, int j) { to(i, j) = scaling.apply(from(i, j)); });
    __syncthreads();
    return top;
  }

  template <Scalar T>
  __device__ static void general(Matrix<T> a, const Diagonals<Real<T>>& b) {
    bidiagonalise(Block{}, a, b);
  }

  template <Scalar T, int Width>
  __device__ static void reduce(const RowPasses<T, Width>& rows, const Diagonals<Real<T>>& b) {
    using Part = typename RowPasses<T, Width>::Part;
    const Matrix<T> a = rows.a;
    // What the left reflector adds to a row, for a 1 in its tail, and what it makes of row k.
    // Their k-th entries have its scale and its tau.
    const Vector<T> added = rows.passed.row(0);
    const Vector<T> top_row = rows.passed.row(1);
    rows.pass(-1, 1, [](int, Part&, T&, T&) {});
    for (int k = 0; k < a.cols; ++k) {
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
        if (threadIdx.x < Width && rows.is_after(k, j)) a(k, j) = j == k + 1 ? right.tau : v[c];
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
