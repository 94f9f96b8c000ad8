// The SVD of a square matrix of a static size up to 8, in one thread's registers.
//
// One-sided Jacobi turns the columns of A V orthogonal, each relative to its own length, and they
// are then U times S. A column that decays into noise stops at a floor. A QR of the columns,
// longest first, then gives a U that is orthonormal at any rank. Hestenes, J. SIAM 6 (1958).
#pragma once

#include "kobalt/algorithm/svd.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The rounds of a sweep over N columns count up to this, a power of two.
template <int N>
inline constexpr int rounds_end = N <= 4 ? 4 : 8;

/// Scaled up by this, a product of two squared norms at the floor is normal in float.
template <Number T>
inline constexpr Float<T> svd_headroom = sizeof(Float<T>) == 4 ? 1 << 24 : 1;

/// A column of A V, the same column of V, and the squared norm of the first.
template <Number T, int N>
struct JacobiColumn {
  T a[N];
  T v[N];
  Real<T> norm2;

  KOBALT_INLINE void measure() {
    norm2 = abs2(a[0]);
    KOBALT_UNROLL
    for (int i = 1; i < N; ++i) norm2 = add_abs2(a[i], norm2);
  }
};

/// f(p, column p, column q) for the pairs of one round, those with p XOR q = round.
template <Number T, int N, class F>
KOBALT_INLINE void each_pair(JacobiColumn<T, N> (&columns)[N], int round, const F& f) {
  KOBALT_UNROLL
  for (int p = 0; p < N; ++p) {
    const int q = p ^ round;
    if (p < q && q < N) f(p, columns[p], columns[q % N]);
  }
}

template <bool WithV, Number T, int N>
KOBALT_INLINE Result<T> one_sided_jacobi(JacobiColumn<T, N> (&columns)[N], const Stopping& stopping,
                                         const Real<T>& floor2) {
  using R = Real<T>;
  const R ignored2(N * abs2(stopping.tolerance<T>(2)));
  const R settled2(stopping.tolerance<T>(2) / 2);

  Index<T> sweeps(0);
  Mask<T> active(true);
  for (int sweep = 0; static_cast<std::int64_t>(sweep) * N < stopping.max_steps; ++sweep) {
    sweeps = select(active, Index<T>(sweep + 1), sweeps);
    Mask<T> unsettled(false);
    // A round's pairs are disjoint: finding their rotations first lets the square roots overlap.
    KOBALT_UNROLL
    for (int round = 1; round < rounds_end<N>; ++round) {
      Rotation<T> rotations[N];
      each_pair(columns, round, [&](int p, JacobiColumn<T, N>& x, JacobiColumn<T, N>& y) {
        ColumnPair<T> pair{x.norm2, y.norm2, product(conjugate(x.a[0]), y.a[0])};
        KOBALT_UNROLL
        for (int i = 1; i < N; ++i) pair.xy = mul_add(conjugate(x.a[i]), y.a[i], pair.xy);
        // Both carried norms may have cancelled to zero, or below.
        const R longer2 = larger(larger(pair.xx, pair.yy), floor2);
        const R least2 = larger(ignored2 * abs2(smaller(pair.xx, pair.yy)), floor2 * longer2);
        const Mask<T> needed = active && abs2(pair.xy) > least2;
        rotations[p] = pair.step(needed, settled2, unsettled);
        x.norm2 = pair.xx;
        y.norm2 = pair.yy;
      });
      each_pair(columns, round, [&](int p, JacobiColumn<T, N>& x, JacobiColumn<T, N>& y) {
        KOBALT_UNROLL
        for (int i = 0; i < N; ++i) {
          rotations[p].apply(x.a[i], y.a[i]);
          if constexpr (WithV) rotations[p].apply(x.v[i], y.v[i]);
        }
      });
    }
    KOBALT_UNROLL
    for (int j = 0; j < N; ++j) columns[j].measure();
    active = unsettled;
    if (!any(active)) break;
  }
  return {sweeps, !active, Mask<T>(true)};
}

