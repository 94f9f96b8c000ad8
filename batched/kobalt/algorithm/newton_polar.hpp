// The polar decomposition from 2 x 2 to 4 x 4, by Newton's iteration with scaling in the Frobenius
// norm. Cofactors stand for the inverse, and the residual then shows whether they could.
// Higham, Functions of Matrices, sections 8.3 and 8.6.
// LAPACK has no counterpart.
#pragma once

#include "kobalt/algorithm/cofactors.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Turns x, whose norm is near 1, into its polar factor. Returns the number of steps, or 0 for a
/// rank below N - 1, and for a reflection that is not wanted.
template <std::floating_point T, int N>
KOBALT_INLINE int iterate_to_orthogonal(Square<T, N>& x, bool proper) {
  constexpr int most_steps = 10;
  KOBALT_NO_UNROLL
  for (int steps = 1; steps <= most_steps; ++steps) {
    const Square<T, N> cofactors = x.cofactors();
    const T determinant = x.dot(0, cofactors.at[0]);
    const T own2 = x.norm2();
    const T other2 = cofactors.norm2();
    if (!(other2 > epsilon<T>) || (proper && !(determinant > 0))) return 0;
    // These two are equal for an orthogonal matrix, and near one the weight needs no root.
    const T most = own2 * other2;
    const T least = N * N * abs2(determinant);
    T weight = 0;
    if (KOBALT_LIKELY(most < 2 * least)) {
      weight = (T(1) / N) * own2 / determinant;
    } else {
      weight = negate_if(determinant < 0, square_root(own2 / other2));
    }
    KOBALT_UNROLL
    for (int t = 0; t < N * N; ++t)
      x.at[t / N][t % N] = mul_add(weight, cofactors.at[t / N][t % N], x.at[t / N][t % N]);
    // They differed by the square of the singular values' scatter, which is all that is left of it.
    if (most < (1 + 4 * N * epsilon<T>)*least) {
      x = x.times(square_root(T(N) / 4 / own2));
      return steps;
    }
  }
  return 0;
}

/// a = r p. Returns the number of steps, or 0 if it has declined and written nothing.
template <int N, std::floating_point T>
KOBALT_INLINE int polar_by_newton(Matrix<const T> given, Matrix<T> r, Matrix<T> p, bool proper) {
  constexpr int bias = Format<T>::bias;
  const Square<T, N> a = Square<T, N>::load(given);
  const T norm2 = a.norm2();
  const int exponent = exponent_field(norm2) - bias;
  if (exponent < -bias / 2 || exponent > bias / 2) return 0;
  Square<T, N> x = a.times(power_of_two(bias - exponent / 2, std::type_identity<T>{}));
  const int steps = iterate_to_orthogonal(x, proper);
  if (steps == 0) return 0;

  const Square<T, N> left = x.transposed();
  const Square<T, N> right = a.transposed();
  T lengths2[N];
  KOBALT_UNROLL
  for (int j = 0; j < N; ++j) lengths2[j] = right.dot(j, right.at[j]);
  Square<T, N> stretch;
  T skew2 = 0;
  KOBALT_UNROLL
  for (int t = 0; t < N * N; ++t) {
    const int i = t / N;
    const int j = t % N;
    if (j > i) continue;
    const T below = left.dot(i, right.at[j]);
    const T above = left.dot(j, right.at[i]);
    // Each has an error in proportion to its column of a.
    stretch.at[i][j] = stretch.at[j][i] = i == j || lengths2[j] < lengths2[i] ? below : above;
    if (i != j) skew2 = add_abs2(below - above, skew2);
  }
  if (skew2 > 2 * abs2(3 * N * epsilon<T>) * norm2) return 0;
  x.store(r);
  stretch.store(p);
  return steps;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
