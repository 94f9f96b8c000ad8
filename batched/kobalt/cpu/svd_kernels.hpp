// The batched SVD on a CPU. Each kernel takes a batch of tall matrices, and has the form that
// `launch_on_host` asks for.
#pragma once

#include "kobalt/algorithm/svd_batch.hpp"
#include "kobalt/cpu/tile.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// One matrix at a time, for those whose packs would not stay in cache.
template <Scalar T>
struct ScalarSvdKernel {
  static constexpr int width = 1;
  TallSvdBatch<T> batch;

  std::size_t room_bytes() const { return sizeof(T) * batch.staged_size(); }

  void run(std::int64_t first, std::int64_t last, void* room) const {
    for (std::int64_t b = first; b < last; ++b) batch.solve_staged(Alone{}, b, static_cast<T*>(room));
  }
};

/// A matrix a SIMD lane. `Tiny` is the size for `tiny_svd`, or 0 for the general algorithm.
template <Scalar T, int Tiny = 0>
struct PackedSvdKernel {
  using P = PackOf<T>;
  static constexpr int width = P::lanes;
  TallSvdBatch<T> batch;

  std::size_t room_bytes() const { return sizeof(P) * batch.staged_size(); }

  __attribute__((flatten, noinline)) void run(std::int64_t first, std::int64_t last,
                                              void* memory) const {
    Arena<P> arena(static_cast<P*>(memory));
    const SvdRoom<P> room = SvdRoom<P>::take(arena, Tiny > 0 ? Shape{Tiny, Tiny} : shape_of(batch.a));
    const SvdFactors<P> out = batch.staged_factors(arena);
    for (; first < last; first += width) {
      const LaneRange range{first, static_cast<int>(smaller<std::int64_t>(width, last - first))};
      pack_tile(batch.a, range, room.a);
      const Outcome<P> outcome = solve(room, out);
      unpack_tile(out.u, batch.u, range);
      unpack_tile(as_column(out.s), batch.s, range);
      unpack_tile(out.v.transposed(), transpose_each(batch.v), range);
      for (int lane = 0; lane < range.count; ++lane) {
        scalar_at(batch.info, first + lane) =
            make_info(static_cast<int>(outcome.sweeps.get(lane)), outcome.converged[lane],
                      outcome.finite[lane]);
      }
    }
  }

 private:
  Outcome<P> solve(const SvdRoom<P>& room, const SvdFactors<P>& out) const {
    if constexpr (Tiny == 0) {
      return general_svd(Alone{}, room.a.as_const(), room, out, batch.stopping);
    } else {
      return tiny_svd<Tiny, true>(room.a.as_const(), out, batch.stopping);
    }
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
