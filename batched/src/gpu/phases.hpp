// The GPU's way with a large SVD or eigenproblem: reduce to two diagonals, form the vectors of that
// reduction, and iterate. It takes as much of the batch at a time as the workspace allows.
#pragma once

#include "kobalt/routine/multiply_by_q.hpp"
#include "src/gpu/block_kernels.hpp"
#include "src/gpu/each.hpp"
#include "src/gpu/logged_qr.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Forms q from reflectors that have tau on their diagonal.
template <Scalar T>
void expand_reflectors(const char* label, const gpu::Space& space, const Batch<T>& reflectors,
                       const Batch<T>& q) {
  Batch<const T> tau = viewed_as<const T>(reflectors);
  tau.rows = tau.cols;
  tau.cols = 1;
  tau.row_stride += tau.col_stride;
  run_job(label, space,
          Job<MultiplyByQ<T>>{{{}, label, {false, QProduct::formed}},
                              {viewed_as<const T>(reflectors), tau, q}});
}

/// Marks for the fallback each matrix of which `Test::doubts(worker, routine, problem)` holds.
template <class R, class Test>
struct MarkTask {
  Job<R> job;

  std::int64_t breadth() const { return job.x.a.rows; }

  template <Worker W>
  KOBALT_INLINE void operator()(const W& worker, std::int64_t b) const {
    if (Test::doubts(worker, job.routine, problem_at(job, b)))
      worker.once([&] { scalar_at(job.info, b).status = awaits_fallback; });
  }
};

/// `prepare(a chunk of the job, its reduction)` launches the first two phases, and returns the
/// operands of the third. `sides` have vectors.
/// Returns false if the matrices are too large for that.
template <class Method, class R, class Prepare>
bool in_phases(const char* label, const gpu::Space& space, const Job<R>& job, int sides,
               const Prepare& prepare) {
  using T = typename R::Value;
  using Memory = gpu::IterationMemory<T, Method>;
  const Shape shape = shape_of(job.x.a);
  if (!Memory::fits(label, space, shape.cols)) return false;
  const std::int64_t most = gpu::affordable(
      space, job.info.count, Memory::bytes(shape.cols, sides) + gpu::Temporary<T>::bytes(shape));
  const Memory memory(label, space, most, shape.cols, sides);
  const gpu::Temporary<T> reflectors(label, space, most, shape);
  for_each_chunk(job, most, [&](const Job<R>& part) {
    const std::int64_t count = part.info.count;
    memory.iterate(prepare(part, gpu::Reduction<T>{part.x.a, reflectors.first(count),
                                                   memory.diagonals(count), memory.states(count)}));
  });
  return true;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
