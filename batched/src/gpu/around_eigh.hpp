// `AroundBatchEigh`: one launch where a group of lanes holds the matrix. Otherwise, one for each of
// the routine's two steps, and the batch level's `eigh` between them. The steps work in shared
// memory, where a routine's own V takes the place of the spent c.
#pragma once

#include "kobalt/call/around_eigh.hpp"
#include "kobalt/kernel/staged_cholesky.hpp"
#include "src/gpu/unstaged.hpp"

namespace kobalt::impl::inline KOBALT_ABI {
namespace gpu {

/// Whether `eigh` leaves its vectors in the routine's own V. If not, they go to `square`.
template <class X>
concept HasVectors = requires(const X& x) { x.v; };

/// Returns f(x, with any V in `place`), and then stores that V.
template <Worker W, class X, Scalar T, class F>
KOBALT_INLINE Report with_vectors_in(const W& worker, Matrix<T> place, const X& x, const F& f) {
  if constexpr (HasVectors<X>) {
    X own = x;
    own.v = place.block(0, 0, x.v.rows, x.v.cols);
    const Report outcome = f(own);
    worker.sync();
    copy_matrix(worker, own.v.as_const(), x.v);
    return outcome;
  } else {
    return f(x);
  }
}

template <class F>
struct AroundEighOnLanes {
  template <class K, Lanes G, class R, class X, Scalar T>
  KOBALT_LANE static Report run(const LaneWorker<G>& lanes, const R& routine, const X& x,
                                Work<T> work) {
    // A pencil's Cholesky factor is found in registers.
    const std::conditional_t<HasVectors<X>, RowWorker<G, F::rows>, LaneWorker<G>> worker{lanes};
    const EighRoom<Matrix, T> room = take_eigh_room<LaneWorker<G>>(work, x.a);
    return with_vectors_in(worker, room.c, x, [&](const X& own) {
      return around_eigh(worker, routine, own, room, [&](const auto& eigh, const auto& problem) {
        return EighOnLanes::run<F>(worker.group, eigh, problem, work);
      });
    });
  }
};

template <class F, class R>
bool try_around_lanes([[maybe_unused]] const char* label, [[maybe_unused]] const Space& space,
                      [[maybe_unused]] const Job<R>& job) {
  if constexpr (F::width <= smaller(warp_size, F::rows)) {
    constexpr int blocks = EighOnLanes::batch_blocks<typename R::Value, F>() * 128 / lane_block;
    return job.x.a.rows > EighOnLanes::batch_from &&
           try_unstaged<AroundEighOnLanes<F>, F, blocks>(label, space, job);
  } else {
    return false;
  }
}

template <class R, bool Finishes>
struct BesideEigh : WhereItLies<R, AroundEigh> {
  using T = typename R::Value;
  EighRoom<Batch, T> rooms;

  std::int64_t breadth() const { return rooms.c.rows * rooms.c.rows / 16; }

  template <Worker W, class Mover>
  KOBALT_INLINE void solve(const W& worker, const Mover& mover, Arena<T> arena) const {
    const R& routine = this->routine;
    const Problem<R> x = problem_at<R>(*this, mover.b);
    Work<T> work{arena};
    EighRoom<Matrix, T> room = take_eigh_room<W>(work, x.a);
    const auto known = routine.survey(worker, x);
    if constexpr (Finishes) {
      const Report iterated = report_of(scalar_at(this->info, mover.b));
      mover.load(rooms.square, room.square, HasVectors<Problem<R>> ? Entries::lower : Entries::all);
      room.column = matrix_at(rooms.column, mover.b);
      const Report outcome = with_vectors_in(worker, room.c, x, [&](const Problem<R>& own) {
        if constexpr (HasVectors<Problem<R>>) mover.load(this->x.v, own.v);
        return routine.finish(worker, own, known, room, iterated);
      });
      worker.sync();
      mover.report(outcome, this->info);
    } else {
      routine.reduce(worker, x, known, room);
      mover.store(room.c, rooms.c, Entries::lower);
      if (HasVectors<Problem<R>>) mover.store(room.square, rooms.square, Entries::lower);
    }
  }
};

}  // namespace gpu

template <class Entry, class R>
bool try_launch(const AroundBatchEigh& /*kind*/, const char* label, const gpu::Space& space,
                const Job<R>& job) {
  using T = typename R::Value;
  if (gpu::try_around_lanes<JacobiFit<T, 8>>(label, space, job) ||
      gpu::try_around_lanes<JacobiFit<T, 16>>(label, space, job) ||
      gpu::try_around_lanes<JacobiFit<T, 32>>(label, space, job))
    return true;
  const int n = shape_of(job.x.a).rows;
  const std::int64_t most =
      gpu::affordable(space, job.info.count, sizeof(T) * n * (2 * job.x.a.rows + 1));
  const gpu::Temporary<T> c(label, space, most, {n, n});
  const gpu::Temporary<T> square(label, space, most, {n, n});
  const gpu::Temporary<Real<T>> column(label, space, most, {n, 1});
  for_each_stretch(job, most, [&](const Job<R>& part) {
    const std::int64_t count = part.info.count;
    const EighRoom<Batch, T> rooms{c.first(count), square.first(count), column.first(count)};
    const auto [w, v] = R::eigh_operands(part.x, rooms);
    gpu::launch_blocks<T>(label, space, count, gpu::BesideEigh<R, false>{{part}, rooms});
    run_job(
        label, space,
        Job<Eigh<T>>{
            eigh_within(job.routine, v.rows > 0), {viewed_as<const T>(rooms.c), w, v}, part.info});
    gpu::launch_blocks<T>(label, space, count, gpu::BesideEigh<R, true>{{part}, rooms});
  });
  return true;
}

/// That leaves nothing for the general kernel, which so need not be compiled.
template <class Entry, class R>
bool try_launch(const AroundEigh& /*kind*/, const char* /*label*/, const gpu::Space& /*space*/,
                const Job<R>& /*job*/) {
  return false;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
