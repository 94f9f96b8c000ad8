// Eigenvalues and vectors of a graded Hermitian matrix. A pivoted factorisation writes it as
// G^H J G, where J holds signs, and one-sided Jacobi makes the rows of G orthogonal. They are then
// the vectors, and their squared lengths the values. So each value of a definite matrix is accurate
// relative to itself, in any order of the unknowns, which a plain reduction to tridiagonal form
// does not achieve. Demmel and Veselić, SIAM J. Matrix Anal. Appl. 13 (1992); Slapničar, Linear
// Algebra Appl. 358 (2003). LAPACK has no counterpart.
#pragma once

#include "kobalt/algorithm/graded_jacobi.hpp"
#include "kobalt/algorithm/graded_ldl.hpp"
#include "kobalt/algorithm/hermitian_eigen.hpp"
#include "kobalt/step/shift.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Row i of G is that of D^-1 U, with the root of its pivot as the weight. Where the pivot is zero
/// it goes on as a row of the identity, and ends up orthogonal to the rest.
template <RealNumber R>
struct RowPivots : Vector<R> {
  static constexpr bool has_signs = true;

  KOBALT_INLINE static PairWeights<R> compare(const R& of_x, const R& of_y) {
    constexpr Float<R> least = epsilon<R> / 32;
    const R x = larger(magnitude(of_x), R(std::numeric_limits<Float<R>>::min()));
    const R y = larger(magnitude(of_y), R(std::numeric_limits<Float<R>>::min()));
    const R down = R(1) / larger(x, y);
    const R y2 = larger(R(down * y), R(least * least));
    return {larger(R(down * x), R(least * least)),
            negate_if(of_x < R(0), negate_if(of_y < R(0), y2)), R(0)};
  }
};

/// As `hermitian_eigen`, for a matrix that is not empty.
template <Worker W, Number T>
KOBALT_INLINE Result<T> graded_eigen(const W& worker, Matrix<const T> input, Matrix<T> a,
                                     Vector<T> work, Vector<Real<T>> w, Matrix<T> v,
                                     const Stopping& stopping) {
  using R = Real<T>;
  using I = Index<T>;
  using F = Format<Float<T>>;
  const int n = w.size;
  // Near the top of the range, the small entries have all of it below them.
  const I top = largest_hermitian_field(worker, input);
  const I shift = I(F::special - 1 - growth_headroom) - top;
  worker.sync();
  for_each_entry(worker, a.shape(), Entries::lower, [&](int i, int j) KOBALT_BODY {
    const T x =
        select(top < I(F::special), times_power_of_two(hermitian_entry(input, i, j), shift), T(0));
    a(j, i) = conjugate(x);
    a(i, j) = x;
  });
  worker.sync();
  const GradedLdl<T> ldl(a, w, v);
  ldl.factor(worker);

  const RowPivots<R> pivots{real_parts(work)};
  const R first(1 << stored_row_bits);
  worker.for_each(n, [&](int i) KOBALT_BODY {
    pivots[i] = re(a(i, i));
    const R inverse = GradedLdl<T>::reciprocal(re(a(i, i)));
    for (int j = 0; j < n; ++j) a(i, j) = j <= i ? T(0) : first * (inverse * a(i, j));
    a(i, i) = T(first);
  });
  worker.sync();
  Result<T> outcome = orthogonalise_triangle(worker, GradedRows<T, RowPivots<R>>{a, pivots, {}, w},
                                             !v.empty(), stopping);
  worker.for_each(n, [&](int i) KOBALT_BODY {
    const R length2 = larger(squared_norm(Thread{}, a.row(i)), R(safe_square<T>));
    w[i] = times_power_of_two(R(pivots[i] * (length2 / abs2(first))), -shift);
    const R inverse = R(1) / square_root(length2);
    for (int j = 0; j < v.rows; ++j) a(i, j) = inverse * a(i, j);
  });
  worker.sync();
  if (!v.empty()) {
    ldl.undo(worker, a);
    for_each_entry(worker, v.shape(),
                   [&](int i, int j) KOBALT_BODY { v(i, j) = conjugate(a(j, i)); });
    worker.sync();
  }

  sort_ascending(worker, w, v);
  outcome.finite =
      larger(top, larger(exponent_field(w[0]), exponent_field(w[n - 1]))) < I(F::special);
  worker.sync();
  if (!all(outcome.finite)) {
    fill_nan_if(worker, !outcome.finite, as_column(w));
    fill_nan_if(worker, !outcome.finite, v);
  }
  return outcome;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
