// The whole jobs on packs without Kobalt's routines: by hand, and by Kokkos Kernels' functors on
// `Vector<SIMD>`. Neither pivots, scales or checks anything.
#pragma once

#include "support/kokkos_kernels_compat.hpp"
//
#include <KokkosBatched_Gemm_Decl.hpp>
#include <KokkosBatched_LU_Decl.hpp>
#include <KokkosBatched_Trsm_Decl.hpp>
#include <KokkosBatched_Vector.hpp>
#include <kobalt/pack.hpp>

namespace perf::peers {

struct ByHand {
  /// c = sign op(a) op(b), added to c if it `Adds`.
  template <int Sign, bool Adds, bool TransA, bool TransB, class A, class B, class P, int M, int N>
  KOKKOS_FORCEINLINE_FUNCTION static void multiply(const A& a, const B& b, P (&c)[M][N]) {
    constexpr int terms = std::extent_v < A, TransA ? 0 : 1 > ;
    for (int i = 0; i < M; ++i) {
      P sums[N];
      for (int j = 0; j < N; ++j) sums[j] = Adds ? c[i][j] : P(0);
      for (int k = 0; k < terms; ++k) {
        const P factor = Sign * (TransA ? a[k][i] : a[i][k]);
        for (int j = 0; j < N; ++j) sums[j] = mul_add(factor, TransB ? b[j][k] : b[k][j], sums[j]);
      }
      for (int j = 0; j < N; ++j) c[i][j] = sums[j];
    }
  }

  /// b = s^-1 b by Cholesky's method, with the reciprocals of L's diagonal in its place.
  template <class P, int M, int N>
  KOKKOS_FORCEINLINE_FUNCTION static void solve(P (&s)[M][M], P (&b)[M][N]) {
    for (int j = 0; j < M; ++j) {
      for (int i = j; i < M; ++i) {
        P rest = s[i][j];
        for (int k = 0; k < j; ++k) rest = mul_add(-s[i][k], s[j][k], rest);
        s[i][j] = i == j ? 1 / sqrt(rest) : rest * s[j][j];
      }
    }
    for (int j = 0; j < N; ++j) {
      P x[M];
      for (int i = 0; i < M; ++i) {
        P rest = b[i][j];
        for (int k = 0; k < i; ++k) rest = mul_add(-s[i][k], x[k], rest);
        x[i] = rest * s[i][i];
      }
      for (int i = M - 1; i >= 0; --i) {
        P rest = x[i];
        for (int k = i + 1; k < M; ++k) rest = mul_add(-s[k][i], x[k], rest);
        b[i][j] = x[i] = rest * s[i][i];
      }
    }
  }

  /// Four sweeps of Jacobi's method, whatever the matrix.
  template <class P>
  KOKKOS_FORCEINLINE_FUNCTION static void stretch(const P (&f)[3][3], P (&root)[3][3]) {
    P b[3][3];
    P v[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    multiply<1, false, false, true>(f, f, b);
    for (int sweep = 0; sweep < 4; ++sweep) {
      for (int r = 2; r >= 0; --r) {
        const int p = r == 0 ? 1 : 0;
        const int q = r == 2 ? 1 : 2;
        const P gap = b[q][q] - b[p][p];
        const P twice = 2 * b[p][q];
        const P length = abs(gap) + sqrt(gap * gap + twice * twice) + 1e-30F;
        const P tangent = select(gap < 0, -twice, twice) / length;
        const P c = 1 / sqrt(1 + tangent * tangent);
        const P s = tangent * c;
        const auto rotate = [&](P& x, P& y) {
          const P old = x;
          x = c * old - s * y;
          y = s * old + c * y;
        };
        b[p][p] -= tangent * b[p][q];
        b[q][q] += tangent * b[p][q];
        b[p][q] = 0;
        rotate(r < p ? b[r][p] : b[p][r], r < q ? b[r][q] : b[q][r]);
        for (int i = 0; i < 3; ++i) rotate(v[i][p], v[i][q]);
      }
    }
    P scaled[3][3];
    for (int j = 0; j < 3; ++j) {
      const P value = sqrt(b[j][j]);
      for (int i = 0; i < 3; ++i) scaled[i][j] = value * v[i][j];
    }
    multiply<1, false, false, true>(scaled, v, root);
  }
};

/// A pack of Kokkos Kernels' own length, which is one register. It has intrinsics for no other.
template <class T>
using KernelsPack =
    kobalt::impl::PackOfWidth<T, KokkosBatched::DefaultVectorLength<T, Kokkos::HostSpace>::value>;

template <class P>
using KernelsVector = KokkosBatched::Vector<KokkosBatched::SIMD<typename P::value_type>, P::width>;

/// It has no Cholesky factorisation, so LU without pivoting stands in.
template <class Algo>
struct ByKokkosKernels {
  using Trans = KokkosBatched::Trans;

