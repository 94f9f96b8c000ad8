// A checked batch of Hermitian eigenproblems, as the jobs that every back end runs; see job.hpp.
#pragma once

#include "kobalt/algorithm/job.hpp"
#include "kobalt/algorithm/tiny_eigen.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T>
struct EigenJob {
  Batch<const T> a;
  Batch<Real<T>> w;
  Batch<T> v;
  Batch<Info> info;
  Stopping stopping;

  EigenJob stretch(std::int64_t first, std::int64_t count) const {
    return {stretch_of(a, first, count), stretch_of(w, first, count), stretch_of(v, first, count),
            stretch_of(info, first, count), stopping};
  }

  std::int64_t breadth() const { return a.rows; }
  KOBALT_INLINE std::size_t staged_size() const {
    return staged_size_of(a) + staged_size_of(v) + 2 * w.rows;
  }

  template <Worker W, class Mover, Number X>
  KOBALT_INLINE void solve(const W& worker, const Mover& mover, Arena<X> arena) const {
    const Matrix<X> held = stage(worker, arena, a);
    const Matrix<X> vectors = stage(worker, arena, v);
    const Vector<Real<X>> values = real_parts(arena.vector(held.rows));
    mover.load(a, held, Entries::lower);
    mover.report(hermitian_eigen(worker, held.as_const(), held, arena.vector(held.rows), values,
                                 vectors, stopping),
                 info);
    worker.sync();
    mover.store(as_column(values), w);
    mover.store(vectors, v);
  }
};

/// The vectors cost little at these sizes, so the values alone get no kernel of their own.
template <Scalar T, int N>
struct TinyEigenJob {
  static constexpr int entries = N * N;
  static constexpr int live_entries = 2 * entries;
  EigenJob<T> batch;

  template <Number X, class Mover>
  KOBALT_INLINE void solve(const Mover& mover) const {
    X a[N][N];
    X v[N][N];
    Real<X> w[N][1];
    mover.load(batch.a, a, Entries::lower);
    mover.report(tiny_eigen<N>(slice(a).as_const(), slice(w).col(0), slice(v), batch.stopping),
                 batch.info);
    mover.store(w, batch.w);
    if (batch.v.rows > 0) mover.store(v, batch.v);
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
