// Determinants, inverses and systems from 2 x 2 to 4 x 4 by Cramer's rule, where that is as
// accurate as elimination. Each function declines, before it writes, where a test cannot show that.
// Higham, Accuracy and Stability of Numerical Algorithms, 2nd edition, sections 1.10.1 and 12.2.
//
// The cofactors of a row have errors of epsilon times the product of the other rows' lengths. So
// the residual is as small as elimination's if they are not much shorter than that product.
// LAPACK has no counterpart.
#pragma once

#include "kobalt/step/scaling.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// A matrix in registers. Its loops have no lambdas, which GCC would leave as calls at -O2.
template <KernelScalar T, int N>
struct Square {
  T at[N][N];

  KOBALT_INLINE static Square load(Matrix<const T> a) {
    Square x;
    KOBALT_UNROLL
    for (int t = 0; t < N * N; ++t) x.at[t / N][t % N] = a(t / N, t % N);
    return x;
  }
  KOBALT_INLINE void store(Matrix<T> a) const {
    KOBALT_UNROLL
    for (int t = 0; t < N * N; ++t) a(t / N, t % N) = at[t / N][t % N];
  }
  KOBALT_INLINE Square times(const T& factor) const {
    Square x;
    KOBALT_UNROLL
    for (int t = 0; t < N * N; ++t) x.at[t / N][t % N] = product(factor, at[t / N][t % N]);
    return x;
  }
  KOBALT_INLINE Square transposed() const {
    Square x;
    KOBALT_UNROLL
    for (int t = 0; t < N * N; ++t) x.at[t / N][t % N] = at[t % N][t / N];
    return x;
  }

  /// Row i times x, with no conjugate.
  KOBALT_INLINE T dot(int i, const T (&x)[N]) const {
    T sum = product(at[i][0], x[0]);
    KOBALT_UNROLL
    for (int j = 1; j < N; ++j) sum = mul_add(at[i][j], x[j], sum);
    return sum;
  }
  /// The squared length of row i, without derivatives.
  KOBALT_INLINE PlainReal<T> length2(int i) const {
    PlainReal<T> sum = abs2(value_of(at[i][0]));
    KOBALT_UNROLL
    for (int j = 1; j < N; ++j) sum = add_abs2(value_of(at[i][j]), sum);
    return sum;
  }
  KOBALT_INLINE PlainReal<T> norm2() const {
    PlainReal<T> sum = length2(0);
    KOBALT_UNROLL
    for (int i = 1; i < N; ++i) sum += length2(i);
    return sum;
  }

  /// With its rows, and then its columns, scaled by powers of two to largest entries near 1.
  KOBALT_INLINE Square equilibrated() const {
    return rows_scaled().transposed().rows_scaled().transposed();
  }

  /// The compiler drops those that are not used, and finds the minors that the others share.
  KOBALT_INLINE Square cofactors() const {
    Square c;
    KOBALT_UNROLL
    for (int t = 0; t < N * N; ++t) c.at[t / N][t % N] = cofactor(t / N, t % N);
    return c;
  }

 private:
  KOBALT_INLINE Square rows_scaled() const {
    Square x;
    KOBALT_UNROLL
    for (int i = 0; i < N; ++i) {
      Index<T> top = exponent_field(at[i][0]);
      KOBALT_UNROLL
      for (int j = 1; j < N; ++j) top = larger(top, exponent_field(at[i][j]));
      KOBALT_UNROLL
      for (int j = 0; j < N; ++j) x.at[i][j] = Scaling<T>(top).down() * at[i][j];
    }
    return x;
  }
  KOBALT_INLINE T minor_of(int i, int k, int j, int l) const {
    return mul_add(at[i][j], at[k][l], -product(at[i][l], at[k][j]));
  }
  KOBALT_INLINE T cofactor(int i, int j) const {
    if constexpr (N == 2) {
      return i == j ? at[1 - i][1 - j] : -at[1 - i][1 - j];
    } else if constexpr (N == 3) {
      return minor_of((i + 1) % 3, (i + 2) % 3, (j + 1) % 3, (j + 2) % 3);
    } else {  // along the other row of i's pair
      const T(&row)[N] = at[i ^ 1];
      const int top = i < 2 ? 2 : 0;
      const int p = j > 0 ? 0 : 1;
      const int q = j > 1 ? 1 : 2;
      const int r = j > 2 ? 2 : 3;
      const T sum = mul_add(row[p], minor_of(top, top + 1, q, r),
                            mul_add(row[r], minor_of(top, top + 1, p, q),
                                    -product(row[q], minor_of(top, top + 1, p, r))));
      return (i + j) % 2 == 0 ? sum : -sum;
    }
  }
};

template <std::floating_point F>
constexpr F two_to(int exponent) {
  F power = 1;
  for (; exponent > 0; --exponent) power *= 2;
  for (; exponent < 0; ++exponent) power /= 2;
  return power;
}

