// Moving matrices between the user's layout and a tile of packs, one register of lanes at a time.
#pragma once

#include <utility>

#include "kobalt/algorithm/job.hpp"
#include "kobalt/cpu/pack.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The matrices of a batch that share one tile: at least one, and at most a lane each.
struct LaneRange {
  std::int64_t first;
  int count;
};

/// The matrices behind one register. Spare lanes repeat the last matrix: they never prolong an
/// iteration, and what they store is that matrix's own result again.
template <class E>
class LaneMatrices {
  using R = std::conditional_t<std::is_const_v<E>, const Real<E>, Real<E>>;
  static constexpr int lanes = native::lanes<Real<E>>;

 public:
  KOBALT_HOST_INLINE LaneMatrices(const Batch<E>& batch, LaneRange range, int half)
      : layout_(matrix_at(batch, range.first)) {
    KOBALT_UNROLL
    for (int lane = 0; lane < lanes; ++lane) {
      const std::int64_t b = range.first + smaller(half * lanes + lane, range.count - 1);
      start_[lane] = reinterpret_cast<R*>(matrix_at(batch, b).data);
    }
  }

  /// f(the tile's register, the offset of its entry) for each part of each entry.
  template <class P, class F>
  KOBALT_HOST_INLINE void each_register(Matrix<P> tile, int half, Entries which, const F& f) const {
    for (int i = 0; i < tile.rows; ++i) {
      for (int j = 0; j < (which == Entries::all ? tile.cols : i + 1); ++j) {
        const std::int64_t at = (i * layout_.row_stride + j * layout_.col_stride) * parts<E>;
        auto* const registers = reinterpret_cast<native::Register<Real<E>>*>(&tile(i, j));
        KOBALT_UNROLL
        for (int part = 0; part < parts<E>; ++part) f(registers[2 * part + half], at + part);
      }
    }
  }

  KOBALT_HOST_INLINE native::Register<Real<E>> gather(std::int64_t at) const {
    return gather(at, std::make_index_sequence<lanes>{});
  }

  KOBALT_HOST_INLINE void scatter(std::int64_t at, native::Register<Real<E>> values) const {
    KOBALT_UNROLL
    for (int lane = 0; lane < lanes; ++lane) start_[lane][at] = values[lane];
  }

 private:
  template <std::size_t... Lane>
  KOBALT_HOST_INLINE native::Register<Real<E>> gather(
      std::int64_t at, std::index_sequence<Lane...> /*lanes*/) const {
    return native::Register<Real<E>>{start_[Lane][at]...};
  }

  Matrix<E> layout_;
  R* start_[lanes];
};

/// The mover for a job that runs on packs.
struct PackMover {
  LaneRange range;

  template <Number E, class P>
  KOBALT_HOST_INLINE void load(const Batch<E>& batch, Matrix<P> tile,
                               Entries which = Entries::all) const {
    for (int half = 0; half < 2; ++half) {
      const LaneMatrices<E> from(batch, range, half);
      from.each_register(tile, half, which,
                         [&](auto& lanes, std::int64_t at) { lanes = from.gather(at); });
    }
  }

  /// Every zero comes out as +0. A finished lane sits through its neighbours' iterations under
  /// rotations by the identity, and the sign of a zero is the one trace that these leave.
  template <Scalar T, class P>
  KOBALT_HOST_INLINE void store(Matrix<P> tile, const Batch<T>& batch,
                                Entries which = Entries::all) const {
    if (tile.empty()) return;
    for (int half = 0; half < 2; ++half) {
      const LaneMatrices<T> to(batch, range, half);
      to.each_register(tile, half, which,
                       [&](auto& lanes, std::int64_t at) { to.scatter(at, lanes + Real<T>(0)); });
    }
  }

  template <class P>
  KOBALT_HOST_INLINE void load(const Batch<const int>& batch, Matrix<P> indices) const {
    for (int lane = 0; lane < P::lanes && indices.rows > 0; ++lane) {
      const Vector<const int> from = vector_at(batch, range.first + smaller(lane, range.count - 1));
      for (int i = 0; i < from.size; ++i) indices(i, 0).at(lane) = static_cast<Float<P>>(from[i]);
    }
  }

  template <class P>
  KOBALT_HOST_INLINE void store(Matrix<P> indices, const Batch<int>& batch,
                                Entries /*which*/ = Entries::all) const {
    for (int lane = 0; lane < range.count; ++lane) {
      const Vector<int> to = vector_at(batch, range.first + lane);
      for (int i = 0; i < to.size; ++i) to[i] = static_cast<int>(indices(i, 0).get(lane));
    }
  }

  template <class E, class P, int Rows, int Cols>
  KOBALT_HOST_INLINE void load(const Batch<E>& batch, P (&tile)[Rows][Cols],
                               Entries which = Entries::all) const {
    load(batch, slice(tile), which);
  }

  template <class T, class P, int Rows, int Cols>
  KOBALT_HOST_INLINE void store(P (&tile)[Rows][Cols], const Batch<T>& batch,
                                Entries which = Entries::all) const {
    store(slice(tile), batch, which);
  }

  template <class P>
  KOBALT_HOST_INLINE void report(const Outcome<P>& outcome, const Batch<Info>& info) const {
    for (int lane = 0; lane < range.count; ++lane) {
      scalar_at(info, range.first + lane) = make_info(
          static_cast<int>(outcome.sweeps.get(lane)), outcome.converged[lane], outcome.finite[lane],
          static_cast<int>(outcome.rank.get(lane)), outcome.otherwise);
    }
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
