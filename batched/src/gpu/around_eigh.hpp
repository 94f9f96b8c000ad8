// `AroundBatchEigh`: a launch for each of the routine's two steps, and the batch level's `eigh`
// between them.
#pragma once

#include "kobalt/call/around_eigh.hpp"
#include "src/gpu/each.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class R, bool Finishes>
struct BesideEighTask {
  using T = typename R::Value;
  Job<R> job;
  EighRoom<Batch, T> rooms;

  std::int64_t breadth() const { return rooms.c.rows; }

  template <Worker W>
  KOBALT_INLINE void operator()(const W& worker, std::int64_t b) const {
    const Problem<R> x = problem_at(job, b);
    const EighRoom<Matrix, T> room{matrix_at(rooms.c, b), matrix_at(rooms.square, b),
                                   matrix_at(rooms.column, b)};
    const auto known = job.routine.survey(worker, x);
    if constexpr (Finishes) {
      Info& info = scalar_at(job.info, b);
      const Report outcome = job.routine.finish(worker, x, known, room, report_of(info));
      worker.sync();
      worker.once([&] { info = make_info(outcome); });
    } else {
      job.routine.reduce(worker, x, known, room);
    }
  }
};

template <class Entry, class R>
bool try_launch(const AroundBatchEigh& /*kind*/, const char* label, const gpu::Space& space,
                const Job<R>& job) {
  using T = typename R::Value;
  const int n = shape_of(job.x.a).rows;
  const std::int64_t most =
      affordable(space, job.info.count, sizeof(T) * n * (2 * job.x.a.rows + 1));
  const Temporary<T> c(label, space, most, {n, n});
  const Temporary<T> square(label, space, most, {n, n});
  const Temporary<Real<T>> column(label, space, most, {n, 1});
  for_each_stretch(job, most, [&](const Job<R>& part) {
    const std::int64_t count = part.info.count;
    const EighRoom<Batch, T> rooms{c.first(count), square.first(count), column.first(count)};
    const auto [w, v] = R::eigh_operands(part.x, rooms);
    launch_each(label, space, count, BesideEighTask<R, false>{part, rooms});
    run_job(
        label, space,
        Job<Eigh<T>>{
            eigh_within(job.routine, v.rows > 0), {viewed_as<const T>(rooms.c), w, v}, part.info});
    launch_each(label, space, count, BesideEighTask<R, true>{part, rooms});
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
