// Eigenvalues and vectors of a Hermitian matrix of a static size up to 8, in one thread's
// registers, by two-sided Jacobi. Unlike a closed form, it is as good at repeated values as at
// others.
// Golub and Van Loan, Matrix Computations, 4th edition, section 8.5.
#pragma once

#include "kobalt/algorithm/hermitian_eigen.hpp"
#include "kobalt/kernel/register_svd.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The matrix is scaled up by so many bits, to leave the squares of its small entries in range.
template <Number T>
inline constexpr int eigen_headroom = Format<Float<T>>::bias * 2 / 5;

/// Whether entry (p, q) counts beside its own two on the diagonal.
template <Number T, int N>
KOBALT_INLINE Mask<T> is_coupled(const JacobiColumn<T, N> (&columns)[N], int p, int q,
                                 const Real<T>& tolerance2) {
  return abs2(columns[q].a[p]) > mul_add(tolerance2, magnitude(columns[p].norm2 * columns[q].norm2),
                                         Real<T>(safe_square<T>));
}

/// Annihilates entry (p, q), for p < q. Only the entries above the diagonal are kept, and each
/// column's `norm2` is its diagonal entry.
template <int P, int Q, Number T, int N>
KOBALT_INLINE void rotate_both_sides(JacobiColumn<T, N> (&columns)[N], const Real<T>& tolerance2,
                                     const Mask<T>& active) {
  constexpr int p = P;
  constexpr int q = Q;
  JacobiColumn<T, N>& x = columns[p];
  JacobiColumn<T, N>& y = columns[q];
  // An entry that calls for no sweep may still be all of a small entry of the vectors.
  const Real<T> least2 = smaller(abs2(x.norm2), abs2(y.norm2));
  const Mask<T> needed =
      active && abs2(y.a[p]) > mul_add(tolerance2, least2, Real<T>(safe_square<T>));
  ColumnPair<T> pair{x.norm2, y.norm2, y.a[p]};
  const Rotation<T> rotation = pair.orthogonalise(needed);
  x.norm2 = pair.xx;
  y.norm2 = pair.yy;
  y.a[p] = select(needed, T(0), y.a[p]);
  KOBALT_UNROLL
  for (int i = 0; i < N; ++i) {
    rotation.apply(x.v[i], y.v[i]);
    if (i == p || i == q) continue;
    T in_x = i < p ? x.a[i] : conjugate(columns[i].a[p]);
    T in_y = i < q ? y.a[i] : conjugate(columns[i].a[q]);
    rotation.apply(in_x, in_y);
    (i < p ? x.a[i] : columns[i].a[p]) = i < p ? in_x : conjugate(in_x);
    (i < q ? y.a[i] : columns[i].a[q]) = i < q ? in_y : conjugate(in_y);
  }
}

/// One sweep as a round robin, from this pair on. nvcc would leave so large a loop rolled, and the
/// matrix in memory.
template <int Round = 1, int P = 0, Number T, int N>
KOBALT_INLINE void sweep_in_rounds([[maybe_unused]] JacobiColumn<T, N> (&columns)[N],
                                   [[maybe_unused]] const Real<T>& tolerance2,
                                   [[maybe_unused]] const Mask<T>& active) {
  if constexpr (Round < rounds_end<N>) {
    if constexpr (P < (P ^ Round) && (P ^ Round) < N)
      rotate_both_sides<P, P ^ Round>(columns, tolerance2, active);
    sweep_in_rounds<Round + (P + 1) / N, (P + 1) % N>(columns, tolerance2, active);
  }
}

/// The same row by row, which takes more sweeps. On a graded matrix it is Gaussian elimination from
/// one end, whereas a round robin lets the entries of an indefinite one grow. To 3 x 3, the two
/// orders are one.
template <int P = 0, int Q = 1, Number T, int N>
KOBALT_INLINE void sweep_by_rows([[maybe_unused]] JacobiColumn<T, N> (&columns)[N],
                                 [[maybe_unused]] const Real<T>& tolerance2,
                                 [[maybe_unused]] const Mask<T>& active) {
  if constexpr (Q < N) {
    rotate_both_sides<P, Q>(columns, tolerance2, active);
    sweep_by_rows<(Q + 1 < N ? P : P + 1), (Q + 1 < N ? Q + 1 : P + 2)>(columns, tolerance2,
                                                                        active);
  }
}

/// v may be empty.
template <int N, Number T>
KOBALT_INLINE Result<T> register_eigen(Matrix<const T> input, Vector<Real<T>> w, Matrix<T> v,
                                       const Stopping& stopping) {
  using R = Real<T>;
  Index<T> top(0);
  KOBALT_UNROLL
  for (int t = 0; t < N * N; ++t) {
    if (t % N <= t / N) top = larger(top, hermitian_field(input, t / N, t % N));
  }
  const Scaling<T> scaling(top);
  JacobiColumn<T, N> columns[N];
  const R lift =
      power_of_two(Index<T>(Format<Float<T>>::bias + eigen_headroom<T>), std::type_identity<R>{});
  Index<T> least = top;  // of the diagonal, where that is not zero
  KOBALT_UNROLL
  for (int j = 0; j < N; ++j) {
    KOBALT_UNROLL
    for (int i = 0; i < N; ++i) {
      columns[j].a[i] = lift * scaling.apply(hermitian_entry(input, i, j));
      columns[j].v[i] = i == j ? T(1) : T(0);
    }
    columns[j].norm2 = re(columns[j].a[j]);
    const Index<T> field = exponent_field(re(input(j, j)));
    least = select(field > Index<T>(0), smaller(least, field), least);
  }
  const R tolerance2(abs2(stopping.tolerance<T>(4)));

  Result<T> outcome{Index<T>(0), Mask<T>(true), Mask<T>(true)};
  outcome.needs_fallback = top - least > Index<T>(2 * eigen_headroom<T> - 24);
  for (int sweep = 0;; ++sweep) {
    Mask<T> active(false);
    KOBALT_UNROLL
    for (int q = 1; q < N; ++q) {
      KOBALT_UNROLL
      for (int p = 0; p < N; ++p) {
        if (p < q) active = active || is_coupled(columns, p, q, tolerance2);
      }
    }
    outcome.succeeded = !active;
    if (!any(active) || static_cast<std::int64_t>(sweep) * N >= stopping.max_steps) break;
    outcome.sweeps = select(active, Index<T>(sweep + 1), outcome.sweeps);
    if constexpr (N > 3) {
      if (top - least > (sizeof(Float<T>) == 4 ? 12 : 16)) {
        sweep_by_rows(columns, tolerance2, active);
        continue;
      }
    }
    sweep_in_rounds(columns, tolerance2, active);
  }

  longest_first(columns);
  KOBALT_UNROLL
  for (int j = 0; j < N; ++j) {
    w[j] = columns[N - 1 - j].norm2 * (R(1) / lift);
    KOBALT_UNROLL
    for (int i = 0; i < N; ++i) {
      if (!v.empty()) v(i, j) = columns[N - 1 - j].v[i];
    }
  }
  outcome.finite = restore_scale(Thread{}, scaling, w.first(N), v, Matrix<T>{});
  return outcome;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
