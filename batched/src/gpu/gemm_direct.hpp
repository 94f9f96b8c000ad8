// GEMM with a thread for each entry of C, straight from memory. For matrices so small that the
// cache serves their reuse, and for LayoutLeft, where neighbouring threads take neighbouring
// matrices.
#pragma once

#include "kobalt/routine/gemm.hpp"
#include "src/gpu/divider.hpp"
#include "src/gpu/launch.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

template <class In>
class DirectGemmKernel {
  using T = Accumulator<In>;
  static constexpr int together = 4;  // entries whose loads a thread has in flight

 public:
  static constexpr int max_threads = 256;
  static constexpr int min_blocks = 4;
  static constexpr int most_entries = max_threads * together;

  /// C has from 1 to `most_entries` entries.
  explicit DirectGemmKernel(const GemmBatch<In>& batch)
      : batch_(batch),
        across_(is_spaced_by(batch.c, 1)),
        entries_(static_cast<int>(batch.c.rows * batch.c.cols)),
        matrices_(across_ ? larger(most_entries / entries_.divisor() / 32, 1) * 32
                          : most_entries / entries_.divisor()),
        cols_(shape_of(batch.c).cols) {}

  Grid grid() const { return {tasks_for(batch_.c.count, matrices_.divisor()), max_threads}; }

  __device__ void operator()(std::int64_t task, void* /*shared*/) const {
    const int total = matrices_.divisor() * entries_.divisor();
    for (int start = static_cast<int>(threadIdx.x); start < total; start += most_entries) {
      const In* a[together];
      const In* b[together];
      T* c[together];
      unrolled<together>([&](int u) {
        int t = smaller(start + u * max_threads, total - 1);
        const int slow = (across_ ? matrices_ : entries_).split(t);
        int j = across_ ? slow : t;
        const int i = cols_.split(j);
        const std::int64_t wanted = task * matrices_.divisor() + (across_ ? t : slow);
        const std::int64_t index = smaller(wanted, batch_.c.count - 1);
        a[u] = &matrix_at(batch_.a, index)(i, 0);
        b[u] = &matrix_at(batch_.b, index)(0, j);
        c[u] = wanted == index && start + u * max_threads < total
                   ? &matrix_at(batch_.c, index)(i, j)
                   : nullptr;
      });
      T sums[together] = {};
#pragma unroll 2
      for (int k = 0; k < shape_of(batch_.a).cols; ++k) {
        unrolled<together>([&](int u) {
          sums[u] = mul_add(widened(*a[u], batch_.conjugate_a), widened(*b[u], batch_.conjugate_b),
                            sums[u]);
          a[u] += batch_.a.col_stride;
          b[u] += batch_.b.row_stride;
        });
      }
      unrolled<together>([&](int u) {
        if (c[u] != nullptr) Blend<T>{batch_.alpha, batch_.beta}.into(c[u], sums[u]);
      });
    }
  }

 private:
  GemmBatch<In> batch_;
  bool across_;
  Divider entries_;
  Divider matrices_;
  Divider cols_;
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
