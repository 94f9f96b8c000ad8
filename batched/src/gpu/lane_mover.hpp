// The mover for groups of lanes, whose workspaces lie side by side in shared memory.
#pragma once

#include "src/gpu/block_kernels.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// A narrow group's own loads and stores would each take a small piece of many lines of memory. So
/// where rows are contiguous, a whole warp moves each of its groups' matrices in turn.
template <Worker W, int Width>
struct LaneMover : SharedMover<W> {
  static constexpr int groups = warp_size / Width;
  int workspace_bytes;  ///< from one group's workspace to the next; an operand may be of a wider
                        ///< type
  bool full;            ///< all of the block's groups have a matrix

  template <class E, class T>
  __device__ __forceinline__ void load(const Batch<E>& batch, Matrix<T> to,
                                       Entries which = Entries::all) const {
    if (!by_warp(batch, to, which, [](const T& far, T& near) { start_copy_of(&near, &far); }))
      return SharedMover<W>::load(batch, to, which);
    finish_copies();
    this->worker.sync();
  }
  template <class T>
  __device__ __forceinline__ void store(Matrix<T> from, const Batch<T>& batch,
                                        Entries which = Entries::all) const {
    if (!by_warp(batch, from, which, [](T& far, const T& near) { far = near; }))
      SharedMover<W>::store(from, batch, which);
  }

  __device__ __forceinline__ bool any(bool mask) const {
    return this->worker.group.any_together(mask);
  }

 private:
  template <class E, class T, class Move>
  __device__ __forceinline__ bool by_warp(const Batch<E>& batch, Matrix<T> own, Entries which,
                                          const Move& move) const {
    if (Width > 8 || std::is_integral_v<T> || !full || own.cols < 4 || batch.col_stride != 1 ||
        batch.indices != nullptr)
      return false;
    const int lane = LaneGroup<warp_size>{}.lane();
    const int slot = lane / Width;
    const int workspace = workspace_bytes / int{sizeof(T)};
    const Matrix<E> first = matrix_at(batch, this->b - slot);
    int i = lane / own.cols;
    int j = lane % own.cols;
    KOBALT_NO_UNROLL
    while (i < own.rows) {
      if (which == Entries::all || j <= i) {
        E* far = &first(i, j);
        T* near = &own(i, j) - slot * workspace;
        unrolled<groups>([&](int) {
          move(*far, *near);
          far += batch.batch_stride;
          near += workspace;
        });
      }
      j += warp_size % own.cols;
      i += warp_size / own.cols + (j >= own.cols);
      j -= j >= own.cols ? own.cols : 0;
    }
    return true;
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
