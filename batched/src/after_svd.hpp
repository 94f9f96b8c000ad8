// `Kernel::after_svd`: the batch level's SVD into workspace, and then the routine's `finish` on
// each matrix. It follows a back end's `launch_each`, `Temporary` and `affordable`.
#pragma once

#include "kobalt/algorithm/from_svd.hpp"
#include "kobalt/routine/svd.hpp"
#include "src/job.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class R>
struct FinishTask {
  using T = typename R::Value;
  Job<R> job;
  Batch<T> u;
  Batch<Real<T>> s;
  Batch<T> vh;

  std::int64_t breadth() const { return larger(u.rows, vh.cols); }

  template <Worker W>
  KOBALT_INLINE void operator()(const W& worker, std::int64_t b) const {
    Info& info = scalar_at(job.info, b);
    const Result<> of_svd = result_of(info);
    const Result<> outcome = job.routine.finish(
        worker, {matrix_at(u, b), vector_at(s, b), matrix_at(vh, b), of_svd}, problem_at(job, b));
    worker.sync();
    worker.once([&] { info = make_info(outcome); });
  }
};

template <class T>
struct UnitColumnsTask {
  Batch<const T> from;
  Batch<T> to;

  std::int64_t breadth() const { return to.cols; }

  template <Worker W>
  KOBALT_INLINE void operator()(const W& worker, std::int64_t b) const {
    copy_unit_columns(worker, matrix_at(from, b), matrix_at(to, b), [](int, const Real<T>&) {});
  }
};

template <class Space, class R>
void launch_after_svd(const char* label, const Space& space, const Job<R>& job) {
  using T = typename R::Value;
  const auto [m, n] = shape_of(job.x.a);
  const int k = smaller(m, n);
  const Shape copied = job.routine.scales_columns() ? Shape{m, n} : Shape{0, 0};
  const std::int64_t most =
      affordable(space, job.info.count,
                 sizeof(T) * (k * (job.x.a.rows + n + 1) + std::int64_t{copied.rows} * n));
  const Temporary<T> scaled(label, space, most, copied);
  const Temporary<T> u(label, space, most, {m, k});
  const Temporary<Real<T>> s(label, space, most, {k, 1});
  const Temporary<T> vh(label, space, most, {k, n});
  for_each_chunk(job, most, [&](const Job<R>& part) {
    const std::int64_t count = part.info.count;
    const FinishTask<R> task{part, u.first(count), s.first(count), vh.first(count)};
    typename Svd<T>::template Operands<Batch> factors{part.x.a, task.u, task.s, task.vh};
    if (job.routine.scales_columns()) {
      launch_each(label, space, count, UnitColumnsTask<T>{part.x.a, scaled.first(count)});
      factors.a = viewed_as<const T>(scaled.first(count));
    }
    run_job(label, space,
            Job<Svd<T>>{{{}, label, job.routine.iteration(), true, true},
                        Svd<T>::oriented(factors),
                        part.info});
    launch_each(label, space, count, task);
  });
}

}  // namespace kobalt::impl::inline KOBALT_ABI
