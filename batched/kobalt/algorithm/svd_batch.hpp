// A checked batch of SVDs, as the jobs that the kernels of every back end run; see job.hpp.
#pragma once

#include "kobalt/algorithm/job.hpp"
#include "kobalt/algorithm/tiny_svd.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Matrices at least as tall as they are wide, with factors as in `SvdFactors`.
template <Scalar T>
struct TallSvdBatch {
  Batch<const T> a;
  Batch<T> u;
  Batch<Real<T>> s;
  Batch<T> v;
  Batch<Info> info;
  Stopping stopping;

  KOBALT_INLINE bool has_vectors() const { return u.rows > 0 || v.rows > 0; }

  TallSvdBatch stretch(std::int64_t first, std::int64_t count) const {
    return {stretch_of(a, first, count),    stretch_of(u, first, count),
            stretch_of(s, first, count),    stretch_of(v, first, count),
            stretch_of(info, first, count), stopping};
  }

  KOBALT_INLINE SvdFactors<T> factors(std::int64_t b) const {
    return {matrix_at(u, b), vector_at(s, b), matrix_at(v, b)};
  }

  std::int64_t breadth() const { return a.rows + v.rows; }
  KOBALT_INLINE std::size_t staged_size() const {
    return SvdRoom<T>::size(shape_of(a)) + staged_size_of(u) + staged_size_of(v) + s.rows;
  }

  template <Worker W, class Mover, Number X>
  KOBALT_INLINE void solve(const W& worker, const Mover& mover, Arena<X> arena) const {
    const SvdRoom<X> room = SvdRoom<X>::take(arena, shape_of(a), Lone<W> && Tuned<W>);
    const SvdFactors<X> out{stage(worker, arena, u), real_parts(arena.vector(room.a.cols)),
                            stage(worker, arena, v)};
    mover.load(a, room.a);
    const Outcome<X> outcome = general_svd(worker, room.a.as_const(), room, out, stopping);
    worker.sync();
    mover.store(out.u, u);
    mover.store(as_column(out.s), s);
    mover.store(out.v.transposed(), transpose_each(v));
    mover.report(outcome, info);
  }
};

template <Scalar T, int N, bool Vectors>
struct TinySvdJob {
  static constexpr int entries = N * N;
  static constexpr int live_entries = (Vectors ? 2 : 1) * entries;
  TallSvdBatch<T> batch;

  template <Number X, class Mover>
  KOBALT_INLINE void solve(const Mover& mover) const {
    X a[N][N];
    X u[N][N];
    X vh[N][N];
    Real<X> s[N][1];
    mover.load(batch.a, a);
    SvdFactors<X> out{{}, slice(s).col(0), {}};
    if constexpr (Vectors) out = {slice(u), out.s, slice(vh).transposed()};
    const Outcome<X> outcome = tiny_svd<N, Vectors>(slice(a).as_const(), out, batch.stopping);
    mover.store(s, batch.s);
    if constexpr (Vectors) {
      if (batch.u.rows > 0) mover.store(u, batch.u);
      if (batch.v.rows > 0) mover.store(vh, transpose_each(batch.v));
    }
    mover.report(outcome, batch.info);
  }
};

template <class T, int N>
using TinyVectorsJob = TinySvdJob<T, N, true>;
template <class T, int N>
using TinyValuesJob = TinySvdJob<T, N, false>;

}  // namespace kobalt::impl::inline KOBALT_ABI
