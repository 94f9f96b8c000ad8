// What an application would write for itself. A matrix is anything with `(i, j)`, and none of these
// scales, or looks for NaN or a singular matrix.
#pragma once

#include <Kokkos_Core.hpp>
#include <kobalt/core/config.hpp>

namespace perf::by_hand {

template <int N>
struct Local {
  double at[N][N];
  KOKKOS_FORCEINLINE_FUNCTION double& operator()(int i, int j) { return at[i][j]; }
};

/// The adjugate, written out, and the determinant.
template <int N, class A>
KOKKOS_FORCEINLINE_FUNCTION double adjugate(A&& a, Local<N>& c) {
  if constexpr (N == 2) {
    c = {{{a(1, 1), -a(0, 1)}, {-a(1, 0), a(0, 0)}}};
    return a(0, 0) * c(0, 0) + a(0, 1) * c(1, 0);
  } else if constexpr (N == 3) {
    const auto of = [&](int i, int k, int j, int l) {
      return a(i, j) * a(k, l) - a(i, l) * a(k, j);
    };
    c = {{{of(1, 2, 1, 2), of(2, 0, 1, 2), of(0, 1, 1, 2)},
          {of(1, 2, 2, 0), of(2, 0, 2, 0), of(0, 1, 2, 0)},
          {of(1, 2, 0, 1), of(2, 0, 0, 1), of(0, 1, 0, 1)}}};
    return a(0, 0) * c(0, 0) + a(0, 1) * c(1, 0) + a(0, 2) * c(2, 0);
  } else {
    const auto of = [&](int i, int j, int l) {
      return a(i, j) * a(i + 1, l) - a(i, l) * a(i + 1, j);
    };
    const double s[6] = {of(0, 0, 1), of(0, 0, 2), of(0, 0, 3),
                         of(0, 1, 2), of(0, 1, 3), of(0, 2, 3)};
    const double t[6] = {of(2, 0, 1), of(2, 0, 2), of(2, 0, 3),
                         of(2, 1, 2), of(2, 1, 3), of(2, 2, 3)};
    const auto column = [&](int j, int i, double sign, const double* m)
                            __attribute__((always_inline)) {
                              c(0, j) = sign * (a(i, 1) * m[5] - a(i, 2) * m[4] + a(i, 3) * m[3]);
                              c(1, j) = sign * (a(i, 2) * m[2] - a(i, 0) * m[5] - a(i, 3) * m[1]);
                              c(2, j) = sign * (a(i, 0) * m[4] - a(i, 1) * m[2] + a(i, 3) * m[0]);
                              c(3, j) = sign * (a(i, 1) * m[1] - a(i, 0) * m[3] - a(i, 2) * m[0]);
                            };
    column(0, 1, 1, &t[0]);
    column(1, 0, -1, &t[0]);
    column(2, 3, 1, &s[0]);
    column(3, 2, -1, &s[0]);
    return s[0] * t[5] - s[1] * t[4] + s[2] * t[3] + s[3] * t[2] - s[4] * t[1] + s[5] * t[0];
  }
}

template <int N, class A, class X>
KOKKOS_FORCEINLINE_FUNCTION void inverse(A&& a, X&& x) {
  Local<N> c;
  const double factor = 1 / adjugate<N>(a, c);
  KOBALT_UNROLL
  for (int t = 0; t < N * N; ++t) x(t / N, t % N) = factor * c(t / N, t % N);
}

template <class A, class B, class C>
KOKKOS_FORCEINLINE_FUNCTION void multiply(int n, A&& a, B&& b, C&& c) {
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) {
      double sum = 0;
      for (int k = 0; k < n; ++k) sum += a(i, k) * b(k, j);
      c(i, j) = sum;
    }
  }
}

/// Newton's iteration.
template <int N, class A, class R, class P>
KOKKOS_FORCEINLINE_FUNCTION void polar(A&& a, R&& r, P&& p) {
  Local<N> x;
  KOBALT_UNROLL
  for (int t = 0; t < N * N; ++t) x(t / N, t % N) = a(t / N, t % N);
  double change2 = 1;
  for (int step = 0; step < 100 && change2 > 1e-16; ++step) {
    Local<N> c;
    const double half = 0.5 / adjugate<N>(x, c);
    change2 = 0;
    KOBALT_UNROLL
    for (int t = 0; t < N * N; ++t) {
      const double change = half * c(t % N, t / N) - 0.5 * x(t / N, t % N);
      x(t / N, t % N) += change;
      change2 += change * change;
    }
  }
  multiply(N, [&](int i, int j) { return x(j, i); }, a, p);
  KOBALT_UNROLL
  for (int t = 0; t < N * N; ++t) r(t / N, t % N) = x(t / N, t % N);
}

template <class A, class Pivots>
KOKKOS_FORCEINLINE_FUNCTION void lu(int n, A&& a, Pivots&& pivots) {
  for (int k = 0; k < n; ++k) {
    int place = k;
    for (int i = k + 1; i < n; ++i)
      place = Kokkos::abs(a(i, k)) > Kokkos::abs(a(place, k)) ? i : place;
    pivots[k] = place;
    for (int j = 0; j < n; ++j) Kokkos::kokkos_swap(a(k, j), a(place, j));
    for (int i = k + 1; i < n; ++i) {
      const double factor = a(i, k) /= a(k, k);
      for (int j = k + 1; j < n; ++j) a(i, j) -= factor * a(k, j);
    }
  }
}

template <bool Unit, class A, class B>
KOKKOS_FORCEINLINE_FUNCTION void forward(int n, A&& a, B&& b) {
  for (int i = 0; i < n; ++i) {
    double rest = b[i];
    for (int j = 0; j < i; ++j) rest -= a(i, j) * b[j];
    b[i] = Unit ? rest : rest / a(i, i);
  }
}

template <class A, class Pivots, class B>
KOKKOS_FORCEINLINE_FUNCTION void lu_solve(int n, A&& a, Pivots&& pivots, B&& b) {
  for (int k = 0; k < n; ++k) Kokkos::kokkos_swap(b[k], b[pivots[k]]);
  forward<true>(n, a, b);
  for (int i = n - 1; i >= 0; --i) {
    double rest = b[i];
    for (int j = n - 1; j > i; --j) rest -= a(i, j) * b[j];
    b[i] = rest / a(i, i);
  }
}

template <class A>
KOKKOS_FORCEINLINE_FUNCTION void cholesky(int n, A&& a) {
  for (int j = 0; j < n; ++j) {
    for (int i = j; i < n; ++i) {
      double rest = a(i, j);
      for (int k = 0; k < j; ++k) rest -= a(i, k) * a(j, k);
      a(i, j) = i == j ? Kokkos::sqrt(rest) : rest / a(j, j);
    }
  }
}

}  // namespace perf::by_hand
