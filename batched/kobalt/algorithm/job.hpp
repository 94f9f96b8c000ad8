// Jobs: a routine at the batch level, written once for every kernel that copies a matrix into its
// own memory, works there, and copies the results out.
//
// A staged job takes any shape. It has `staged_size()`, the numbers of room that it needs,
// `breadth()`, the lanes that it can keep busy, and `solve(worker, mover, arena)`. A tiny job has
// static sizes and its own arrays: `entries` is its largest, `live_entries` what it holds at once,
// and it runs as `solve<Number>(mover)`.
//
// The mover knows which matrices are at hand, and how to carry them: `load(batch, to)`,
// `store(from, batch)` and `report(outcome, info)`.
#pragma once

#include "kobalt/algorithm/iteration.hpp"
#include "kobalt/core/batch.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Room for one of the batch's matrices, by rows or by columns.
template <class T>
KOBALT_INLINE std::size_t staged_size_of(const Batch<T>& batch) {
  const auto [m, n] = shape_of(batch);
  return larger(Arena<T>::matrix_size(m, n), Arena<T>::matrix_size(n, m));
}

/// Reflectors go a column a lane, or a long column a warp.
inline std::int64_t breadth_of(const Layout& batch) {
  return larger(batch.cols, batch.rows > 4 * batch.cols ? batch.rows / 2 : 0);
}

/// In the order that suits the worker.
template <Worker W, Number X, class T>
KOBALT_INLINE Matrix<X> stage(const W& /*worker*/, Arena<X>& arena, const Batch<T>& batch) {
  const auto [m, n] = shape_of(batch);
  return Lone<W> && Tuned<W> ? arena.matrix(n, m).transposed() : arena.matrix(m, n);
}

template <Number X>
KOBALT_INLINE Vector<Index<X>> stage_indices(Arena<X>& arena, int size) {
  return {reinterpret_cast<Index<X>*>(arena.vector(size).data), size};
}

/// The mover for a worker that has matrix b to itself.
template <Worker W>
struct CopyMover {
  const W& worker;
  std::int64_t b;

  template <class E, class T>
  KOBALT_INLINE void load(const Batch<E>& batch, Matrix<T> to, Entries which = Entries::all) const {
    copy_matrix(worker, matrix_at(batch, b).as_const(), to, which);
    worker.sync();
  }
  template <class T>
  KOBALT_INLINE void store(Matrix<T> from, const Batch<T>& batch,
                           Entries which = Entries::all) const {
    copy_matrix(worker, from.as_const(), matrix_at(batch, b), which);
  }
  template <Scalar T>
  KOBALT_INLINE void report(const Outcome<T>& outcome, const Batch<Info>& info) const {
    worker.once([&] { scalar_at(info, b) = make_info(outcome); });
  }
};

/// f(the job's `stretch` of at most `most` matrices), for the whole batch in order.
template <class Job, class F>
void for_each_stretch(const Job& job, std::int64_t most, const F& f) {
  for (std::int64_t first = 0; first < job.info.count; first += most)
    f(job.stretch(first, smaller(most, job.info.count - first)));
}

/// Calls `run(job)` with the tiny job for this batch, if it is square and from 2 to `Largest`.
template <int Largest, template <class, int> class Tiny, template <class> class Job, Scalar T,
          class Run>
bool try_tiny(const Job<T>& job, Shape shape, const Run& run) {
  if constexpr (Largest < 2) {
    return false;
  } else {
    if (shape != Shape{Largest, Largest}) return try_tiny<Largest - 1, Tiny>(job, shape, run);
    run(Tiny<T, Largest>{job});
    return true;
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
