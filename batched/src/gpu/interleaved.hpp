// A block that has several matrices side by side in shared memory: each entry of one lies next to
// the same entry of the next.
#pragma once

#include "kobalt/kernel/async_copy.hpp"
#include "src/job.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// The threads that share one of those matrices. If they are several, their barrier is the block's.
struct InterleavedThreads {
  static constexpr bool shares_barriers = true;
  int rank;
  int count;

  template <class F>
  __device__ __forceinline__ void for_each(int n, const F& f) const {
    KOBALT_NO_UNROLL
    for (int i = rank; i < n; i += count) f(i);
  }
  template <class F>
  __device__ __forceinline__ void each_entry(Shape shape, const F& f) const {
    for_each(shape.rows, [&](int i) {
      for (int j = 0; j < shape.cols; ++j) f(i, j);
    });
  }
  __device__ __forceinline__ static Thread inner() { return {}; }
  template <class F>
  __device__ __forceinline__ void once(const F& f) const {
    if (rank == 0) f();
  }
  __device__ __forceinline__ void sync() const {
    if (count > 1) __syncthreads();
  }
  /// Each thread keeps its own, and the kernel gathers their verdicts at its end.
  __device__ __forceinline__ static int largest_field(int own) { return own; }
};

/// The mover for a block whose places are as large as a T. It names a thread's own matrix, and all
/// threads then move all matrices, in the order in which they lie in device memory.
template <class T>
struct InterleavedMover {
  int shift;           ///< the block has 2^shift matrices,
  std::int64_t first;  ///< from this one on,
  int count;           ///< of which so many are in the batch

  __device__ __forceinline__ int own() const { return threadIdx.x & ((1 << shift) - 1); }
  __device__ __forceinline__ std::int64_t index() const {
    return first + smaller(own(), count - 1);
  }
  __device__ __forceinline__ InterleavedThreads threads() const {
    return {static_cast<int>(threadIdx.x >> shift), static_cast<int>(blockDim.x >> shift)};
  }

  /// `loaded` completes it.
  template <class E, class Y>
  __device__ __forceinline__ void load(const Batch<E>& batch, Matrix<Y> to,
                                       Entries /*which*/ = Entries::all) const {
    each_entry(batch, to, [](const Y* far, Y* near) { start_copy_of(near, far); });
  }
  __device__ __forceinline__ static void loaded() {
    finish_copies();
    __syncthreads();
  }
  template <class E>
  __device__ __forceinline__ void store(Matrix<E> from, const Batch<E>& batch,
                                        Entries /*which*/ = Entries::all) const {
    each_entry(batch, from, [](E* far, const E* near) { *far = *near; });
  }
  __device__ __forceinline__ void report(const Result<>& outcome, const Batch<Info>& info) const {
    if (threads().rank == 0 && own() < count) scalar_at(info, first + own()) = make_info(outcome);
  }

 private:
  template <class E, class Y, class F>
  __device__ __forceinline__ void each_entry(Batch<E> batch, Matrix<Y> held, const F& f) const {
    if (held.empty()) return;
    const auto size = [](std::int64_t stride) { return stride < 0 ? -stride : stride; };
    if (held.cols == 1 || (held.rows > 1 && size(batch.row_stride) < size(batch.col_stride))) {
      batch = transpose_each(batch);
      held = held.transposed();
    }
    const int down = static_cast<int>(held.row_stride);
    const int along = static_cast<int>(held.col_stride);
    if (batch.offsets == nullptr && batch.batch_stride < size(batch.col_stride)) {
      if (own() >= count) return;
      const auto [rank, step] = threads();
      E* const matrix = batch.data + offset_at(batch, first + own());
      KOBALT_NO_UNROLL
      for (int i = 0; i < held.rows; ++i) {
        E* far = matrix + i * batch.row_stride + rank * batch.col_stride;
        KOBALT_NO_UNROLL
        for (int j = rank; j < held.cols; j += step, far += step * batch.col_stride)
          f(far, held.data + (i * down + j * along));
      }
      return;
    }
    constexpr int spacing = sizeof(T) / sizeof(Y);
    const int bits = held.cols > 16 ? 5 : (held.cols > 8 ? 4 : (held.cols > 4 ? 3 : 2));
    const int start = threadIdx.x >> bits;
    const int step = blockDim.x >> bits;
    KOBALT_NO_UNROLL
    for (int i = 0; i < held.rows; ++i) {
      KOBALT_NO_UNROLL
      for (int j = threadIdx.x & ((1 << bits) - 1); j < held.cols; j += 1 << bits) {
        E* far = batch.data + i * batch.row_stride + j * batch.col_stride;
        Y* const near = held.data + (i * down + j * along - own() * spacing);
        if (batch.indices != nullptr) {
          KOBALT_NO_UNROLL
          for (int m = start; m < count; m += step)
            f(far + offset_at(batch, first + m), near + m * spacing);
          continue;
        }
        far += (first + start) * batch.batch_stride;
        KOBALT_NO_UNROLL
        for (int m = start; m < count; m += step, far += step * batch.batch_stride)
          f(far, near + m * spacing);
      }
    }
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
