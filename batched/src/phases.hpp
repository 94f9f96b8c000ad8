// The GPU's way with a large SVD or eigenproblem: reduce to two diagonals, form the vectors of that
// reduction, and iterate. It takes as much of the batch at a time as the workspace allows.
#pragma once

#include "kobalt/gpu/block_kernels.hpp"
#include "kobalt/gpu/logged_qr.hpp"
#include "qr_jobs.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Forms q from reflectors that have tau on their diagonal.
template <Scalar T>
void expand_reflectors(const char* label, const gpu::Space& space, const Batch<T>& reflectors,
                       const Batch<T>& q) {
  Batch<const T> tau = viewed_as<const T>(reflectors);
  tau.rows = tau.cols;
  tau.cols = 1;
  tau.row_stride += tau.col_stride;
  run_job(label, space, QJob<T>{viewed_as<const T>(reflectors), tau, q, {false, QProduct::formed}});
}

/// `prepare(a stretch of the job, its reduction)` launches the first two phases, and returns the
/// operands of the third. `sides` have vectors.
template <class Method, template <class> class Job, Scalar T, class Prepare>
void in_phases(const char* label, const gpu::Space& space, const Job<T>& job, int sides,
               const Prepare& prepare) {
  using Room = gpu::IterationRoom<T, Method>;
  const Shape shape = shape_of(job.a);
  if (!Room::fits(space, shape.cols))
    return gpu::launch_off_chip<T>(label, space, job.info.count, job);
  const std::int64_t most = gpu::affordable(
      space, job.info.count, Room::bytes(shape.cols, sides) + gpu::Temporary<T>::bytes(shape));
  const Room room(label, space, most, shape.cols, sides);
  const gpu::Temporary<T> reflectors(label, space, most, shape);
  for_each_stretch(job, most, [&](const Job<T>& x) {
    const std::int64_t count = x.info.count;
    room.iterate(prepare(x, gpu::Reduction<T>{x.a, reflectors.first(count), room.diagonals(count),
                                              room.states(count)}));
  });
}

}  // namespace kobalt::impl::inline KOBALT_ABI
