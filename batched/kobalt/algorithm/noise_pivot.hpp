// Whether a matrix is singular to working precision.
//
// Let x and y be the null vectors that the leading block of its LU would have if that block's last
// pivot were zero. Then y^T A x is the pivot without the first-order error of the elimination. It
// is noise if rounding A's entries could have made it, and so if it is within epsilon times the
// root of the sum of (y_i a_ij x_j)^2. No scaling of rows or columns changes that ratio. Higham,
// Accuracy and Stability of Numerical Algorithms, 2nd edition, sections 9.3 and 9.11.
// LAPACK's gesvx asks gecon instead, whose answer depends on the scaling.
#pragma once

#include "kobalt/algorithm/triangular.hpp"
#include "kobalt/step/pivot.hpp"
#include "kobalt/step/pivot_screen.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// A sum of products in twice the working precision. Ogita, Rump and Oishi, SIAM J. Sci. Comput. 26
/// (2005).
template <std::floating_point F>
struct DoubledSum {
  F high = 0;
  F low = 0;

  KOBALT_INLINE void add(F a, F b) {
    const F term = std::fma(a, b, F(0));  // As a b, it might be fused with the sum below.
    const F sum = high + term;
    const F taken = sum - high;
    low += (high - (sum - taken)) + (term - taken) + std::fma(a, b, -term);
    high = sum;
  }
};

/// The test of pivot k. `entry(i, j)` is of the matrix that was factored, before its rows were
/// exchanged, and `unpermute(y)` undoes those exchanges. x and y are workspace.
template <Worker W, KernelScalar T, class Entry, class Unpermute>
KOBALT_INLINE bool is_noise_pivot(const W& worker, Matrix<const T> lu, int k, const Entry& entry,
                                  const Unpermute& unpermute, Vector<T> x, Vector<T> y) {
  using F = Float<T>;
  using V = decltype(value_of(T()));
  // So scaled, they give the computed pivot as 1.
  worker.for_each(lu.rows, [&](int i) KOBALT_BODY {
    x[i] = T(i == k ? 1 : 0);
    y[i] = T(i == k ? 1 : 0);
  });
  worker.sync();
  KOBALT_NO_UNROLL
  for (int side = 0; side < 2; ++side)
    substitute(worker, lu.block(0, 0, k + 1, k + 1), {false, side == 1, side == 1},
               as_column((side == 0 ? x : y).first(k + 1)));
  unpermute(y);
  const F squares = sum_for_all<F>(worker, lu.rows, [&](int i, F& sum) KOBALT_BODY {
    for (int j = 0; j <= k && !is_zero(y[i]); ++j)
      sum += abs2(product(value_of<T>(y[i]), product(value_of(entry(i, j)), value_of<T>(x[j]))));
  });
  worker.sync();
  worker.for_each(lu.rows, [&](int i) KOBALT_BODY {
    DoubledSum<F> real;
    DoubledSum<F> imaginary;
    for (int j = 0; j <= k && !is_zero(y[i]); ++j) {
      const V a = value_of(entry(i, j));
      const V b = value_of<T>(x[j]);
      real.add(re(a), re(b));
      if constexpr (ComplexNumber<T>) {
        real.add(-im(a), im(b));
        imaginary.add(re(a), im(b));
        imaginary.add(im(a), re(b));
      }
    }
    V row(real.high + real.low);
    if constexpr (ComplexNumber<T>) row.imag(imaginary.high + imaginary.low);
    y[i] = T(product(value_of<T>(y[i]), row));
  });
  worker.sync();
  const V pivot =
      Thread{}.sum<V>(lu.rows, [&](int i, V& sum) KOBALT_BODY { sum += value_of<T>(y[i]); });
  worker.sync();
  // Null vectors that overflow show nothing. A pivot that is mostly the elimination's error is
  // noise too.
  return exponent_field(pivot) < Format<F>::special &&
         abs2(pivot) <= larger(epsilon<T> * (epsilon<T> * squares), F(1) / 16);
}

/// For factors with no zero pivot. It tests the last pivot, and each that is small in its column.
template <Worker W, KernelScalar T, class Entry, class Unpermute>
KOBALT_INLINE bool has_noise_pivot(const W& worker, Matrix<const T> lu, const Entry& entry,
                                   const Unpermute& unpermute, Vector<T> x, Vector<T> y) {
  KOBALT_NO_UNROLL
  for (int k = 1; k < lu.rows; ++k) {
    const int depth =
        field_range<T>(worker, k + 1, [&](int j) KOBALT_BODY { return exponent_field(lu(j, k)); })
            .most -
        exponent_field(lu(k, k));
    if ((k + 1 == lu.rows || depth >= suspect_bits<T> / 2) &&
        is_noise_pivot(worker, lu, k, entry, unpermute, x, y))
      return true;
  }
  return false;
}

/// Entry j of the null vector of a unit upper triangle's first k + 1 columns replaces t(j, k),
/// below which the later ones stand. Returns entry j of |t| times its moduli.
template <KernelScalar T>
KOBALT_INLINE Real<T> extend_null_vector(Matrix<T> t, int j, int k) {
  T sum = t(j, k);
  Real<T> sizes = pivot_size(sum);
  KOBALT_NO_UNROLL
  for (int m = j + 1; m < k; ++m) {
    const T term = product(t(j, m), t(m, k));
    sum = sum + term;
    sizes = sizes + pivot_size(term);
  }
  t(j, k) = -sum;
  return sizes + pivot_size(sum);
}

/// The same where A is lost, by one thread, which destroys the factors. The elimination's own error
/// must then count as noise: up to epsilon |y|^T |L| |U| |x|, and less where its sums are short.
template <KernelScalar T>
KOBALT_RARE bool has_noise_pivot(Matrix<T> lu) {
  using R = Real<T>;
  constexpr int bias = Format<Float<T>>::bias;
  // Each column of U is measured by its pivot. The search starts at the first that is small there.
  int first = lu.rows;
  int terms = 0;
  KOBALT_NO_UNROLL
  for (int k = lu.rows - 1; k > 0; --k) {
    const Divisor<T> divide(lu(k, k));
    int in_row = 1;
    KOBALT_NO_UNROLL
    for (int j = 0; j < k; ++j) {
      lu(j, k) = divide(lu(j, k));
      in_row += static_cast<int>(!is_zero(lu(j, k)));
      if (exponent_field(lu(j, k)) >= bias + suspect_bits<T> / 2) first = k;
    }
    terms = larger(terms, in_row);
  }
  const R limit((terms <= 3 && lu.rows > 8 ? 4 : 1) / epsilon<T>);
  KOBALT_NO_UNROLL
  for (int k = lu.rows - 1; k >= first; --k) {
    R reach(1);
    KOBALT_NO_UNROLL
    for (int j = k - 1; j >= 0; --j) {
      const R right = extend_null_vector(lu, j, k);
      const R left = extend_null_vector(lu.transposed(), j, k);
      if (left > R(0)) reach = mul_add(left, right, reach);
    }
    if (reach > limit || reach == limit) return true;
  }
  return false;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
