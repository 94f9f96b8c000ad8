// Cholesky's factorisation in its bordered form: a strip of rows of L is a substitution with the
// earlier ones, which goes on through the strip's own triangle. It rounds as a pack does.
// Golub and Van Loan, Matrix Computations, 4th edition, section 4.2.
// LAPACK's counterparts are potrf and pbtrf.
#pragma once

#include "kobalt/algorithm/cholesky.hpp"
#include "kobalt/kernel/simd/real_pack.hpp"
#include "src/cpu/single/steps.hpp"
#include "src/cpu/single/strip.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// It works on U = L^T, whose rows are contiguous. A band of that `width` must have zeros in a
/// strip's width of further diagonals on each side. Returns the number of positive pivots, and
/// leaves the rows from there on unfinished.
template <Scalar T>
int factor_in_strips(Matrix<T> u, int width) {
  using R = Real<T>;
  using P = RealPackOf<R, native::lanes<R>, false>;  // for the roots that a pack takes
  const int n = u.rows;
  const Scratch<R> inverses(n);
  Mask<P> definite(true);
  int good = 0;
  const int most_rows = smaller(n, width + widest_strip<T>);
  in_strips<T>(most_rows, n, [&](int first, int cols, const auto& strip) {
    // The diagonal waits aside, while its place sums the squares.
    R diagonal[widest_strip<T>];
    for (int j = 0; j < cols; ++j) {
      diagonal[j] = re(u(first + j, first + j));
      for_each_span<T>(j + 1, [&](auto span) KOBALT_BODY {
        span.store(&u(first + j, first), typename Span<T>::V{});
      });
    }
    const int top = larger(first - width, 0);
    const int rows = first + cols - top;
    R* const inverse = inverses.data + top;
    const auto divide = [&, known = first - top](int i, auto& row) KOBALT_BODY {
      constexpr int spans = sizeof row / sizeof row[0];
      if (const int j = i - known; j >= 0) {
        R sums[spans * native::lanes<R>];
        unrolled<spans>([&](int s)
                            KOBALT_BODY { native::store(&sums[s * native::lanes<R>], row[s]); });
        const Roots<P> pivot = cholesky_pivot(P(diagonal[j] + sums[parts<T> * j]), definite);
        diagonal[j] = pivot.root[0];
        inverse[i] = pivot.inverse[0];
        good += all(definite) ? 1 : 0;
      }
      unrolled<spans>([&](int s) KOBALT_BODY { row[s] *= inverse[i]; });
    };
    strip.solve({u.block(top, top, rows, rows).transposed().as_const(), true},
                u.block(top, first, rows, cols), divide);
    for (int j = 0; j < cols; ++j) u(first + j, first + j) = T(diagonal[j]);
  });
  return good;
}

template <Scalar T>
bool Steps<T>::factor_columns(Matrix<T> a) {
  const int good = factor_in_strips(a.transposed(), a.rows);
  const Matrix<T> failed = a.from(good, good);
  for_each_entry(Thread{}, failed.shape(), Entries::lower,
                 [&](int i, int j) { failed(i, j) = T(0); });
  return failed.empty();
}

template <Scalar T>
bool Steps<T>::factor_band_columns(Matrix<T> a, int width) {
  constexpr int margin = widest_strip<T>;
  const int n = a.rows;
  width = smaller(width, n);
  const Scratch<T> padded({n, width + 2 * margin + 1}, true);
  const Matrix<T> u = unbanded(padded.transposed(), margin, n).transposed();
  const auto in_band = [&](Matrix<T> l, int j) {
    return l.block(j, j, smaller(width + 1, n - j), 1);
  };
  padded.clear();
  for (int j = 0; j < n; ++j) Blas<T>::copy(in_band(a, j).as_const(), in_band(u.transposed(), j));
  const int good = factor_in_strips(u, width);
  for (int j = 0; j < n; ++j) {
    if (j == good) padded.clear();
    Blas<T>::copy(in_band(u.transposed(), j).as_const(), in_band(a, j));
  }
  return good == n;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
