// A routine around `eigh`, on a GPU: one launch where a group of lanes holds the matrix. Otherwise,
// one for each of the routine's two steps, and the batch level's `eigh` between them. The steps
// work in shared memory, where a routine's own V takes the place of the spent c.
#pragma once

#include "kobalt/kernel/staged_cholesky.hpp"
#include "kobalt/routine/around_eigh.hpp"
#include "src/gpu/unstaged.hpp"

namespace kobalt::impl::inline KOBALT_ABI {
namespace gpu {

/// Whether `eigh` leaves its vectors in the routine's own V. If not, they go to `square`.
template <class X>
concept HasVectors = requires(const X& x) { x.v; };

/// Returns f(x, with any V in `place`), and then stores that V.
template <Worker W, class X, Scalar T, class F>
KOBALT_INLINE Result<> with_vectors_in(const W& worker, Matrix<T> place, const X& x, const F& f) {
  if constexpr (HasVectors<X>) {
    X own = x;
    own.v = place.block(0, 0, x.v.rows, x.v.cols);
    const Result<> outcome = f(own);
    worker.sync();
    copy_matrix(worker, own.v.as_const(), x.v);
    return outcome;
  } else {
    return f(x);
  }
}

template <class B>
struct AroundEighOnLanes {
  template <Lanes G, class R, class X, Scalar T>
  KOBALT_LANE static Result<> run(const LaneWorker<G>& lanes, const R& routine, const X& x,
                                  Work<T> work) {
    // A pencil's Cholesky factor is found in registers.
    const std::conditional_t<HasVectors<X>, RowWorker<G, B::rows>, LaneWorker<G>> worker{lanes};
    const EighWorkspace<Matrix, T> workspace = take_eigh_workspace<LaneWorker<G>>(work, x.a);
    return with_vectors_in(worker, workspace.c, x, [&](const X& own) {
      return around_eigh(worker, routine, own, workspace,
                         [&](const auto& eigh, const auto& problem) {
                           return EighOnLanes::run<B>(worker.group, eigh, problem, work);
                         });
    });
  }
};

template <class R, bool Finishes>
struct BesideEigh : WhereItLies<R> {
  using T = typename R::Value;
  EighWorkspace<Batch, T> workspaces;

  std::int64_t breadth() const { return workspaces.c.rows * workspaces.c.rows / 16; }

  template <Worker W, class Mover>
  KOBALT_INLINE void solve(const W& worker, const Mover& mover, Arena<T> arena) const {
    const R& routine = this->routine;
    const Problem<R> x = problem_at<R>(*this, mover.b);
    Work<T> work{arena};
    EighWorkspace<Matrix, T> workspace = take_eigh_workspace<W>(work, x.a);
    const auto known = routine.survey(worker, x);
    if constexpr (Finishes) {
      const Result<> iterated = result_of(scalar_at(this->info, mover.b));
      mover.load(workspaces.square, workspace.square,
                 HasVectors<Problem<R>> ? Entries::lower : Entries::all);
      workspace.column = matrix_at(workspaces.column, mover.b);
      const Result<> outcome = with_vectors_in(worker, workspace.c, x, [&](const Problem<R>& own) {
        if constexpr (HasVectors<Problem<R>>) mover.load(this->x.v, own.v);
        return routine.finish(worker, own, known, workspace, iterated);
      });
      worker.sync();
      mover.report(outcome, this->info);
    } else {
      routine.reduce(worker, x, known, workspace);
      mover.store(workspace.c, workspaces.c, Entries::lower);
      if (HasVectors<Problem<R>>) mover.store(workspace.square, workspaces.square, Entries::lower);
    }
  }
};

}  // namespace gpu

template <class B, class R>
bool launch_around_lane_jacobi(B /*bucket*/, const char* label, const gpu::Space& space,
                               const Job<R>& job) {
  return gpu::launch_lanes<B>(label, space, count_of(job),
                              gpu::WhereItLies<R, gpu::AroundEighOnLanes<B>>{job});
}

template <class R>
void launch_around_eigh(const char* label, const gpu::Space& space, const Job<R>& job) {
  using T = typename R::Value;
  const int n = shape_of(job.x.a).rows;
  const std::int64_t most =
      gpu::affordable(space, job.info.count, sizeof(T) * n * (2 * job.x.a.rows + 1));
  const gpu::Temporary<T> c(label, space, most, {n, n});
  const gpu::Temporary<T> square(label, space, most, {n, n});
  const gpu::Temporary<Real<T>> column(label, space, most, {n, 1});
  for_each_chunk(job, most, [&](const Job<R>& part) {
    const std::int64_t count = part.info.count;
    const EighWorkspace<Batch, T> workspaces{c.first(count), square.first(count),
                                             column.first(count)};
    const auto [w, v] = R::eigh_operands(part.x, workspaces);
    gpu::launch_blocks<T>(label, space, count, gpu::BesideEigh<R, false>{{part}, workspaces});
    run_job(label, space,
            Job<Eigh<T>>{eigh_within(job.routine, v.rows > 0),
                         {viewed_as<const T>(workspaces.c), w, v},
                         part.info});
    gpu::launch_blocks<T>(label, space, count, gpu::BesideEigh<R, true>{{part}, workspaces});
  });
}

}  // namespace kobalt::impl::inline KOBALT_ABI
