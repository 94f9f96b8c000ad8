// The mover for a job that runs on packs.
#pragma once

#include <cstring>

#include "kobalt/kernel/simd/pack_mover.hpp"
#include "kobalt/kernel/simd/pack_worker.hpp"
#include "src/job.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

constexpr Part mirrored(Part part) {
  if (part == Part::whole) return part;
  return is_lower_part(part) ? Part::upper : Part::lower;
}

struct PackMover : BasicPackMover<true> {
  explicit PackMover(LaneRange lanes) : BasicPackMover{lanes} {}

  using BasicPackMover::load;
  using BasicPackMover::store;

  /// At least the `part` of each matrix that a routine reads.
  template <Number E, class P>
  KOBALT_HOST_INLINE void load_part(const Batch<E>& batch, const Matrix<P>& tile, Part part,
                                    Entries which) const {
    if (tile.empty()) return;
    // Short lines do better as one long one, or entry by entry.
    constexpr int least = 16;
    static_assert(least >= native::lanes<Real<E>>);
    if (batch.col_stride == 1 && tile.cols >= least) return load_rows(batch, tile, part);
    if (batch.row_stride == 1 && tile.rows >= least && tile.cols > 1)
      return load_rows(transpose_each(batch), tile.transposed(), mirrored(part));
    if constexpr (RealNumber<E>) {
      if (is_spaced_by(batch, 1) && range.count == P::width && tile.rows > 1)
        return load_whole_packs(batch, tile, part);
    }
    if (part == Part::whole || tile.rows != tile.cols || !is_spaced_by(batch, 1))
      return load(batch, tile, which);
    is_lower_part(part) ? load(batch, tile, Entries::lower)
                        : load(transpose_each(batch), tile.transposed(), Entries::lower);
  }

  template <std::integral I, class P>
  KOBALT_HOST_INLINE void load(const Batch<I>& batch, Matrix<P> indices, Entries /*which*/) const {
    if (batch.rows == 0 || indices.rows == 0) return;
    std::int64_t offsets[P::width];
    list_offsets(batch, range, 0, offsets);
    for (int i = 0; i < indices.rows; ++i) {
      const I* const row = batch.data + i * batch.row_stride;
      indices(i, 0) = P::of_lanes([&](int lane) KOBALT_BODY { return row[offsets[lane]]; });
    }
  }

  template <class P>
  KOBALT_HOST_INLINE void store(Matrix<P> indices, const Batch<int>& batch,
                                Entries /*which*/ = Entries::all) const {
    for (int lane = 0; lane < range.count; ++lane) {
      const Vector<int> to = vector_at(batch, range.first + lane);
      for (int i = 0; i < to.size; ++i) to[i] = static_cast<int>(indices(i, 0)[lane]);
    }
  }

  template <class E, class P, int Rows, int Cols>
  KOBALT_HOST_INLINE void load(const Batch<E>& batch, P (&tile)[Rows][Cols],
                               Entries which = Entries::all) const {
    if constexpr (Number<E>) {
      load_inline<Rows * Cols>(batch, slice(tile), which);
    } else {
      load(batch, slice(tile), which);
    }
  }

  template <class T, class P, int Rows, int Cols>
  KOBALT_HOST_INLINE void store(P (&tile)[Rows][Cols], const Batch<T>& batch,
                                Entries which = Entries::all) const {
    if constexpr (Scalar<T>) {
      store_inline<Rows * Cols>(slice(tile), batch, which);
    } else {
      store(slice(tile), batch, which);
    }
  }

  template <class P>
  KOBALT_HOST_INLINE void report(const BasicResult<P, Mask<P>>& outcome,
                                 const Batch<Info>& info) const {
    BasicPackMover::report(make_info(outcome), info);
  }

  template <class M>
  KOBALT_HOST_INLINE static bool any(const M& mask) {
    return !all(!mask);
  }
  template <class P, Scalar T>
  KOBALT_HOST_INLINE void store_if(const Mask<P>& mask, Matrix<P> tile,
                                   const Batch<T>& batch) const {
    for_each_entry(Thread{}, tile.shape(), [&](int i, int j) KOBALT_BODY {
      store_entry_if(range, mask, tile(i, j), batch, i, j);
    });
  }
  template <class M, class F>
  KOBALT_HOST_INLINE void each_of(const M& mask, const F& f) const {
    KOBALT_KEEP_ROLLED
    for (int lane = 0; lane < range.count; ++lane) {
      if (mask[lane]) f(range.first + lane);
    }
  }

 private:
  /// For real packs that lie in the batch as they are. It goes down the columns, as LayoutLeft
  /// does.
  template <Number E, class P>
  KOBALT_HOST_KERNEL void load_whole_packs(const Batch<E>& batch, const Matrix<P>& tile,
                                           Part part) const {
    static_assert(sizeof(P) == P::width * sizeof(E));
    const Matrix<E> from = matrix_at(batch, range.first);
    const Matrix<P> to = tile;
    // A large matrix would evict what it had fetched of a later pack.
    const std::int64_t ahead = to.rows * to.cols <= 1024 ? 2 * P::width : 16 * from.row_stride;
    for (int j = 0; j < to.cols; ++j) {
      const int end = is_upper_part(part) ? smaller(j + 1, to.rows) : to.rows;
      for (int i = is_lower_part(part) ? j : 0; i < end; ++i) {
        __builtin_prefetch(&from(i, j) + ahead, 0, 2);
        std::memcpy(static_cast<void*>(&to(i, j)), &from(i, j), sizeof(P));
      }
    }
  }

  template <Number E, class P>
  KOBALT_HOST_KERNEL void load_rows(const Batch<E>& batch, const Matrix<P>& tile, Part part) const {
    constexpr int registers = Real<P>::registers;
    for (int r = 0; r < registers; ++r)
      LaneMatrices<E, registers>(batch, range, r).load_rows(tile, part);
  }

  /// It is compiled once, and not into each kernel.
  template <class P, Scalar T>
  KOBALT_HOST_KERNEL static void store_entry_if(LaneRange range, const Mask<P>& mask, P entry,
                                                const Batch<T>& batch, int i, int j) {
    const P finished = entry + 0;
    for (int lane = 0; lane < range.count; ++lane) {
      if (mask[lane]) matrix_at(batch, range.first + lane)(i, j) = finished[lane];
    }
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
