// A tridiagonal system, by elimination with partial pivoting. Each pivot's row is divided by it, so
// U has a unit diagonal, and the way back needs no division.
// Golub and Van Loan, Matrix Computations, 4th edition, section 4.3.
// LAPACK's counterpart is gtsv.
#pragma once

#include "kobalt/step/band.hpp"
#include "kobalt/step/pivot.hpp"
#include "kobalt/step/stopping.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Number T>
struct Tridiagonal {
  Vector<const T> lower;
  Vector<const T> diagonal;
  Vector<const T> upper;
  /// U's first and second diagonals above the main one. They may be `lower` and `diagonal`.
  Vector<T> near;
  Vector<T> far;
};

/// How far rounding A's entries could move the entry that the elimination has just formed, to first
/// order and with their errors independent: the test of noise_pivot.hpp, as a recurrence. Exchanges
/// only scale the row that is carried along, so the recurrence is the same with them.
template <RealNumber R>
struct CarriedNoise {
  R gain2{
      0};  ///< the variance that came from earlier rows, in epsilons, is this times `lower` squared
  R lower{0};
  R upper{0};
  R own{0};     ///< the terms of its own subtraction if they cancel, times `shrink`
  R shrink{1};  ///< of the row, by an exchange

  KOBALT_INLINE R variance(const R& unit) const {
    return mul_add(abs2(lower * unit), gain2, abs2(own * unit));
  }

  /// `inverse` is of the step's pivot.
  KOBALT_INLINE void step(const R& inverse, const R& new_lower, const R& new_upper,
                          const R& new_shrink, const R& terms) {
    constexpr Float<R> most = 1 / (epsilon<R> * epsilon<R> * epsilon<R>);
    *this = {smaller(abs2(upper * inverse) * variance(inverse), R(most)), new_lower, new_upper,
             new_shrink * terms, new_shrink};
  }
};

/// The way down, as LAPACK's gtsv. It holds the row that has not been a pivot's yet.
template <Number T>
struct TridiagonalElimination {
  using R = Real<T>;
  T head{0};
  T next{0};
  R cancelled{0};  ///< the size of what `head` was before its last subtraction
  CarriedNoise<R> noise;
  Mask<T> regular{true};
  Index<T> top{0};  ///< the largest exponent field of a pivot, to which every NaN and Inf comes

  KOBALT_INLINE Mask<T> finite() const { return top < Index<T>(Format<Float<T>>::special); }

  /// Takes in the rows from `first` to `last` - 1, with one column b, which x may be.
  KOBALT_INLINE void advance(const Tridiagonal<T>& a, bool keeps_u, Vector<const T> b, Vector<T> x,
                             int first, int last) {
    const int n = a.diagonal.size;
    const auto upper = [&](int i) KOBALT_BODY { return i < n - 1 ? T(a.upper[i]) : T(0); };
    T side = first == 0 ? T(b[0]) : T(x[first - 1]);
    if (first == 0) {
      head = a.diagonal[0];
      next = upper(0);
      noise.upper = pivot_size(next);
    }
    const auto load = [&](int i) KOBALT_BODY {
      return Kokkos::Array<T, 4>{a.lower[i - 1], a.diagonal[i], upper(i), b[i]};
    };
    loads_ahead<steps_at_once<T>(6)>(
        larger(first, 1), last, load, [&](int i, const auto& row) KOBALT_BODY {
          const T& left = row[0];
          const T& middle = row[1];
          const T& right = row[2];
          const T& given = row[3];
          require_head(is_zero(left) || is_zero(next), n);
          const Mask<T> exchanged = pivot_size(left) > pivot_size(head);
          const T pivot = select(exchanged, left, head);
          const T other = select(exchanged, head, left);
          const Reciprocal<T> divide = take_pivot(pivot);
          const T factor = -multiplier(other, pivot, divide);
          const T beside = select(exchanged, middle, next);
          const T beyond = select(exchanged, right, T(0));
          const T above = select(exchanged, given, side);
          const T near = divide(beside);
          const T far = divide(beyond);
          const T known = divide(above);
          const T before = select(exchanged, next, middle);
          head = mul_add(factor, beside, before);
          next = select(exchanged, T(product(factor, beyond)), right);
          side = mul_add(factor, above, select(exchanged, side, given));
          cancelled = pivot_size(before);
          noise.step(divide.scale * pivot_size(divide.inverse), pivot_size(left), pivot_size(right),
                     select(exchanged, pivot_size(factor), R(1)), cancelled + cancelled);
          x[i - 1] = known;
          if (keeps_u) {
            a.near[i - 1] = near;
            a.far[i - 1] = far;
          }
        });
    if (last == n) {
      require_head(Mask<T>(true), n);
      side = take_pivot(head)(side);
    }
    x[last - 1] = side;
  }

