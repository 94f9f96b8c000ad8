// One eigenvector of a Schur form, by back substitution.
// Golub and Van Loan, Matrix Computations, 4th edition, section 7.6.4.
// LAPACK's counterpart is trevc.
#pragma once

#include "kobalt/step/pivot.hpp"
#include "kobalt/step/scaling.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Divides by a difference of eigenvalues, which may be nothing but rounding. If the dividend is
/// too, the eigenvalue is a multiple one with vectors to spare, and 0 keeps those independent.
template <ComplexNumber C>
struct GapDivisor {
  using R = Real<C>;
  R least;  ///< a smaller divisor counts as this
  R noise;

  KOBALT_INLINE C raised(const C& by) const { return select(pivot_size(by) < least, C(least), by); }
  /// `size` is that of the vector so far.
  KOBALT_INLINE C operator()(const C& x, const C& by, const R& size) const {
    const Mask<C> spare = pivot_size(by) < noise && pivot_size(x) < noise * size;
    return select(spare, C(0), product(reciprocal(raised(by)), x));
  }

  /// Solves (m b; c m) (x, y) = (x, y), where b is the larger of b and c, with complete pivoting.
  KOBALT_INLINE void solve(const C& m, const R& b, const R& c, C& x, C& y, const R& size) const {
    const Mask<C> exchanged = pivot_size(m) < magnitude(b);
    const C pivot = select(exchanged, C(b), m);
    const C beside = select(exchanged, m, C(b));
    const C factor = product(reciprocal(raised(pivot)), select(exchanged, m, C(c)));
    const C second =
        (*this)(mul_add(-factor, x, y), mul_add(-factor, beside, select(exchanged, C(c), m)), size);
    const C first = (*this)(mul_add(-beside, second, x), pivot, size);
    x = select(exchanged, second, first);
    y = select(exchanged, first, second);
  }
};

/// Whether rows k - 1 and k of t hold a complex pair.
template <Number T>
KOBALT_INLINE Mask<T> ends_pair(Matrix<T> t, int k) {
  return RealNumber<T> && k > 0 && k < t.rows ? !is_zero(t(k, k - 1)) : Mask<T>(false);
}

/// The vector of t's j-th eigenvalue, at any length. Both of a pair get that of `value`, which is
/// the one above the real axis.
template <Sequential W, Number T, ComplexNumber C>
KOBALT_INLINE void schur_vector(const W& thread, Matrix<T> t, int j, const C& value,
                                const GapDivisor<C>& divide, Vector<C> x) {
  using R = Real<T>;
  const int last = smaller(j + (RealNumber<T> ? 1 : 0), t.rows - 1);
  for (int i = 0; i < x.size; ++i) x[i] = i == j ? C(1) : C(0);
  const Mask<T> second = ends_pair(t, j);
  if constexpr (RealNumber<T>) {
    const int before = larger(j - 1, 0);
    const C turned(R(0), im(value) / one_for_zero(select(second, t(before, j), t(j, last))));
    x[last] = select(ends_pair(t, j + 1), turned, x[last]);
    x[j] = select(second, turned, x[j]);
    x[before] = select(second, C(1), x[before]);
  }
  R size(1);
  C waiting(0);  // the right side of a pair's second row
  for (int i = j - 1; i >= 0; --i) {
    const C side = thread.template sum<C>(last - i, [&](int k, C& sum) KOBALT_BODY {
      sum = mul_add(-t(i, i + 1 + k), x[i + 1 + k], sum);
    });
    const C gap = C(t(i, i)) - value;
    C found = divide(side, gap, size);
    if constexpr (RealNumber<T>) {
      const Mask<T> given = Mask<T>(i + 1 == j) && second;
      const Mask<T> first = ends_pair(t, i + 1) && !given;
      if (any(first)) {
        C upper = side;
        divide.solve(gap, t(i, i + 1), t(i + 1, i), upper, waiting, size);
        found = select(first, upper, found);
        x[i + 1] = select(first, waiting, x[i + 1]);
      }
      found = select(given, x[i], select(ends_pair(t, i), C(0), found));
      waiting = side;
    }
    x[i] = found;
    size = larger(size, larger(pivot_size(found), pivot_size(x[i + 1])));
    if (const Mask<T> large = size > R(256); any(large)) {  // Each row may gain 1 / epsilon.
      const R down = select(large, Scaling<T>(exponent_field(size)).down(), R(1));
      for (int k = i; k <= last; ++k) x[k] = down * x[k];
      size = down * size;
    }
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
