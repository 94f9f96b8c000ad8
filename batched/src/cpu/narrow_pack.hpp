// Packs of one short register, for a few matrices. Each lane takes the very operations of a wide
// pack's, so the batch's length may choose between the two. A narrow pack has a fraction of the
// other's arithmetic, and stays in a nearer cache.
#pragma once

#include "src/cpu/launch.hpp"
#include "src/cpu/tile.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T>
using NarrowPackOf = PackOfWidth<T, narrow_bytes / sizeof(Real<T>)>;

/// It moves matrices number by number. Spare lanes repeat the last one, as in `LaneMatrices`.
struct NarrowMover : PackMover {
  using PackMover::PackMover;

  template <class E, class P>
  KOBALT_HOST_KERNEL void load(const Batch<E>& batch, const Matrix<P>& tile,
                               Entries which = Entries::all) const {
    if constexpr (Number<E>) {
      each_lane(batch, tile, P::width, which,
                [](const E& entry, P& pack, int lane) KOBALT_BODY { pack[lane] = entry; });
    } else {
      PackMover::load(batch, tile, which);
    }
  }
  template <Number E, class P>
  KOBALT_HOST_INLINE void load_part(const Batch<E>& batch, const Matrix<P>& tile, Part /*part*/,
                                    Entries which) const {
    load(batch, tile, which);
  }

  template <class E, class P>
  KOBALT_HOST_KERNEL void store(const Matrix<P>& tile, const Batch<E>& batch,
                                Entries which = Entries::all) const {
    if constexpr (Number<E>) {
      each_lane(batch, tile, range.count, which, [](E& entry, const P& pack, int lane) KOBALT_BODY {
        const P finished = pack + 0;  // without -0
        entry = finished[lane];
      });
    } else {
      PackMover::store(tile, batch, which);
    }
  }

 private:
  /// f(a matrix's entry, its pack, its lane), for the first `lanes`.
  template <class E, class P, class F>
  KOBALT_HOST_INLINE void each_lane(const Batch<E>& batch, Matrix<P> tile, int lanes, Entries which,
                                    const F& f) const {
    if (tile.empty()) return;
    Matrix<E> own[P::width];
    for (int lane = 0; lane < P::width; ++lane)
      own[lane] = matrix_at(batch, range.first + smaller(lane, range.count - 1));
    for_each_entry(Thread{}, tile.shape(), which, [&](int i, int j) KOBALT_BODY {
      const std::int64_t at = i * batch.row_stride + j * batch.col_stride;
      in_order<P::width>(lanes,
                         [&](int lane) KOBALT_BODY { f(own[lane].data[at], tile(i, j), lane); });
    });
  }
};

template <Packed P>
using MoverOf = std::conditional_t<Real<P>::registers == 1, NarrowMover, PackMover>;

}  // namespace kobalt::impl::inline KOBALT_ABI
