// The QR of a tall matrix in slabs of rows, a warp each. Their triangles, one above the other, have
// the same R as the matrix. Demmel, Grigori, Hoemmen and Langou, SIAM J. Sci. Comput. 34 (2012).
#pragma once

#include "kobalt/kernel/async_copy.hpp"
#include "kobalt/kernel/tile_qr.hpp"
#include "src/gpu/launch.hpp"
#include "src/gpu/memory.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

template <Scalar T>
struct Slabs {
  using Tiles = QrTiling<T, StaticBucket<128, 32, 32, 512>>;
  static constexpr int height = Tiles::rows;

  /// For each matrix, and then for each slab: k columns of `height`, and its tau.
  Batch<T> factors;
  /// k rows for each slab: of R, or of what Q multiplies.
  Batch<T> stacked;
  /// A, or the product.
  Batch<T> whole;

  KOBALT_FUNCTION static int in(Shape a) { return (a.rows - 1) / height + 1; }
  static Shape factors_shape(Shape a) { return {in(a)*a.cols, height + 1}; }
  static Shape stacked_shape(Shape a) { return {in(a)*a.cols, a.cols}; }
};

/// With `Factors`, from `whole` to the other two, and otherwise back.
template <Scalar T, bool Factors>
struct SlabKernel {
  static constexpr int max_threads = 32;
  static constexpr int min_blocks = 8;
  static constexpr int height = Slabs<T>::height;
  Slabs<T> x;

  KOBALT_FUNCTION int slabs() const { return Slabs<T>::in(shape_of(x.whole)); }
  Grid grid() const {
    return {x.whole.count * slabs(), max_threads,
            Factors ? 0 : sizeof(T) * (height + 1) * x.whole.cols};
  }

  __device__ void operator()(std::int64_t task, void* shared) const {
    const std::int64_t b = task / slabs();
    const auto slab = static_cast<int>(task % slabs());
    const int k = shape_of(x.whole).cols;
    // Even slabs are all taller than wide, so no column of Q reaches into their padding.
    const auto start = [&](int t) { return static_cast<int>(x.whole.rows * t / slabs()); };
    const Matrix<T> rows =
        matrix_at(x.whole, b).block(start(slab), 0, start(slab + 1) - start(slab), k);
    T* const far = matrix_at(x.factors, b).row(slab * k).data;
    T* const held = Factors ? far : static_cast<T*>(shared);
    const Matrix<T> qr{held, height, k, 1, height};
    const Vector<T> tau{held + height * k, k};
    const Matrix<T> top = matrix_at(x.stacked, b).block(slab * k, 0, k, k);
    const LaneGroup<32> group;
    TileQr<T, LaneGroup<32>, typename Slabs<T>::Tiles> tile(group);
    if constexpr (Factors) {
      tile.factor(rows.as_const(), qr, tau);
      for_each_entry(LaneWorker<LaneGroup<32>>{group}, top.shape(),
                     [&](int i, int j) { top(i, j) = i <= j ? qr(i, j) : T(0); });
    } else {
      for (int t = group.lane(); t < (height + 1) * k; t += 32) start_copy_of(held + t, far + t);
      finish_copies();
      group.sync();
      tile.multiply(qr.as_const(), tau.as_const(), top.as_const(), rows, {false, QProduct::plain});
    }
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
