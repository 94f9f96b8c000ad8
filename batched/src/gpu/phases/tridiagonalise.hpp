// The reduction of a Hermitian matrix to a tridiagonal on a GPU. It keeps the reflectors as
// `tridiagonalise` does. A step is A - v w^H - w v^H: Golub and Van Loan, Matrix Computations, 4th
// edition, section 8.3.1. LAPACK's counterpart is hetd2.
#pragma once

#include "kobalt/algorithm/hermitian_eigen.hpp"
#include "src/gpu/phases/row_passes.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

struct ToTridiagonal {
  using Steps = TridiagonalSteps;
  static constexpr bool hermitian = true;

  template <Worker W, Scalar T>
  __device__ static int top(const W& worker, Matrix<const T> a) {
    return largest_hermitian_field(worker, a);
  }
  template <Scalar T>
  __device__ static T entry(Matrix<const T> a, int i, int j) {
    return hermitian_entry(a, i, j);
  }
  template <Scalar T>
  KOBALT_FUNCTION static Batch<T> reflectors(const Batch<T>& a, int /*side*/) {
    const int n = shape_of(a).rows;
    return block_of(a, 1, 0, {n - 1, n - 1});
  }

  template <Scalar T>
  __device__ static void general(Matrix<T> a, const Diagonals<Real<T>>& t) {
    tridiagonalise(Block{}, a, t);
  }

  template <int Live, Scalar T>
  __device__ __forceinline__ static void step(RegisterTile<T>& tile, int k,
                                              const Diagonals<Real<T>>& t) {
    // The vectors that pass: column k, for which steps take two places in turn, and tau A v.
    const int column = k % 2;
    constexpr int image = 2;
    const int p = tile.p;
    tile.template pass_column<Live>(k, column);
    __syncthreads();
    T v[Live];
    const Reflector<T> h = tile.reflector_of(column, k + 1, v);
    tile.keep(v, h.tau, k + 1, tile.a.col(k));
    if (tile.leads()) {
      t.d[k] = re(tile.entry(column, k));
      t.e[k] = h.beta;
    }
    unrolled<Live>([&](int r) {
      T sum(0);
      unrolled<Live>([&](int c) { sum = mul_add(tile.x[r][c], v[c], sum); });
      tile.terms()[r] = sum;
    });
    tile.template each_row_sum<Live>(
        [&](int r, const T& sum) { tile.part(image, p)[r] = product(h.tau, sum); });
    __syncthreads();

    T w[Live];
    T dot(0);
    tile.take_tail(image, tile.q, k, w);
    unrolled<Live>([&](int c) { dot = mul_add(conjugate(w[c]), v[c], dot); });
    const Real<T> along = Real<T>(-0.5) * tile.along_row(re(product(h.tau, dot)));
    unrolled<Live>([&](int c) { w[c] = mul_add(along, v[c], w[c]); });
    unrolled<Live>([&](int r) {
      const int i = r < 2 ? tile.row(r) : k + 2;
      const T v_i = i > k + 1 ? product(h.scale, tile.part(column, p)[r]) : T(i > k ? 1 : 0);
      const T w_i = mul_add(along, v_i, tile.part(image, p)[r]);
      unrolled<Live>([&](int c) {
        tile.x[r][c] = mul_add(-v_i, conjugate(w[c]), mul_add(-w_i, conjugate(v[c]), tile.x[r][c]));
      });
    });
  }

  template <Scalar T, int Own>
  __device__ static void reduce(const RowPasses<T, Own>& rows, const Diagonals<Real<T>>& t,
                                int steps) {
    using Part = typename RowPasses<T, Own>::Part;
    const Matrix<T> a = rows.a;
    const Vector<T> v = rows.passed.row(0);
    const Vector<T> p = rows.passed.row(1);  // tau A v, and before that tau
    rows.pass(-1, 2, [](int, Part&, T&, T&) {});
    for (int k = 0; k < steps; ++k) {
      Block{}.for_each(a.rows - k - 1, [&](int after) {
        const int j = k + 1 + after;
        const Reflector<T> h = make_reflector(a(k + 1, k), re(rows.total(k)));
        v[j] = after == 0 ? T(1) : product(h.scale, a(j, k));
        p[j] = product(h.tau, conjugate(mul_add(conjugate(h.scale), rows.total(j), a(k + 1, j))));
        if (after > 0) return;
        p[k] = h.tau;
        t.e[k] = h.beta;
      });
      __syncthreads();

      const T tau = p[k];
      Part own_v;
      Part own_w;
      T dot(0);
      rows.each_own([&](int c, int j) {
        own_v[c] = rows.is_after(k, j) ? v[j] : T(0);
        own_w[c] = rows.is_after(k, j) ? p[j] : T(0);
        dot = mul_add(conjugate(own_w[c]), own_v[c], dot);
      });
      const Real<T> along = Real<T>(-0.5) * re(product(tau, rows.over_row(dot)));
      rows.each_own([&](int c, int) { own_w[c] = mul_add(along, own_v[c], own_w[c]); });
      const T first_v = v[k + 1];
      const T first_w = mul_add(along, first_v, p[k + 1]);
      rows.pass(k, 2, [&](int i, Part& x, T& head, T& next) {
        const T v_i = v[i];
        const T w_i = mul_add(along, v_i, p[i]);
        const auto update = [&](T& entry, const T& v_j, const T& w_j) {
          entry = mul_add(-v_i, conjugate(w_j), mul_add(-w_i, conjugate(v_j), entry));
        };
        rows.each_own([&](int c, int) { update(x[c], own_v[c], own_w[c]); });
        update(next, first_v, first_w);
        head = i == k + 1 ? tau : v_i;
      });
    }
    Block{}.for_each(steps, [&](int k) { t.d[k] = re(a(k, k)); });
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
