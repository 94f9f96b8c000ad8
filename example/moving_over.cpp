// One program, built twice: with BATCHED defined as KokkosBatched, and as kobalt. Nothing else
// differs, and both print the same. It finds the singular values of A, and of Q^T A from A's QR.
#include "support/kokkos_kernels_compat.hpp"
//
#include <KokkosBatched_ApplyQ_Decl.hpp>
#include <KokkosBatched_Gemm_Decl.hpp>
#include <KokkosBatched_QR_Decl.hpp>
#include <KokkosBatched_SVD_Decl.hpp>
#include <cstdio>
#include <kobalt/kokkos_kernels.hpp>

namespace {

constexpr int count = 4;
constexpr int n = 5;
template <class Data>
using View = Kokkos::View<Data, Kokkos::LayoutRight>;

/// For each matrix: the singular values of A, and those of Q^T A.
View<double***> values() {
  using Kokkos::ALL;
  using KokkosBatched::Algo;
  using KokkosBatched::Side;
  using KokkosBatched::Trans;
  const View<double****> matrices("matrices", count, 4, n, n);
  const View<double***> vectors("vectors", count, 4, n);
  Kokkos::parallel_for(
      "moving_over", count, KOKKOS_LAMBDA(int b) {
        const auto matrix = [&](int which) {
          return Kokkos::subview(matrices, b, which, ALL, ALL);
        };
        const auto vector = [&](int which) { return Kokkos::subview(vectors, b, which, ALL); };
        const auto x = matrix(0), a = matrix(1), qr = matrix(2), r = matrix(3);
        const auto t = vector(2), w = vector(3);
        for (int i = 0; i < n * n; ++i) x(i / n, i % n) = Kokkos::sin(1.0 + b + i * i);

        using Gemm =
            BATCHED::SerialGemm<Trans::NoTranspose, Trans::NoTranspose, Algo::Gemm::Unblocked>;
        Gemm::invoke(1.0, x, x, 0.0, a);
        Gemm::invoke(1.0, x, x, 0.0, qr);
        Gemm::invoke(1.0, x, x, 0.0, r);
        BATCHED::SerialQR<Algo::QR::Unblocked>::invoke(qr, t, w);
        BATCHED::SerialApplyQ<Side::Left, Trans::Transpose, Algo::ApplyQ::Unblocked>::invoke(qr, t,
                                                                                             r, w);
        BATCHED::SerialSVD::invoke(KokkosBatched::SVD_S_Tag{}, a, vector(0), w, 1e-14);
        BATCHED::SerialSVD::invoke(KokkosBatched::SVD_S_Tag{}, r, vector(1), w, 1e-14);
      });
  return vectors;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const auto s = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, values());
  bool agree = true;
  for (int b = 0; b < count; ++b) {
    for (int i = 0; i < n; ++i) {
      std::printf("%.8f%c", s(b, 0, i), i + 1 < n ? ' ' : '\n');
      agree = agree && s(b, 0, i) > 0 && std::abs(s(b, 0, i) - s(b, 1, i)) < 1e-12;
    }
  }
  return agree ? 0 : 1;
}
