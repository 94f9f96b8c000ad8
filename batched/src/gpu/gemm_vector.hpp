// A matrix times a vector, straight from memory, with neighbouring lanes on neighbouring entries of
// the matrix. The BLAS's counterpart is gemv.
#pragma once

#include "kobalt/routine/gemm.hpp"
#include "src/gpu/launch.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// A group of lanes shares the terms of a few rows. Where A lies by columns, it is one lane. In an
/// interleaved batch, neighbouring groups take neighbouring matrices, and are narrow enough for a
/// warp to use whole sectors of memory.
template <class In>
class VectorGemmKernel {
  using T = Accumulator<In>;
  static constexpr int height = 4;

 public:
  static constexpr int max_threads = 128;
  static constexpr int min_blocks = sizeof(T) > 8 ? 6 : 8;

  /// C is a column or a row.
  explicit VectorGemmKernel(const GemmBatch<In>& batch)
      : batch_(batch.c.cols == 1 ? batch : transposed_products(batch)),
        groups_(divide_up(shape_of(batch_.c).rows, height)),
        across_(is_spaced_by(batch.c, 1) && batch_.c.rows > 1) {
    const Layout& a = batch_.a;
    if (!across_ && a.rows > 1 && a.row_stride < a.col_stride) return;
    // A lane has a few terms, and a group at least one sector of memory if the row is that long.
    const std::int64_t wanted =
        across_ ? smaller<std::int64_t>(a.cols / 16, sizeof(In))
                : larger<std::int64_t>(a.cols / 6, smaller<std::int64_t>(a.cols, 32 / sizeof(In)));
    while (2 << lane_bits_ <= smaller<std::int64_t>(wanted, 32)) ++lane_bits_;
  }

  Grid grid() const {
    return {tasks_for(batch_.c.count * groups_ << lane_bits_, max_threads), max_threads};
  }

  __device__ void operator()(std::int64_t task, void* /*shared*/) const {
    const int lanes = 1 << lane_bits_;
    const int lane = vector_lane() & (lanes - 1);
    const std::int64_t group = (task * max_threads + vector_lane()) >> lane_bits_;
    const bool inside = group < batch_.c.count * groups_;
    const std::int64_t period = across_ ? batch_.c.count : groups_;
    const std::int64_t slow = inside ? group / period : 0;
    const std::int64_t fast = inside ? group - slow * period : 0;
    const std::int64_t index = across_ ? fast : slow;
    const auto first = static_cast<int>(across_ ? slow : fast);
    const Matrix<const In> a = matrix_at(batch_.a, index);
    const Vector<const In> x = matrix_at(batch_.b, index).col(0);
    const auto row = [&](int r) { return first + std::int64_t{r} * groups_; };

    Vector<const In> rows[height];
    unrolled<height>(
        [&](int r) { rows[r] = a.row(row(r) < a.rows ? static_cast<int>(row(r)) : first); });
    T sums[height] = {};
#pragma unroll 2
    for (std::int64_t k = lane; k < a.cols; k += lanes) {
      const T factor = widened(x.data[k * x.stride], batch_.conjugate_b);
      unrolled<height>([&](int r) {
        sums[r] =
            mul_add(widened(rows[r].data[k * a.col_stride], batch_.conjugate_a), factor, sums[r]);
      });
    }
    const LaneGroup<warp_size> warp;
    for (int bit = 1; bit < lanes; bit *= 2)
      unrolled<height>([&](int r) { sums[r] += warp.from(warp.lane() ^ bit, sums[r]); });
    const Vector<T> y = matrix_at(batch_.c, index).col(0);
    unrolled<height>([&](int r) {
      if (inside && lane == (r & (lanes - 1)) && row(r) < a.rows)
        Blend<T>{batch_.alpha, batch_.beta}.into(&y[static_cast<int>(row(r))], sums[r]);
    });
  }

 private:
  GemmBatch<In> batch_;
  int groups_;  // for each matrix
  bool across_;
  int lane_bits_ = 0;
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
