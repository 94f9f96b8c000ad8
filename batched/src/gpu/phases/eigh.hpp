// The GPU's eigenproblems that are too large for a group of lanes: the SVD's phases, with one side
// of vectors.
#pragma once

#include "kobalt/routine/eigh.hpp"
#include "src/gpu/phases/launch.hpp"
#include "src/gpu/phases/tridiagonalise.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T>
bool launch_phases(bool bisects, const char* label, const gpu::Space& space,
                   const Job<Eigh<T>>& job) {
  return in_phases<gpu::ToTridiagonal>(label, space, job,
                                       bisects ? gpu::Route::bisection : gpu::Route::iteration,
                                       job.x.w, {job.x.v, Batch<T>{}});
}

}  // namespace kobalt::impl::inline KOBALT_ABI
