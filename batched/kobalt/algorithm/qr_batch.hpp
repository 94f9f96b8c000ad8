// Checked batches of the QR routines, as the jobs that every back end runs; see job.hpp.
#pragma once

#include "kobalt/algorithm/job.hpp"
#include "kobalt/algorithm/pivoted_qr.hpp"
#include "kobalt/algorithm/qr.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T>
struct QrJob {
  Batch<T> a;
  Batch<T> tau;

  std::int64_t breadth() const { return breadth_of(a); }
  KOBALT_INLINE std::size_t staged_size() const { return staged_size_of(a) + tau.rows + a.cols; }

  template <Worker W, class Mover, Number X>
  KOBALT_INLINE void solve(const W& worker, const Mover& mover, Arena<X> arena) const {
    const Matrix<X> qr = stage(worker, arena, a);
    const Matrix<X> taus = stage(worker, arena, tau);
    mover.load(a, qr);
    scaled_qr(worker, qr, taus.col(0), real_parts(arena.vector(qr.cols)));
    mover.store(qr, a);
    mover.store(taus, tau);
  }
};

template <Scalar T, int N>
struct TinyQrJob {
  static constexpr int entries = N * N;
  static constexpr int live_entries = entries;
  QrJob<T> batch;

  template <Number X, class Mover>
  KOBALT_INLINE void solve(const Mover& mover) const {
    X a[N][N];
    X tau[N][1];
    mover.load(batch.a, a);
    tiny_qr(a, slice(tau).col(0));
    mover.store(a, batch.a);
    mover.store(tau, batch.tau);
  }
};

template <Scalar T>
struct PivotedQrJob {
  Batch<T> a;
  Batch<T> tau;
  Batch<int> columns;
  Batch<Info> info;
  RankOptions options;

  std::int64_t breadth() const { return breadth_of(a); }
  KOBALT_INLINE std::size_t staged_size() const {
    return staged_size_of(a) + tau.rows + 3 * a.cols;
  }

  template <Worker W, class Mover, Number X>
  KOBALT_INLINE void solve(const W& worker, const Mover& mover, Arena<X> arena) const {
    const Matrix<X> qr = stage(worker, arena, a);
    const Matrix<X> taus = stage(worker, arena, tau);
    const Vector<Index<X>> order = stage_indices(arena, qr.cols);
    mover.load(a, qr);
    const Outcome<X> outcome = permuted_qr(worker, qr, taus.col(0), order, arena, options);
    worker.sync();
    mover.store(qr, a);
    mover.store(taus, tau);
    mover.store(as_column(order), columns);
    mover.report(outcome, info);
  }
};

/// Forms or applies Q. `c` is already transposed if the product is from the right.
template <Scalar T>
struct QJob {
  Batch<const T> qr;  ///< only the columns that hold reflectors
  Batch<const T> tau;
  Batch<T> c;
  QSide side;

  std::int64_t breadth() const { return breadth_of(c); }
  KOBALT_INLINE std::size_t staged_size() const {
    return staged_size_of(qr) + tau.rows + staged_size_of(c);
  }

  template <Worker W, class Mover, Number X>
  KOBALT_INLINE void solve(const W& worker, const Mover& mover, Arena<X> arena) const {
    const Matrix<X> reflectors = stage(worker, arena, qr);
    const Matrix<X> taus = stage(worker, arena, tau);
    const Matrix<X> target = stage(worker, arena, c);
    mover.load(qr, reflectors);
    mover.load(tau, taus);
    if (side.how != QProduct::formed) mover.load(c, target);
    product_with_q(worker, reflectors.as_const(), taus.col(0), target, side);
    mover.store(target, c);
  }
};

template <Scalar T, int N>
struct TinyFormQJob {
  static constexpr int entries = N * N;
  static constexpr int live_entries = 3 * entries / 2;
  QJob<T> batch;

  template <Number X, class Mover>
  KOBALT_INLINE void solve(const Mover& mover) const {
    X qr[N][N];
    X tau[N][1];
    X q[N][N];
    mover.load(batch.qr, qr);
    mover.load(batch.tau, tau);
    expand_q<N>(Alone{}, slice(qr).as_const(), slice(tau).col(0).as_const(), slice(q));
    mover.store(q, batch.c);
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