  /// The packs are read as another type, so no access may move across this.
  KOKKOS_FORCEINLINE_FUNCTION static void fence(const void* memory = nullptr) {
    asm volatile("" : : "r"(memory) : "memory");
  }

  template <class P, int M, int N>
  KOKKOS_FORCEINLINE_FUNCTION static auto view_of(const P (&a)[M][N]) {
    fence(&a);
    using V = KernelsVector<P>;
    return Kokkos::View<V[M][N], Kokkos::LayoutRight, Kokkos::AnonymousSpace,
                        Kokkos::MemoryUnmanaged>(reinterpret_cast<V*>(const_cast<P*>(&a[0][0])));
  }

  template <int Sign, bool Adds, bool TransA, bool TransB, class A, class B, class P, int M, int N>
  KOKKOS_FORCEINLINE_FUNCTION static void multiply(const A& a, const B& b, P (&c)[M][N]) {
    using R = typename P::value_type;
    KokkosBatched::SerialGemm<std::conditional_t<TransA, Trans::Transpose, Trans::NoTranspose>,
                              std::conditional_t<TransB, Trans::Transpose, Trans::NoTranspose>,
                              Algo>::invoke(R(Sign), view_of(a), view_of(b), R(Adds), view_of(c));
    fence();
  }

  template <class P, int M, int N>
  KOKKOS_FORCEINLINE_FUNCTION static void solve(P (&s)[M][M], P (&b)[M][N]) {
    using namespace KokkosBatched;
    const typename P::value_type one = 1;
    SerialLU<Algo>::invoke(view_of(s));
    SerialTrsm<Side::Left, Uplo::Lower, Trans::NoTranspose, Diag::Unit, Algo>::invoke(
        one, view_of(s), view_of(b));
    SerialTrsm<Side::Left, Uplo::Upper, Trans::NoTranspose, Diag::NonUnit, Algo>::invoke(
        one, view_of(s), view_of(b));
    fence();
  }
};

/// As in example/jobs/kalman.hpp.
template <class By, class P, int N, int M>
KOKKOS_FORCEINLINE_FUNCTION void kalman_gain(const P (&h)[M][N], P (&r)[M][M], P (&c)[N][N],
                                             P (&gain)[M][N]) {
  P hc[M][N];
  By::template multiply<1, false, false, false>(h, c, hc);
  By::template multiply<1, true, false, true>(hc, h, r);
  for (int i = 0; i < M; ++i) {
    for (int j = 0; j < N; ++j) gain[i][j] = hc[i][j];
  }
  By::solve(r, gain);
  By::template multiply<-1, true, true, false>(gain, hc, c);
}

template <class By, class P, int N, int M>
KOKKOS_FORCEINLINE_FUNCTION void add_hit(const P (&h)[M][N], P (&r)[M][M], P (&hit)[M],
                                         P (&c)[N][N], P (&x)[N]) {
  P gain[M][N];
  auto& residual = reinterpret_cast<P(&)[M][1]>(hit);
  auto& state = reinterpret_cast<P(&)[N][1]>(x);
  kalman_gain<By>(h, r, c, gain);
  By::template multiply<-1, true, false, false>(h, state, residual);
  By::template multiply<1, true, true, false>(gain, residual, state);
}

}  // namespace perf::peers