 private:
  /// other / pivot, which is exact wherever it can be.
  KOBALT_INLINE static T multiplier(const T& other, [[maybe_unused]] const T& pivot,
                                    [[maybe_unused]] const Reciprocal<T>& divide) {
    if constexpr (RealNumber<T>) {
      return other / one_for_zero(pivot);
    } else {
      const T rough = divide(other);
      return rough + divide(mul_add(T(-rough), pivot, other));
    }
  }

  /// Where a block of the matrix `ends` at `head`, that must be neither zero nor noise.
  KOBALT_INLINE void require_head(const Mask<T>& ends, int n) {
    const R size = pivot_size(head);
    const Mask<T> small = ends && !(size > R(0x1p-7) * cancelled);
    if (KOBALT_LIKELY(!any(small))) return;
    // Constant coefficients round alike, so their errors add up in full.
    const R alike(
        smaller((2 + static_cast<Float<T>>(n) / 2) * epsilon<T>, square_root(epsilon<T>)));
    const Mask<T> stands = size > alike * cancelled &&
                           noise.variance(R(epsilon<T>) / one_for_zero(size)) < abs2(noise.shrink);
    regular = regular && (stands || !small);
  }

  KOBALT_INLINE Reciprocal<T> take_pivot(const T& pivot) {
    top = larger(top, exponent_field(pivot));
    return Reciprocal<T>(pivot, true);
  }
};

/// The way back, for the rows from `first` to `last` - 1 counted from the end. A NaN or an Inf
/// anywhere reaches x[0].
template <Number T>
KOBALT_INLINE void substitute_tridiagonal(const Tridiagonal<T>& a, Vector<T> x, int first,
                                          int last) {
  const int start = x.size - 1 - larger(first, 1);
  T one_on = x[start + 1];
  T two_on = first > 1 ? T(x[start + 2]) : T(0);
  const auto load = [&](int step) KOBALT_BODY {
    const int i = x.size - 1 - step;
    return Kokkos::Array<T, 3>{x[i], a.near[i], a.far[i]};
  };
  loads_ahead<steps_at_once<T>(3)>(
      larger(first, 1), last, load, [&](int step, const auto& row) KOBALT_BODY {
        const T found = mul_add(T(-row[1]), one_on, mul_add(T(-row[2]), two_on, row[0]));
        two_on = one_on;
        x[x.size - 1 - step] = one_on = found;
      });
}

/// x = A^-1 b, or NaN. Each column goes down by itself, and the first leaves U and the verdict, for
/// which `far` has n entries.
template <Worker W, Number T>
KOBALT_INLINE Result<T> solve_tridiagonal(const W& worker, const Tridiagonal<T>& a,
                                          Matrix<const T> b, Matrix<T> x) {
  using R = Real<T>;
  const int n = a.diagonal.size;
  if (n == 0) return direct_result<T>(Mask<T>(true));
  const Vector<T> posted{a.far.from(n - 1).data, n, 0};
  worker.for_each(larger(x.cols, 1), [&](int j) KOBALT_BODY {
    TridiagonalElimination<T> down;
    const bool has_b = x.cols > 0;
    down.advance(a, j == 0, has_b ? b.col(j) : a.diagonal, has_b ? x.col(j) : posted, 0, n);
    if (j == 0) posted[0] = T(select(down.finite(), select(down.regular, R(0), R(1)), R(2)));
  });
  worker.sync();
  worker.for_each(x.cols, [&](int j) KOBALT_BODY { substitute_tridiagonal(a, x.col(j), 0, n); });
  worker.sync();
  const R verdict = re<T>(posted[0]);
  const Mask<T> x_finite = is_finite(Thread{}, x.block(0, 0, 1, x.cols));
  const Mask<T> finite = verdict < R(2) && x_finite;
  const Mask<T> solved = verdict == R(0) && x_finite;
  worker.sync();
  if (!all(solved)) fill_nan_if(worker, !solved, x);
  return direct_result<T>(finite, solved, Status::singular);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
