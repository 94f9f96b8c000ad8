// The GPU's eigenproblems that are too large for a group of lanes: the SVD's phases, with one side
// of vectors.
#pragma once

#include "kobalt/routine/eigh.hpp"
#include "src/gpu/phases.hpp"
#include "src/gpu/tridiagonalise.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

struct IfHard {
  template <Worker W, class R>
  KOBALT_INLINE static bool doubts(const W& worker, const R& routine, const Problem<R>& x) {
    return routine.is_hard(worker, x);
  }
};

template <Scalar T>
bool launch_tridiagonal_qr(const char* label, const gpu::Space& space, const Job<Eigh<T>>& job) {
  const int n = shape_of(job.x.a).rows;
  const bool taken = in_phases<TridiagonalSteps>(
      label, space, job, job.x.v.rows > 0 ? 1 : 0,
      [&](const Job<Eigh<T>>& part, const gpu::Reduction<T>& reduction) {
        gpu::launch_reduction<gpu::ToTridiagonal>(label, space, reduction);
        if (part.x.v.rows > 1) {
          expand_reflectors(label, space, block_of(reduction.reflectors, 1, 0, {n - 1, n - 1}),
                            block_of(part.x.v, 1, 1, {n - 1, n - 1}));
        }
        return gpu::LoggedQr<T>{
            {{part.x.v, true}, {}}, part.x.w, part.info, job.routine.stopping(n)};
      });
  if (taken) launch_each(label, space, job.info.count, MarkTask<Eigh<T>, IfHard>{job});
  return taken;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
