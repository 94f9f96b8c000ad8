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
      Run<T, N> row = {};
      unrolled<N>([&](int k) { row.add(a[i][k], Run<T, N>::load(b[k], 1)); });
      row.store(a[i], 1);
    });
    const Blend<T> blend{batch.alpha, batch.beta};
    if (blend.reads_c()) mover.load(batch.c, b);
    unrolled<N * N>([&](int t) { blend.into(b[t / N][t % N], a[t / N][t % N]); });
    mover.store(b, batch.c);
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
