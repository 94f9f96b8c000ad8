// `Kernel::after_eigh`: the batch level's `eigh`, and then the routine's `finish` on each V. It
// follows a back end's `launch_each`, `Temporary` and `affordable`.
#pragma once

#include "kobalt/algorithm/orientation.hpp"
#include "kobalt/routine/eigh.hpp"
#include "src/job.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class R>
struct FinishVectorsTask {
  Batch<typename R::Value> v;
  Batch<typename R::Value> spare;

  std::int64_t breadth() const { return v.rows; }

  template <Worker W>
  KOBALT_INLINE void operator()(const W& worker, std::int64_t b) const {
    R::finish(worker, matrix_at(v, b), matrix_at(spare, b));
  }
};

template <class Space, class R>
void launch_after_eigh(const char* label, const Space& space, const Job<R>& job) {
  using T = typename R::Value;
  const int n = job.x.v.rows > oriented_in_place ? shape_of(job.x.v).rows : 0;
  const std::int64_t most =
      affordable(space, job.info.count, sizeof(T) * job.x.a.rows * job.x.a.rows);
  const Temporary<T> spare(label, space, most, {n, n});
  for_each_chunk(job, most, [&](const Job<R>& part) {
    const std::int64_t count = part.info.count;
    run_job(label, space, Job<Eigh<T>>{part.routine, part.x, part.info});
    if (job.routine.wants_v)
      launch_each(label, space, count, FinishVectorsTask<R>{part.x.v, spare.first(count)});
  });
}

}  // namespace kobalt::impl::inline KOBALT_ABI
