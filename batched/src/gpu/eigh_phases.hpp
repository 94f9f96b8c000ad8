// The GPU's eigenproblems that are too large for a group of lanes: the SVD's phases, with one side
// of vectors.
#pragma once

#include "kobalt/routine/eigh.hpp"
#include "src/gpu/phases.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T>
struct TridiagonaliseJob : gpu::Reduction<T> {
  template <Worker W, class Mover>
  __device__ __forceinline__ void solve(const W& worker, const Mover& mover, Arena<T> arena) const {
    const Matrix<T> held = stage_matrix(worker, arena, this->a);
    mover.load(this->a, held, Entries::lower);
    const int top = copy_hermitian(worker, held.as_const(), held);
    worker.once([&] { scalar_at(this->states, mover.b).top = top; });
    tridiagonalise(worker, held, this->diagonals_at(mover.b));
    mover.store(held, this->reflectors);
  }
};

template <Scalar T>
bool try_phases(const char* label, const gpu::Space& space, const Job<Eigh<T>>& job) {
  const int n = shape_of(job.x.a).rows;
  return in_phases<TridiagonalSteps>(
      label, space, job, job.x.v.rows > 0 ? 1 : 0,
      [&](const Job<Eigh<T>>& part, const gpu::Reduction<T>& reduction) {
        gpu::launch_blocks<T>(label, space, part.info.count, TridiagonaliseJob<T>{reduction});
        if (part.x.v.rows > 1) {
          expand_reflectors(label, space, block_of(reduction.reflectors, 1, 0, {n - 1, n - 1}),
                            block_of(part.x.v, 1, 1, {n - 1, n - 1}));
        }
        return gpu::LoggedQr<T>{
            {{part.x.v, true}, {}}, part.x.w, part.info, job.routine.stopping(n)};
      });
}

}  // namespace kobalt::impl::inline KOBALT_ABI
