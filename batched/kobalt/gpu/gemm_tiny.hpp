// GEMM on tiny real matrices, as a job for a thread a matrix; see algorithm/job.hpp.
#pragma once

#include "kobalt/algorithm/gemm.hpp"
#include "kobalt/algorithm/gemm_batch.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

template <std::floating_point T, int N>
struct TinyGemmJob {
  static constexpr int entries = N * N;
  static constexpr int live_entries = 2 * entries;
  GemmBatch<T> batch;

  template <class X, class Mover>
  __device__ void solve(const Mover& mover) const {
    T a[N][N];
    T b[N][N];
    mover.load(batch.a, a);
    mover.load(batch.b, b);
    // Each row of the product takes the place of its row of A, and then C that of B.
    unrolled<N>([&](int i) {
      T row[1][N];
      Product<T, false, false>{
          slice(a).block(i, 0, 1, N).as_const(), slice(b).as_const(), slice(row), {T(1), T(0)}}
          .template run<1, N>(Alone{});
      unrolled<N>([&](int j) { a[i][j] = row[0][j]; });
    });
    const Blend<T> blend{batch.alpha, batch.beta};
    if (blend.reads_c()) mover.load(batch.c, b);
    unrolled<N * N>([&](int t) { blend.into(b[t / N][t % N], a[t / N][t % N]); });
    mover.store(b, batch.c);
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
