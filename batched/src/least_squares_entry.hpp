// The batched `lstsq`, and `pinv` and `polar`, which finish what the SVD's kernels leave. It
// follows a back end's `launch_staged`, `launch_each`, `Temporary` and `affordable`.
#pragma once

#include "call.hpp"
#include "kobalt/algorithm/from_svd_batch.hpp"
#include "kobalt/algorithm/lstsq_batch.hpp"
#include "kobalt/lstsq.hpp"
#include "kobalt/pinv.hpp"
#include "kobalt/polar.hpp"
#include "kobalt_scalar.hpp"
#include "spaces.hpp"
#include "svd_jobs.hpp"

namespace kobalt::impl {

template <class Space, template <class> class Job, Scalar T>
void run_after_svd(const char* label, const Space& space, const Job<T>& job) {
  const auto [m, n] = shape_of(job.a);
  const int k = smaller(m, n);
  const std::int64_t most =
      affordable(space, job.info.count, sizeof(T) * k * (job.a.rows + job.a.cols + 1));
  const Temporary<T> u(label, space, most, {m, k});
  const Temporary<Real<T>> s(label, space, most, {k, 1});
  const Temporary<T> vh(label, space, most, {k, n});
  for_each_stretch(job, most, [&](const Job<T>& x) {
    const std::int64_t count = x.info.count;
    const AfterSvd<T, Job<T>> task{x, u.first(count), s.first(count), vh.first(count)};
    run_svd(label, space, turned_tall<T>(x.a, task.u, task.s, task.vh, x.info, {}));
    launch_each(label, space, count, task);
  });
}

template <class Space, Scalar T>
void PinvBatch<Space, T>::pinv(const Space& space, Batch<const T> a, Batch<T> x, Batch<Info> info,
                               const RankOptions& options) {
  const char* const routine = "kobalt::pinv";
  Call call(routine, space, "X", x.count);
  call.input("A", a);
  call.output("X", x);
  call.output("info", info);
  call.options(options);
  call.run([&] { return pinv_misfit(shape_of(a), shape_of(x)); },
           [&] { run_after_svd(routine, space, PinvJob<T>{a, x, info, options}); });
}

template <class Space, Scalar T>
void PolarBatch<Space, T>::polar(const Space& space, Batch<const T> a, Batch<T> r, Batch<T> p,
                                 Batch<Info> info, const PolarOptions& options) {
  const char* const routine = "kobalt::polar";
  Call call(routine, space, "R", r.count);
  call.input("A", a);
  call.output("R", r);
  call.output("P", p);
  call.output("info", info);
  call.run([&] { return polar_misfit<T>(shape_of(a), shape_of(r), shape_of(p), options); },
           [&] { run_after_svd(routine, space, PolarJob<T>{a, r, p, info, options}); });
}

template <class Space, Scalar T>
void LstsqBatch<Space, T>::lstsq(const Space& space, Batch<const T> a, Batch<const T> b, Batch<T> x,
                                 Batch<Info> info, const RankOptions& options) {
  const char* const routine = "kobalt::lstsq";
  Call call(routine, space, "X", x.count);
  call.input("A", a);
  call.input("B", b);
  call.output("X", x);
  call.output("info", info);
  call.options(options);
  call.run(
      [&] { return system_misfit(shape_of(a), shape_of(b), shape_of(x)); },
      [&] { launch_staged<T>(routine, space, info.count, LstsqJob<T>{a, b, x, info, options}); });
}

}  // namespace kobalt::impl

#define KOBALT_INSTANTIATE_LEAST_SQUARES(Space)                   \
  template struct kobalt::impl::LstsqBatch<Space, KOBALT_SCALAR>; \
  template struct kobalt::impl::PinvBatch<Space, KOBALT_SCALAR>;  \
  template struct kobalt::impl::PolarBatch<Space, KOBALT_SCALAR>;
