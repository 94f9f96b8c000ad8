// Checked batches of the direct solvers, as the jobs that every back end runs; see job.hpp.
#pragma once

#include "kobalt/algorithm/cholesky.hpp"
#include "kobalt/algorithm/householder_qr.hpp"
#include "kobalt/algorithm/job.hpp"
#include "kobalt/algorithm/linear_system.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T>
struct LuJob {
  Batch<T> a;
  Batch<int> pivots;
  Batch<Info> info;

  std::int64_t breadth() const { return larger(a.rows, a.cols); }
  KOBALT_INLINE std::size_t staged_size() const { return staged_size_of(a) + pivots.rows; }

  template <Worker W, class Mover, Number X>
  KOBALT_INLINE void solve(const W& worker, const Mover& mover, Arena<X> arena) const {
    const Matrix<X> lu = stage(worker, arena, a);
    const Vector<Index<X>> places = stage_indices(arena, shape_of(pivots).rows);
    mover.load(a, lu);
    mover.report(pivoted_lu(worker, lu, places), info);
    mover.store(lu, a);
    mover.store(as_column(places), pivots);
  }
};

template <Scalar T, int N>
struct TinyLuJob {
  static constexpr int entries = N * N;
  static constexpr int live_entries = entries + N;
  LuJob<T> batch;

  template <Number X, class Mover>
  KOBALT_INLINE void solve(const Mover& mover) const {
    X a[N][N];
    Index<X> pivots[N][1];
    mover.load(batch.a, a);
    mover.report(pivoted_lu<N>(Alone{}, slice(a), slice(pivots).col(0)), batch.info);
    mover.store(a, batch.a);
    mover.store(pivots, batch.pivots);
  }
};

template <Scalar T>
struct CholeskyJob {
  Batch<T> a;
  Batch<Info> info;

  std::int64_t breadth() const { return a.rows; }
  KOBALT_INLINE std::size_t staged_size() const { return staged_size_of(a); }

  template <Worker W, class Mover, Number X>
  KOBALT_INLINE void solve(const W& worker, const Mover& mover, Arena<X> arena) const {
    const Matrix<X> l = stage(worker, arena, a);
    mover.load(a, l, Entries::lower);
    mover.report(cholesky_factor(worker, l), info);
    mover.store(l, a, Entries::lower);
  }
};

template <Scalar T, int N>
struct TinyCholeskyJob {
  static constexpr int entries = N * N;
  static constexpr int live_entries = entries;
  CholeskyJob<T> batch;

  template <Number X, class Mover>
  KOBALT_INLINE void solve(const Mover& mover) const {
    X a[N][N];
    mover.load(batch.a, a, Entries::lower);
    mover.report(cholesky_factor<N>(Alone{}, slice(a)), batch.info);
    mover.store(a, batch.a, Entries::lower);
  }
};

/// Without a `b`, it is the identity.
template <Scalar T>
struct SolveJob {
  Batch<const T> a;
  Batch<const T> b;
  Batch<T> x;
  Batch<Info> info;

  KOBALT_INLINE bool inverts() const { return b.rank == 0; }
  std::int64_t breadth() const { return larger(a.rows, x.cols); }
  KOBALT_INLINE std::size_t staged_size() const { return staged_size_of(a) + staged_size_of(x); }

  template <Worker W, class Mover, Number X>
  KOBALT_INLINE void solve(const W& worker, const Mover& mover, Arena<X> arena) const {
    const Matrix<X> lu = stage(worker, arena, a);
    const Matrix<X> solution = stage(worker, arena, x);
    mover.load(a, lu);
    inverts() ? set_identity(worker, solution) : mover.load(b, solution);
    mover.report(solve_system(worker, lu, solution), info);
    worker.sync();
    mover.store(solution, x);
  }
};

/// One right-hand side, or else the inverse.
template <Scalar T, int N, bool Inverse>
struct TinySystemJob {
  static constexpr int entries = N * N;
  static constexpr int live_entries = entries + (Inverse ? entries : N);
  SolveJob<T> batch;

  template <Number X, class Mover>
  KOBALT_INLINE void solve(const Mover& mover) const {
    X a[N][N];
    X x[N][Inverse ? N : 1];
    mover.load(batch.a, a);
    if constexpr (Inverse) {
      set_identity(Alone{}, slice(x));
    } else {
      mover.load(batch.b, x);
    }
    mover.report(solve_system<N>(Alone{}, slice(a), slice(x)), batch.info);
    mover.store(x, batch.x);
  }
};

template <class T, int N>
using TinySolveJob = TinySystemJob<T, N, false>;
template <class T, int N>
using TinyInverseJob = TinySystemJob<T, N, true>;

template <Scalar T>
struct DeterminantJob {
  Batch<const T> a;
  Batch<T> d;
  Batch<Info> info;

  std::int64_t breadth() const { return a.rows; }
  KOBALT_INLINE std::size_t staged_size() const { return staged_size_of(a); }

  template <Worker W, class Mover, Number X>
  KOBALT_INLINE void solve(const W& worker, const Mover& mover, Arena<X> arena) const {
    const Matrix<X> lu = stage(worker, arena, a);
    X result[1][1];
    mover.load(a, lu);
    mover.report(find_determinant(worker, lu, result[0][0]), info);
    mover.store(slice(result), d);
  }
};

template <Scalar T, int N>
struct TinyDeterminantJob {
  static constexpr int entries = N * N;
  static constexpr int live_entries = entries;
  DeterminantJob<T> batch;

  template <Number X, class Mover>
  KOBALT_INLINE void solve(const Mover& mover) const {
    X a[N][N];
    X result[1][1];
    mover.load(batch.a, a);
    mover.report(find_determinant<N>(Alone{}, slice(a), result[0][0]), batch.info);
    mover.store(result, batch.d);
  }
};

/// `b` is already transposed if the system is from the right.
template <Scalar T>
struct SubstitutionJob {
  Batch<const T> a;
  Batch<const int> pivots;
  Batch<T> b;
  Substitutions<T> plan;

  std::int64_t breadth() const { return larger(b.rows, b.cols); }
  KOBALT_INLINE std::size_t staged_size() const {
    return staged_size_of(a) + staged_size_of(b) + pivots.rows;
  }

  template <Worker W, class Mover, Number X>
  KOBALT_INLINE void solve(const W& worker, const Mover& mover, Arena<X> arena) const {
    const Matrix<X> factors = stage(worker, arena, a);
    const Matrix<X> x = stage(worker, arena, b);
    const Vector<Index<X>> places = stage_indices(arena, shape_of(pivots).rows);
    mover.load(a, factors);
    mover.load(b, x);
    mover.load(pivots, as_column(places));
    plan.run(worker, factors.as_const(), places.as_const(), x);
    worker.sync();
    mover.store(x, b);
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
