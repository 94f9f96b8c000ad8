// The exponential of a matrix, by scaling and squaring a Taylor polynomial, which needs nothing but
// products: Paterson and Stockmeyer, SIAM J. Comput. 2 (1973). The scaling goes by the norms of
// powers, and a triangular matrix's diagonal is kept exact: Al-Mohy and Higham, SIAM J. Matrix
// Anal. Appl. 31 (2009).
//
// What is squared is held as D + E, where D is diagonal, and has 1 for as long as that entry of the
// sum is not small. So a slow part of a stiff matrix is never rounded against 1, and survives any
// number of squarings.
// LAPACK has no counterpart.
#pragma once

#include "kobalt/algorithm/balance.hpp"
#include "kobalt/core/result.hpp"
#include "kobalt/step/elementary.hpp"
#include "kobalt/step/pivot.hpp"
#include "kobalt/step/product.hpp"
#include "kobalt/step/shift.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The polynomial has the degree `powers` squared. Up to a norm of `reach`, what it leaves out is
/// less than a rounding of the matrix.
template <Number T>
struct Taylor {
  static constexpr int powers = sizeof(Float<T>) == 8 ? 4 : 3;
  static constexpr Float<T> reach = 0.77;

  Float<T> coefficient[powers * powers + 1]{1};

  KOBALT_INLINE constexpr Taylor() {
    double factorial = 1;
    for (int k = 1; k <= powers * powers; ++k) {
      factorial *= k;
      coefficient[k] = static_cast<Float<T>>(1 / factorial);
    }
  }
};

/// Scalars of `arena` that an `Exponential` takes.
template <class T>
KOBALT_INLINE constexpr std::size_t exponential_size(int n) {
  return (Taylor<T>::powers + 1) * Arena<T>::matrix_size(n, n) + 2 * static_cast<std::size_t>(n);
}

/// The largest sum along a row, with a complex entry counted as the sum of its parts.
template <Worker W, Number T>
KOBALT_INLINE Real<T> row_norm(const W& worker, Matrix<T> a) {
  using R = Real<T>;
  return largest_for_all<R>(worker, a.rows, [&](int i, R& most) KOBALT_BODY {
    R sum(0);
    in_order(worker, a.cols, [&](int j) KOBALT_BODY { sum = sum + pivot_size(a(i, j)); });
    most = larger(most, sum);
  });
}

template <Worker W, Number T>
KOBALT_INLINE Mask<T> is_triangular(const W& worker, Matrix<const T> a) {
  Mask<T> lower(true);
  Mask<T> upper(true);
  in_order(worker, a.rows, [&](int i) KOBALT_BODY {
    in_order(worker, any(lower || upper) ? i : 0, [&](int j) KOBALT_BODY {
      lower = lower && is_zero(a(j, i));
      upper = upper && is_zero(a(i, j));
    });
  });
  return lower || upper;
}

template <Worker W, Number T>
class Exponential {
  using R = Real<T>;
  using I = Index<T>;
  using F = Format<Float<T>>;
  static constexpr int p = Taylor<T>::powers;
  static constexpr int unrolls = bound_of<W> > 0 ? p : 0;
  /// Of an entry, for the powers to stay in range.
  static constexpr int highest_field = F::bias + F::bias / (2 * p);

 public:
  KOBALT_INLINE Exponential(const W& worker, int n, Arena<T>& arena)
      : worker_(worker),
        n_(n),
        room_(arena.matrix((p + 1) * n, n)),
        ones_(real_parts(arena.vector(n))),
        exponents_(real_parts(arena.vector(n))) {}

  /// The caller synchronises afterwards.
  KOBALT_INLINE Result<T> run(Matrix<const T> a, Matrix<T> x) {
    const I top = largest_exponent(worker_, a);
    const Mask<T> finite = top < I(F::special);
    const Mask<T> large = finite && top > I(highest_field);
    I squarings(0);
    each([&](int i, int j) KOBALT_BODY { power(1)(i, j) = select(finite, T(a(i, j)), T(0)); });
    if (!KOBALT_LIKELY(!any_at_work(worker_, large))) squarings = bring_into_range(top, large);
    in_order<unrolls>(p - 1, [&](int k) KOBALT_BODY {
      multiply(worker_, T(1), power(k + 1), power(1), T(0), power(k + 2));
    });
    polynomial(halve_into_reach(squarings));
    square(a, sum(), squarings);
    if (!KOBALT_LIKELY(!any_at_work(worker_, large))) {
      each([&](int i, int j) KOBALT_BODY {
        sum()(i, j) =
            times_power_of_two(T(sum()(i, j)), as_exponent(R(exponents_[i] - exponents_[j])));
      });
    }
    const Mask<T> in_range = is_finite(worker_, sum()) && finite;
    copy_matrix(worker_, sum().as_const(), x);
    if (!all(in_range)) fill_nan_if(worker_, !in_range, x);
    return direct_result<T>(in_range);
  }