template <Number T, int N>
KOBALT_INLINE void longest_first(JacobiColumn<T, N> (&columns)[N]) {
  KOBALT_UNROLL
  for (int pass = 0; pass < N; ++pass) {
    KOBALT_UNROLL
    for (int j = pass % 2; j + 1 < N; j += 2) {
      const Mask<T> swap = columns[j + 1].norm2 > columns[j].norm2;
      const auto exchange = [&](auto& x, auto& y) {
        const auto old_x = x;
        x = select(swap, y, x);
        y = select(swap, old_x, y);
      };
      exchange(columns[j].norm2, columns[j + 1].norm2);
      KOBALT_UNROLL
      for (int i = 0; i < N; ++i) {
        exchange(columns[j].a[i], columns[j + 1].a[i]);
        exchange(columns[j].v[i], columns[j + 1].v[i]);
      }
    }
  }
}

/// The Q of the columns' QR, with signs that make R's diagonal non-negative, where it is `wanted`.
template <Number T, int N>
KOBALT_INLINE void orthonormalise(const JacobiColumn<T, N> (&columns)[N], const Mask<T>& wanted,
                                  Matrix<T> u) {
  using R = Real<T>;
  T qr[N][N];
  T q[N][N];
  T tau[N];
  for_each_entry(Thread{}, Shape{N, N}, [&](int i, int j) { qr[i][j] = columns[j].a[i]; });
  householder_qr(Unrolled<N>{}, slice(qr), slice(tau));
  expand_q(Unrolled<N>{}, slice(qr).as_const(), slice(tau).as_const(), slice(q));
  for_each_entry(Thread{}, Shape{N, N}, [&](int i, int j) {
    u(i, j) = select(wanted, select(re(qr[j][j]) < R(0), -q[i][j], q[i][j]), u(i, j));
  });
}

/// The SVD of an N x N matrix. Without `Vectors`, out.u and out.v must be empty.
template <int N, bool Vectors, Number T>
KOBALT_INLINE Result<T> register_svd(Matrix<const T> input, const SvdFactors<T>& out,
                                     Stopping stopping) {
  const Scaling<T> scaling(largest_exponent(Thread{}, input.block(0, 0, N, N)));
  if constexpr (!Packed<T>) stopping.absolute = scaling.tolerance(stopping.absolute);
  using R = Real<T>;
  constexpr Float<T> headroom = svd_headroom<T>;
  JacobiColumn<T, N> columns[N];
  R total2(abs2(headroom * Scaling<T>::least_norm));
  KOBALT_UNROLL
  for (int j = 0; j < N; ++j) {
    KOBALT_UNROLL
    for (int i = 0; i < N; ++i) {
      columns[j].a[i] = R(headroom) * scaling.apply(input(i, j));
      columns[j].v[i] = i == j ? T(1) : T(0);
    }
    columns[j].measure();
    total2 = total2 + columns[j].norm2;
  }
  constexpr Float<T> epsilon2 = epsilon<T> * epsilon<T>;
  const R floor2 = larger(R(epsilon2 * epsilon2) * total2,
                          R(abs2(headroom * static_cast<Float<T>>(stopping.absolute))));
  Result<T> outcome = one_sided_jacobi<Vectors>(columns, stopping, floor2);
  longest_first(columns);
  KOBALT_UNROLL
  for (int j = 0; j < N; ++j) out.s[j] = R(1 / headroom) * square_root(columns[j].norm2);
  if constexpr (Vectors) {
    if (!out.u.empty()) {
      KOBALT_UNROLL
      for (int j = 0; j < N; ++j) {
        const R unit = roots(larger(columns[j].norm2, floor2)).inverse;
        KOBALT_UNROLL
        for (int i = 0; i < N; ++i) out.u(i, j) = unit * columns[j].a[i];
      }
      const Mask<T> oblique = !(outcome.succeeded && R(epsilon2) * columns[N - 1].norm2 > floor2) ||
                              Mask<T>(stopping.relative > 0);
      if (any(oblique)) orthonormalise(columns, oblique, out.u);
    }
    if (!out.v.empty()) {
      for_each_entry(Thread{}, Shape{N, N},
                     [&](int i, int j) { out.v(i, j) = conjugate(columns[j].v[i]); });
    }
  }
  outcome.finite = restore_scale(Thread{}, scaling, out.s.first(N), out.u, out.v);
  return outcome;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
