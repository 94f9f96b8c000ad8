// GEMM on an interleaved batch where it lies. Neighbouring threads take the same small tile of C in
// neighbouring matrices, and the cache serves the other tiles of their block.
#pragma once

#include "kobalt/routine/gemm.hpp"
#include "src/gpu/launch.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

template <class In>
class SpanGemmKernel {
  using T = Accumulator<In>;
  static constexpr int height = 4;
  static constexpr int width = sizeof(T) > 8 ? 2 : 4;

 public:
  static constexpr int max_threads = 256;
  static constexpr int min_blocks = 2;

  /// A block has matrices for two sectors of memory, then tiles in a square, and then more
  /// matrices.
  explicit SpanGemmKernel(const GemmBatch<In>& batch) : batch_(batch) {
    const auto [m, n] = shape_of(batch.c);
    const auto has_room = [&] { return matrices_ * down_ * across_ < max_threads; };
    while (matrices_ < batch.c.count && matrices_ * sizeof(In) < 64) matrices_ *= 2;
    while (has_room() && (down_ * height < m || across_ * width < n)) {
      const bool wider = across_ * width < n && (across_ <= down_ || down_ * height >= m);
      (wider ? across_ : down_) *= 2;
    }
    while (has_room()) matrices_ *= 2;
    blocks_across_ = divide_up(n, across_ * width);
    blocks_ = std::int64_t{blocks_across_} * divide_up(m, down_ * height);
  }

  Grid grid() const {
    return {tasks_for(batch_.c.count, matrices_) * blocks_, matrices_ * down_ * across_};
  }

  __device__ void operator()(std::int64_t task, void* /*shared*/) const {
    const std::int64_t index = task / blocks_ * matrices_ + vector_lane() % matrices_;
    const int tile = vector_lane() / matrices_;
    const std::int64_t top = (task % blocks_ / blocks_across_ * down_ + tile / across_) * height;
    const std::int64_t left = (task % blocks_ % blocks_across_ * across_ + tile % across_) * width;
    if (index >= batch_.c.count || top >= batch_.c.rows || left >= batch_.c.cols) return;
    const Matrix<T> c =
        matrix_at(batch_.c, index).from(static_cast<int>(top), static_cast<int>(left));
    // Past its edge, a tile repeats the last row or column.
    const In* a[height];
    const In* b[width];
    unrolled<height>([&](int i) {
      a[i] = &matrix_at(batch_.a, index)(static_cast<int>(top) + smaller(i, c.rows - 1), 0);
    });
    unrolled<width>([&](int j) {
      b[j] = &matrix_at(batch_.b, index)(0, static_cast<int>(left) + smaller(j, c.cols - 1));
    });
    T sums[height][width] = {};
#pragma unroll 4
    for (int k = 0; k < shape_of(batch_.a).cols; ++k) {
      T right[width];
      unrolled<width>([&](int j) {
        right[j] = widened(*b[j], batch_.conjugate_b);
        b[j] += batch_.b.row_stride;
      });
      unrolled<height>([&](int i) {
        const T factor = widened(*a[i], batch_.conjugate_a);
        a[i] += batch_.a.col_stride;
        unrolled<width>([&](int j) { sums[i][j] = mul_add(factor, right[j], sums[i][j]); });
      });
    }
    unrolled<height * width>([&](int t) {
      if (const int i = t / width, j = t % width; i < c.rows && j < c.cols)
        Blend<T>{batch_.alpha, batch_.beta}.into(&c(i, j), sums[i][j]);
    });
  }

 private:
  GemmBatch<In> batch_;
  int matrices_ = 1;
  int down_ = 1;  // tiles of a block
  int across_ = 1;
  int blocks_across_;
  std::int64_t blocks_;  // for one group of matrices
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