 private:
  KOBALT_INLINE Matrix<T> power(int k) const { return room_.block(k * n_, 0, n_, n_); }
  KOBALT_INLINE Matrix<T> spare() const { return power(0); }
  /// The t-th coefficient of the polynomial in the last power. They take the others' places.
  KOBALT_INLINE Matrix<T> part(int t) const { return power(t + 1 == p ? 0 : t + 1); }
  KOBALT_INLINE Matrix<T> sum() const { return part(0); }

  template <class Body>
  KOBALT_INLINE void each(const Body& body) const {
    for_each_entry(worker_, {n_, n_}, body);
    worker_.sync();
  }

  /// Balances a `large` first power, whose small entries would otherwise underflow, and then halves
  /// it no more often than it must. Returns how often.
  KOBALT_INLINE I bring_into_range(const I& top, const Mask<T>& large) const {
    const I first = select(large, larger(top - I(F::special - 1 - growth_headroom), I(0)), I(0));
    shift_entries(worker_, power(1), -first);
    const Mask<T> uneven = is_unbalanced(worker_, power(1));
    balance(worker_, power(1), ActiveBlock<T>{I(0), I(n_ - 1)}, large && uneven, exponents_);
    const I second = larger(largest_exponent(worker_, power(1)) - I(highest_field), -first);
    worker_.sync();
    shift_entries(worker_, power(1), -second);
    return first + second;
  }

  /// Returns the factor that is yet to be applied, and counts its halvings.
  KOBALT_INLINE R halve_into_reach(I& squarings) const {
    const R lower = row_norm(worker_, power(p - 1));
    const R higher = row_norm(worker_, power(p));
    R factor(1);
    for (int turn = 0; turn < F::bias; ++turn) {
      const R ratio = R(1 / Taylor<T>::reach) * factor;
      const R raised = p == 4 ? ratio * ratio * ratio : ratio * ratio;
      const Mask<T> beyond = raised * larger(lower, ratio * higher) > R(1);
      if (!any(beyond)) break;
      factor = select(beyond, R(0.5) * factor, factor);
      squarings = select(beyond, squarings + I(1), squarings);
    }
    return factor;
  }

  /// The polynomial of `factor` times the first power, less the identity, by Horner's rule in the
  /// last power.
  KOBALT_INLINE void polynomial(const R& factor) const {
    constexpr Taylor<T> taylor;
    R scales[p + 1];
    scales[0] = R(1);
    unrolled<p>([&](int k) KOBALT_BODY { scales[k + 1] = factor * scales[k]; });
    worker_.sync();
    each([&](int i, int j) KOBALT_BODY {
      T scaled[p + 1];
      unrolled<p>([&](int k) KOBALT_BODY { scaled[k + 1] = scales[k + 1] * power(k + 1)(i, j); });
      unrolled<p>([&](int t) KOBALT_BODY {
        const int highest = t + 1 == p ? p : p - 1;
        T entry = R(taylor.coefficient[p * t + highest]) * scaled[highest];
        in_order<p - 1>(highest - 1, [&](int step) KOBALT_BODY {
          const int k = highest - 1 - step;
          entry = mul_add(R(taylor.coefficient[p * t + k]), scaled[k], entry);
        });
        part(t)(i, j) = entry;
      });
    });
    worker_.for_each(n_, [&](int i) KOBALT_BODY {
      unrolled<p - 1>([&](int t) KOBALT_BODY {
        part(t + 1)(i, i) = part(t + 1)(i, i) + T(R(taylor.coefficient[p * (t + 1)]));
      });
    });
    worker_.sync();
    in_order<unrolls>(p - 1, [&](int turn) KOBALT_BODY {
      multiply(worker_, T(scales[p]), power(p), part(p - 1 - turn), T(1), part(p - 2 - turn));
    });
  }

  /// e becomes (I + e) to the power 2^`left`.
  KOBALT_INLINE void square(Matrix<const T> a, Matrix<T> e, I left) const {
    const Mask<T> triangular = is_triangular(worker_, a);
    for (bool started = false;; started = true) {
      const Mask<T> goes_on = left > I(0);
      worker_.for_each(n_, [&](int i) KOBALT_BODY {
        const R one = started ? R(ones_[i]) : R(1);
        const Mask<T> joins = !goes_on || triangular || re(e(i, i)) < R(-0.5);
        T entry = e(i, i) + T(select(joins, one, R(0)));
        if (any(triangular)) {
          T exact = exp_of_value(times_power_of_two<T>(a(i, i), -left));
          if constexpr (WithDerivatives<T>) exact = exact + slope_of(entry);
          entry = select(triangular, exact, entry);
        }
        e(i, i) = entry;
        ones_[i] = select(joins, R(0), one);
      });
      worker_.sync();
      if (!any_at_work(worker_, goes_on)) return;
      multiply(worker_, T(1), e, e, T(0), spare());
      each([&](int i, int j) KOBALT_BODY {
        e(i, j) = select(goes_on, mul_add(ones_[i] + ones_[j], e(i, j), spare()(i, j)), e(i, j));
      });
      left = larger(left - I(1), I(0));
    }
  }

  W worker_;
  int n_;
  Matrix<T> room_;
  Vector<R> ones_;       // D
  Vector<R> exponents_;  // of the balancing
};

}  // namespace kobalt::impl::inline KOBALT_ABI
