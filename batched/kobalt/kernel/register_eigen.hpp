// Eigenvalues and vectors of a Hermitian matrix of a static size up to 8, in one thread's
// registers, by two-sided Jacobi. Unlike a closed form, it is as good at repeated values as at
// others.
// Golub and Van Loan, Matrix Computations, 4th edition, section 8.5.
#pragma once

#include "kobalt/algorithm/hermitian_eigen.hpp"
#include "kobalt/kernel/register_svd.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Annihilates entry (p, q). Each column's `norm2` is its diagonal entry.
template <Number T, int N>
KOBALT_INLINE void rotate_both_sides(JacobiColumn<T, N> (&columns)[N], int p, int q,
                                     const Mask<T>& needed) {
  JacobiColumn<T, N>& x = columns[p];
  JacobiColumn<T, N>& y = columns[q];
  ColumnPair<T> pair{x.norm2, y.norm2, y.a[p]};
  const Rotation<T> rotation = pair.orthogonalise(needed);
  x.norm2 = pair.xx;
  y.norm2 = pair.yy;
  y.a[p] = select(needed, T(0), y.a[p]);
  x.a[q] = conjugate(y.a[p]);
  unrolled<N>([&](int i) {
    rotation.apply(x.v[i], y.v[i]);
    if (i == p || i == q) return;
    rotation.apply(x.a[i], y.a[i]);
    columns[i].a[p] = conjugate(x.a[i]);
    columns[i].a[q] = conjugate(y.a[i]);
  });
}

/// v may be empty.
template <int N, Number T>
KOBALT_INLINE Outcome<T> register_eigen(Matrix<const T> input, Vector<Real<T>> w, Matrix<T> v,
                                        const Stopping& stopping) {
  using R = Real<T>;
  const Scaling<T> scaling(largest_exponent(Thread{}, input.block(0, 0, N, N), Entries::lower));
  JacobiColumn<T, N> columns[N];
  R total2(0);
  unrolled<N>([&](int j) {
    unrolled<N>([&](int i) {
      columns[j].a[i] = scaling.apply(hermitian_entry(input, i, j));
      columns[j].v[i] = i == j ? T(1) : T(0);
      total2 = add_abs2(columns[j].a[i], total2);
    });
    columns[j].norm2 = re(columns[j].a[j]);
  });
  const R negligible2 = abs2(negligible_size<T>(stopping, 1, square_root(total2)));
  const auto each_coupling = [&](const auto& f) {
    unrolled<rounds_end<N> - 1>([&](int round) {
      each_pair(columns, round + 1, [&](int p, JacobiColumn<T, N>&, JacobiColumn<T, N>& y) {
        f(p, (p ^ (round + 1)) % N, abs2(y.a[p]) > negligible2);
      });
    });
  };

  Outcome<T> outcome{Index<T>(0), Mask<T>(true), Mask<T>(true)};
  for (int sweep = 0;; ++sweep) {
    Mask<T> active(false);
    each_coupling([&](int, int, const Mask<T>& coupled) { active = active || coupled; });
    outcome.converged = !active;
    if (!any(active) || static_cast<std::int64_t>(sweep) * N >= stopping.max_steps) break;
    outcome.sweeps = select(active, Index<T>(sweep + 1), outcome.sweeps);
    each_coupling(
        [&](int p, int q, const Mask<T>& coupled) { rotate_both_sides(columns, p, q, coupled); });
  }

  longest_first(columns);
  unrolled<N>([&](int j) {
    w[j] = columns[N - 1 - j].norm2;
    if (!v.empty()) unrolled<N>([&](int i) { v(i, j) = columns[N - 1 - j].v[i]; });
  });
  outcome.finite = restore_scale(Thread{}, scaling, w.first(N), v, Matrix<T>{});
  return outcome;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
