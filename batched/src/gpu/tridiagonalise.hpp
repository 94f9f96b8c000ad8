// A block reduces a Hermitian matrix to a tridiagonal, and keeps the reflectors as `tridiagonalise`
// does. A step is A - v w^H - w v^H: Golub and Van Loan, Matrix Computations, 4th edition, section
// 8.3.1.
#pragma once

#include "kobalt/algorithm/hermitian_eigen.hpp"
#include "src/gpu/row_passes.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

struct ToTridiagonal {
  template <Scalar T>
  __device__ static int copy(Matrix<const T> from, Matrix<T> to) {
    return copy_hermitian(Block{}, from, to);
  }

  template <Scalar T>
  __device__ static void general(Matrix<T> a, const Diagonals<Real<T>>& t) {
    tridiagonalise(Block{}, a, t);
  }

  template <Scalar T, int Width>
  __device__ static void reduce(const RowPasses<T, Width>& rows, const Diagonals<Real<T>>& t) {
    using Part = typename RowPasses<T, Width>::Part;
    const Matrix<T> a = rows.a;
    const Vector<T> v = rows.passed.row(0);
    const Vector<T> p = rows.passed.row(1);  // tau A v, and before that tau
    rows.pass(-1, 2, [](int, Part&, T&, T&) {});
    for (int k = 0; k + 1 < a.rows; ++k) {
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
    Block{}.for_each(a.rows, [&](int k) { t.d[k] = re(a(k, k)); });
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
