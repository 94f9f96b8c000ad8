// The batched SVD on a CPU. Each kernel takes a batch of tall matrices, and has the form that
// `launch_on_host` asks for.
#pragma once

#include "kobalt/algorithm/svd_batch.hpp"
#include "kobalt/algorithm/tiny_svd.hpp"
#include "kobalt/cpu/tile.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// One matrix at a time, for those whose packs would not stay in cache.
template <Scalar T>
struct ScalarSvdKernel {
  static constexpr int width = 1;
  TallSvdBatch<T> batch;

  std::size_t room_bytes() const { return sizeof(T) * batch.staged_size(); }

  void run(std::int64_t first, std::int64_t last, void* room) const {
    for (std::int64_t b = first; b < last; ++b)
      batch.solve_staged(Alone{}, b, static_cast<T*>(room));
  }
};

/// Packs matrices into the tile `a`, calls `solve()`, and unpacks `out` and the outcome.
template <Scalar T, class P, class Solve>
KOBALT_HOST_INLINE void solve_packed(const TallSvdBatch<T>& batch, std::int64_t first,
                                     std::int64_t last, Matrix<P> a, const SvdFactors<P>& out,
                                     const Solve& solve) {
  for (; first < last; first += P::lanes) {
    const LaneRange range{first, static_cast<int>(smaller<std::int64_t>(P::lanes, last - first))};
    pack_tile(batch.a, range, a);
    const Outcome<P> outcome = solve();
    unpack_tile(as_column(out.s), batch.s, range);
    if (batch.u.rows > 0) unpack_tile(out.u, batch.u, range);
    if (batch.v.rows > 0) unpack_tile(out.v.transposed(), transpose_each(batch.v), range);
    for (int lane = 0; lane < range.count; ++lane) {
      scalar_at(batch.info, first + lane) =
          make_info(static_cast<int>(outcome.sweeps.get(lane)), outcome.converged[lane],
                    outcome.finite[lane]);
    }
  }
}

/// A matrix a SIMD lane, at any shape.
template <Scalar T>
struct PackedSvdKernel {
  using P = PackOf<T>;
  static constexpr int width = P::lanes;
  TallSvdBatch<T> batch;

  std::size_t room_bytes() const { return sizeof(P) * batch.staged_size(); }

  KOBALT_HOST_KERNEL void run(std::int64_t first, std::int64_t last, void* memory) const {
    Arena<P> arena(static_cast<P*>(memory));
    const SvdRoom<P> room = SvdRoom<P>::take(arena, shape_of(batch.a));
    const SvdFactors<P> out = batch.staged_factors(arena);
    solve_packed(batch, first, last, room.a, out, [&] {
      return general_svd(Alone{}, room.a.as_const(), room, out, batch.stopping);
    });
  }
};

/// A matrix a SIMD lane, N x N.
template <Scalar T, int N, bool Vectors>
struct TinySvdKernel {
  using P = PackOf<T>;
  static constexpr int width = P::lanes;
  TallSvdBatch<T> batch;

  static std::size_t room_bytes() { return 0; }

  KOBALT_HOST_KERNEL void run(std::int64_t first, std::int64_t last, void* /*memory*/) const {
    P a[N][N];
    P u[N][N];
    P v[N][N];
    Real<P> s[N];
    SvdFactors<P> out{{}, slice(s), {}};
    if constexpr (Vectors) out = {slice(u), slice(s), slice(v)};
    solve_packed(batch, first, last, slice(a), out,
                 [&] { return tiny_svd<N, Vectors>(slice(a).as_const(), out, batch.stopping); });
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
