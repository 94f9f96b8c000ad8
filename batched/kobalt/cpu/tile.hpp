// Moving matrices between the user's layout and a tile of packs.
#pragma once

#include "kobalt/core/batch.hpp"
#include "kobalt/cpu/pack.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The matrices of a batch that share one tile: at least one, and at most a lane each.
struct LaneRange {
  std::int64_t first;
  int count;
};

/// Spare lanes repeat the last matrix, so they never prolong an iteration.
template <class E, class P>
KOBALT_HOST_INLINE void pack_tile(const Batch<E>& batch, LaneRange range, Matrix<P> tile) {
  for (int lane = 0; lane < P::lanes; ++lane) {
    const Matrix<E> a = matrix_at(batch, range.first + smaller(lane, range.count - 1));
    for (int i = 0; i < tile.rows; ++i) {
      for (int j = 0; j < tile.cols; ++j) tile(i, j).set(lane, a(i, j));
    }
  }
}

/// Every zero comes out as +0. A finished lane sits through its neighbours' iterations under
/// rotations by the identity, and the sign of a zero is the one trace that these leave.
template <class T, class P>
KOBALT_HOST_INLINE void unpack_tile(Matrix<P> tile, const Batch<T>& batch, LaneRange range) {
  for (int lane = 0; lane < range.count; ++lane) {
    const Matrix<T> a = matrix_at(batch, range.first + lane);
    for (int i = 0; i < tile.rows; ++i) {
      for (int j = 0; j < tile.cols; ++j) a(i, j) = tile(i, j).get(lane) + T(0);
    }
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
