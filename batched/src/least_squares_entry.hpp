// The batched `lstsq`, and `pinv` and `polar`, which finish what the SVD's kernels leave. It
// follows a back end's `launch_staged`, `launch_each`, `Temporary` and `affordable`.
#pragma once

#include "call.hpp"
#include "kobalt/algorithm/lstsq_batch.hpp"
#include "kobalt/lstsq.hpp"
#include "kobalt/pinv.hpp"
#include "kobalt/polar.hpp"
#include "kobalt_scalar.hpp"
#include "spaces.hpp"
#include "svd_jobs.hpp"

namespace kobalt::impl {

/// `pinv` into `x` if there is no `p`, and otherwise `polar` into `x` and `p`.
template <Scalar T>
struct AfterSvd {
  Batch<T> x;
  Batch<T> p;
  Batch<Info> info;
  RankOptions rank_options;
  PolarOptions polar_options;
  Batch<T> u{};
  Batch<Real<T>> s{};
  Batch<T> vh{};

  std::int64_t breadth() const { return larger(x.rows, x.cols); }

  template <Worker W>
  KOBALT_INLINE void operator()(const W& worker, std::int64_t b) const {
    const ThinSvd<T> svd{matrix_at(u, b), vector_at(s, b), matrix_at(vh, b), scalar_at(info, b)};
    const Info outcome =
        p.rank == 0 ? pinv_from(worker, svd, matrix_at(x, b), rank_options)
                    : polar_from(worker, svd, matrix_at(x, b), matrix_at(p, b), polar_options);
    worker.once([&] { scalar_at(info, b) = outcome; });
  }
};

template <class Space, Scalar T>
void run_after_svd(const char* label, const Space& space, const Batch<const T>& a,
                   const AfterSvd<T>& whole) {
  const auto [m, n] = shape_of(a);
  const int k = smaller(m, n);
  const std::int64_t most =
      affordable(space, whole.info.count, sizeof(T) * k * (a.rows + a.cols + 1));
  const Temporary<T> u(label, space, most, {m, k});
  const Temporary<Real<T>> s(label, space, most, {k, 1});
  const Temporary<T> vh(label, space, most, {k, n});
  for (std::int64_t first = 0; first < whole.info.count; first += most) {
    const std::int64_t count = smaller(most, whole.info.count - first);
    const AfterSvd<T> task{stretch_of(whole.x, first, count),
                           stretch_of(whole.p, first, count),
                           stretch_of(whole.info, first, count),
                           whole.rank_options,
                           whole.polar_options,
                           u.first(count),
                           s.first(count),
                           vh.first(count)};
    run_svd(label, space,
            turned_tall<T>(stretch_of(a, first, count), task.u, task.s, task.vh, task.info, {}));
    launch_each(label, space, count, task);
  }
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
           [&] { run_after_svd(routine, space, a, AfterSvd<T>{x, {}, info, options, {}}); });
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
           [&] { run_after_svd(routine, space, a, AfterSvd<T>{r, p, info, {}, options}); });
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
