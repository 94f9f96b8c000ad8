// GEMM on tiny real N x N matrices whose rows lie back to back. A block copies a run of them into
// shared memory, a thread computes each row of a product, and the block copies the results out.
#pragma once

#include "kobalt/kernel/async_copy.hpp"
#include "kobalt/routine/gemm.hpp"
#include "src/gpu/launch.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

template <std::floating_point T, int N>
struct TinyGemmKernel {
  static constexpr int max_threads = 256;
  static constexpr int min_blocks = 4;
  static constexpr int matrices = max_threads / N;
  static constexpr int pitch = N * N | 1;  // odd, so that neighbours fall in different banks
  GemmBatch<T> batch;

  Grid grid() const {
    return {tasks_for(batch.c.count, matrices), max_threads, sizeof(T) * 2 * matrices * pitch};
  }

  __device__ void operator()(std::int64_t task, void* shared) const {
    // One branch here spares each entry's address its own.
    batch.c.indices == nullptr ? multiply<false>(task, shared) : multiply<true>(task, shared);
  }

  template <bool Listed>
  __device__ void multiply(std::int64_t task, void* shared) const {
    const auto start = [](const auto& x, std::int64_t index) {
      return x.data + (Listed ? offset_at(x, index) : index * x.batch_stride);
    };
    const int thread = static_cast<int>(threadIdx.x);
    const std::int64_t first = task * matrices;
    const auto count = static_cast<int>(smaller<std::int64_t>(matrices, batch.c.count - first));
    T* const a = static_cast<T*>(shared);
    T* const b = a + matrices * pitch;
    // f(matrix, entry, place in shared memory), neighbouring threads on neighbouring entries
    const auto each_entry = [&](const auto& f) {
      unrolled<N>([&](int turn) {
        const int t = turn * max_threads + thread;
        const int own = t / (N * N);
        if (own < count) f(first + own, t % (N * N), t + own * (pitch - N * N));
      });
    };

    each_entry([&](std::int64_t index, int entry, int place) {
      start_copy<sizeof(T)>(a + place, start(batch.a, index) + entry);
      start_copy<sizeof(T)>(b + place, start(batch.b, index) + entry);
    });
    finish_copies();
    __syncthreads();
    if (const int own = thread / N; own < count) {
      T* const row = a + own * pitch + thread % N * N;  // The product's row takes its place.
      Run<T, N> sum = {};
      unrolled<N>([&](int k) { sum.add(row[k], Run<T, N>::load(b + own * pitch + k * N, 1)); });
      sum.store(row, 1);
    }
    __syncthreads();
    each_entry([&](std::int64_t index, int entry, int place) {
      Blend<T>{batch.alpha, batch.beta}.into(&start(batch.c, index)[entry], a[place]);
    });
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
