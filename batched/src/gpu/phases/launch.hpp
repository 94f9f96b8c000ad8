// The GPU's way with a large SVD or eigenproblem, as a few kernels in turn: prepare a copy, reduce
// it to two diagonals, find their values and vectors, and transform those back. Bisection is tried
// first, and the QR iteration takes the matrices whose values are too close for it.
// It takes as much of the batch at a time as the workspace allows.
#pragma once

#include <array>

#include "src/gpu/phases/bisection.hpp"
#include "src/gpu/phases/logged_qr.hpp"
#include "src/gpu/phases/prepare.hpp"
#include "src/gpu/phases/row_passes.hpp"
#include "src/gpu/phases/vectors.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// `route` is the first for each matrix, and `factors` are the vectors of each side, or none.
/// Returns false if the matrices are too large for the shared memory.
template <class Method, class R, Scalar T = typename R::Value>
bool in_phases(const char* label, const gpu::Space& space, const Job<R>& job, gpu::Route route,
               const Batch<Real<T>>& values, const std::array<Batch<T>, 2>& factors) {
  using gpu::Temporary;
  using Bisection = gpu::BisectionKernel<T, Method>;
  using Iteration = gpu::LoggedQr<Real<T>, typename Method::Steps>;
  const Shape a = shape_of(job.x.a);
  const int k = a.cols;
  const std::array wanted{factors[0].rows > 0, factors[1].rows > 0};
  const bool bisects = route == gpu::Route::bisection;
  const bool has_vectors = wanted[0] || wanted[1];
  const bool iterates = has_vectors || !bisects;
  if (Bisection::bytes_each(k) > gpu::shared_available<Bisection>(label, space) ||
      (iterates && !Iteration::fits(label, space, k)))
    return false;

  const Shape lines{a.rows + k, 1};
  const Shape vectors{has_vectors ? Bisection::sides * k : 0, k};
  const Shape found = bisects ? vectors : Shape{0, 0};
  const Shape held = shape_of(factors[wanted[0] ? 0 : 1]);  // The first is no smaller.
  const std::int64_t most = gpu::affordable(
      space, job.info.count,
      Temporary<T>::bytes(a) + Temporary<T>::bytes(held) + Temporary<gpu::Line>::bytes(lines) +
          Temporary<double>::bytes(vectors) + 2 * Temporary<double>::bytes(found) +
          (iterates ? Iteration::bytes(k, wanted) : 0));
  const Temporary<T> copies(label, space, most, a);
  const Temporary<T> held_memory(label, space, most, held);
  const Temporary<Real<T>> diagonals(label, space, most, {2, k});
  const Temporary<gpu::PhaseState<Real<T>>> states(label, space, most, {1, 1});
  const Temporary<gpu::Line> line_memory(label, space, most, lines);
  const Temporary<double> vector_memory(label, space, most, vectors);
  const Temporary<double> found_memory(label, space, most, found);
  const Temporary<double> spare_memory(label, space, most, found);
  const Iteration iteration(label, space, iterates ? most : 0, k, wanted);

  std::int64_t first = 0;
  for_each_chunk(job, most, [&](const Job<R>& part) {
    const std::int64_t count = part.info.count;
    const gpu::Reduction<T> x{{range_of(values, first, count), part.info, diagonals.first(count),
                               states.first(count), vector_memory.first(count)},
                              copies.first(count),
                              line_memory.first(count)};
    gpu::launch(label, space, {count, gpu::threads_for(Staged<R>{part})},
                gpu::PrepareKernel<R, Method>{part, x, route});
    gpu::launch_reduction<Method>(label, space, x);
    if (bisects) {
      const Bisection bisection{x, found_memory.first(count), spare_memory.first(count)};
      gpu::launch(label, space, bisection.grid(), bisection);
      if (has_vectors)
        gpu::orthonormalise<Real<T>>(label, space, x, bisection.found, bisection.spare);
    }
    if (iterates) iteration.run(x, job.routine.stopping(k));
    for (int side = 0; side < 2; ++side) {
      if (!wanted[side]) continue;
      gpu::transform_back(
          label, space, x, side, Method::reflectors(x.a, side),
          packed_batch(held_memory.first(count).data, count, shape_of(factors[side])),
          range_of(factors[side], first, count));
    }
    first += count;
  });
  return true;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