/// The expansion of a determinant along the first row, and all cofactors.
template <KernelScalar T, int N>
class Expansion {
  using F = Float<T>;
  using R = PlainReal<T>;
  /// Squared lengths below 2 to this power keep every product in range.
  static constexpr int reach = Format<F>::bias / (N + 1);
  static constexpr F least_determinant2 = two_to<F>(-2 * reach);
  /// Of the determinant to the product of the rows' lengths, squared. Above it, one step of
  /// refinement is enough, and elimination would be in no doubt.
  static constexpr F least_ratio2 = two_to<F>(sizeof(F) == 4 ? -16 : -40);
  /// The same of the cofactors to their bound.
  static constexpr F least_share2 = two_to<F>(N == 3 ? -8 : -7);

 public:
  Square<T, N> a;
  Square<T, N> cofactors;
  T determinant;

  KOBALT_INLINE explicit Expansion(const Square<T, N>& given)
      : a(given), cofactors(a.cofactors()), determinant(a.dot(0, cofactors.at[0])) {}
  KOBALT_INLINE explicit Expansion(Matrix<const T> given) : Expansion(Square<T, N>::load(given)) {}

  /// Whether the cofactors of the first `Rows` rows will do. Powers of two change none of their
  /// roundings, so a matrix may as well pass in other units. That second test pays on packs, whose
  /// declined lanes are costly to set aside.
  template <int Rows>
  KOBALT_INLINE Mask<T> is_safe() const {
    const Mask<T> safe = passes<Rows>();
    if constexpr (Packed<T> && RealNumber<T>) {
      if (!KOBALT_LIKELY(all(safe)))
        return safe || (is_in_range() && abs2(determinant) > R(least_determinant2) &&
                        Expansion(a.equilibrated()).template passes<Rows>());
    }
    return safe;
  }

  KOBALT_INLINE Square<T, N> inverse() const {
    if constexpr (ComplexNumber<T>) {
      return cofactors.transposed().times(reciprocal(determinant));
    } else {
      return cofactors.transposed().times(T(1) / determinant);
    }
  }

 private:
  KOBALT_INLINE Mask<T> is_in_range() const {
    return exponent_field(a.norm2()) < Format<F>::bias + reach;
  }

  template <int Rows>
  KOBALT_INLINE Mask<T> passes() const {
    R found2 = cofactors.length2(0);
    R bound2 = others2(0);
    KOBALT_UNROLL
    for (int i = 1; i < Rows; ++i) {
      found2 += cofactors.length2(i);
      bound2 += others2(i);
    }
    // With one branch for all three, few of these numbers must stay in registers.
    const Mask<T> in_range = is_in_range();
    const Mask<T> regular = abs2(value_of(determinant)) >
                            mul_add(least_ratio2 * a.length2(0), others2(0), R(least_determinant2));
    const Mask<T> accurate = Mask<T>(N == 2) || found2 > least_share2 * bound2;
    if constexpr (Packed<T>) {
      return in_range && regular && accurate;
    } else {
      return (static_cast<int>(in_range) & static_cast<int>(regular) &
              static_cast<int>(accurate)) != 0;
    }
  }

  KOBALT_INLINE R others2(int i) const {
    R all = 1;
    KOBALT_UNROLL
    for (int k = 0; k < N; ++k) all = k == i ? all : all * a.length2(k);
    return all;
  }
};

template <int N, KernelScalar T>
KOBALT_INLINE Mask<T> determinant_by_cofactors(Matrix<const T> a, T& d) {
  const Expansion<T, N> expansion(a);
  d = expansion.determinant;
  return expansion.template is_safe<1>();
}

/// This and the next write only if `proceed(whether they would be right)`.
template <int N, KernelScalar T, class Proceed>
KOBALT_INLINE bool inverse_by_cofactors(Matrix<const T> a, Matrix<T> x, const Proceed& proceed) {
  const Expansion<T, N> expansion(a);
  if (!proceed(expansion.template is_safe<N>())) return false;
  expansion.inverse().store(x);
  return true;
}

/// A product with the inverse leaves a residual as many times too large as the matrix is
/// ill-conditioned. One step of refinement takes that out. x may be b.
template <int N, KernelScalar T, class Proceed>
KOBALT_INLINE bool solve_by_cofactors(Matrix<const T> a, Matrix<const T> b, Matrix<T> x,
                                      const Proceed& proceed) {
  constexpr int bias = Format<Float<T>>::bias;
  const Expansion<T, N> expansion(a);
  Mask<T> safe = expansion.template is_safe<N>();
  for (int j = 0; j < b.cols && (Packed<T> || any(safe)); ++j) {
    Index<T> top(0);
    KOBALT_UNROLL
    for (int i = 0; i < N; ++i) top = larger(top, exponent_field(b(i, j)));
    safe = safe && top >= bias - bias / 3 && top <= bias + bias / 4;
  }
  if (!proceed(safe)) return false;
  const Square<T, N> inverse = expansion.inverse();
  for (int j = 0; j < b.cols; ++j) {
    T rest[N];
    T first[N];
    KOBALT_UNROLL
    for (int i = 0; i < N; ++i) rest[i] = b(i, j);
    KOBALT_UNROLL
    for (int i = 0; i < N; ++i) first[i] = inverse.dot(i, rest);
    KOBALT_UNROLL
    for (int i = 0; i < N; ++i) rest[i] = rest[i] - expansion.a.dot(i, first);
    KOBALT_UNROLL
    for (int i = 0; i < N; ++i) x(i, j) = first[i] + inverse.dot(i, rest);
  }
  return true;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
