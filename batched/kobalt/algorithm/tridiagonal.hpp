// A tridiagonal system, by elimination with partial pivoting. Each pivot's row is divided by it, so
// U has a unit diagonal, and the way back needs no division.
// Golub and Van Loan, Matrix Computations, 4th edition, section 4.3.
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

/// The way down. It holds the row that has not been a pivot's yet.
template <Number T>
struct TridiagonalElimination {
  T head{0};
  T next{0};
  Mask<T> lost{false};  ///< `head` is zero, or no more than the rounding of a cancellation
  Mask<T> regular{true};
  Index<T> top{0};  ///< the largest exponent field of a pivot, to which every NaN and Inf comes

  KOBALT_INLINE Mask<T> finite() const { return top < Index<T>(Format<Float<T>>::special); }

  /// Takes in the rows from `first` to `last` - 1, with one column b, which x may be.
  KOBALT_INLINE void advance(const Tridiagonal<T>& a, bool keeps_u, Vector<const T> b, Vector<T> x,
                             int first, int last) {
    const int n = a.diagonal.size;
    // Each step's rounding may reach the last pivot undiminished, and with the same sign.
    const Real<T> noise(
        smaller((4 + 2 * static_cast<Float<T>>(n)) * epsilon<T>, square_root(epsilon<T>)));
    const auto upper = [&](int i) KOBALT_BODY { return i < n - 1 ? T(a.upper[i]) : T(0); };
    T side = first == 0 ? T(b[0]) : T(x[first - 1]);
    if (first == 0) {
      head = a.diagonal[0];
      next = upper(0);
      lost = is_zero(head);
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
          regular = regular && !(lost && (is_zero(left) || is_zero(next)));
          const Mask<T> exchanged = pivot_size(left) > pivot_size(head);
          const Reciprocal<T> divide = take_pivot(select(exchanged, left, head));
          const T factor = -select(exchanged, head, left);
          const T near = divide(select(exchanged, middle, next));
          const T far = divide(select(exchanged, right, T(0)));
          const T known = divide(select(exchanged, given, side));
          const T before = select(exchanged, next, middle);
          head = mul_add(factor, near, before);
          next = select(exchanged, T(product(factor, far)), right);
          side = mul_add(factor, known, select(exchanged, side, given));
          lost = !(pivot_size(head) > noise * pivot_size(before));
          x[i - 1] = known;
          if (keeps_u) {
            a.near[i - 1] = near;
            a.far[i - 1] = far;
          }
        });
    if (last == n) {
      regular = regular && !lost;
      side = take_pivot(head)(side);
    }
    x[last - 1] = side;
  }

 private:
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
KOBALT_INLINE Outcome<T> solve_tridiagonal(const W& worker, const Tridiagonal<T>& a,
                                           Matrix<const T> b, Matrix<T> x) {
  using R = Real<T>;
  const int n = a.diagonal.size;
  if (n == 0) return direct_outcome<T>(Mask<T>(true));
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
  return direct_outcome<T>(finite, solved, Status::singular);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
