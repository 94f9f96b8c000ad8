// Checked batches of `pinv` and `polar`, and the task that finishes either from its SVDs.
#pragma once

#include "kobalt/algorithm/from_svd.hpp"
#include "kobalt/core/batch.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T>
struct PinvJob {
  Batch<const T> a;
  Batch<T> x;
  Batch<Info> info;
  RankOptions options;

  PinvJob stretch(std::int64_t first, std::int64_t count) const {
    return {stretch_of(a, first, count), stretch_of(x, first, count),
            stretch_of(info, first, count), options};
  }

  template <Worker W>
  KOBALT_INLINE Info finish(const W& worker, const ThinSvd<T>& svd, std::int64_t b) const {
    return pinv_from(worker, svd, matrix_at(x, b), options);
  }
};

template <Scalar T>
struct PolarJob {
  Batch<const T> a;
  Batch<T> r;
  Batch<T> p;
  Batch<Info> info;
  PolarOptions options;

  PolarJob stretch(std::int64_t first, std::int64_t count) const {
    return {stretch_of(a, first, count), stretch_of(r, first, count), stretch_of(p, first, count),
            stretch_of(info, first, count), options};
  }

  template <Worker W>
  KOBALT_INLINE Info finish(const W& worker, const ThinSvd<T>& svd, std::int64_t b) const {
    return polar_from(worker, svd, matrix_at(r, b), matrix_at(p, b), options);
  }
};

template <Scalar T, class Job>
struct AfterSvd {
  Job job;
  Batch<T> u;
  Batch<Real<T>> s;
  Batch<T> vh;

  std::int64_t breadth() const { return larger(u.rows, vh.cols); }

  template <Worker W>
  KOBALT_INLINE void operator()(const W& worker, std::int64_t b) const {
    Info& info = scalar_at(job.info, b);
    const Info outcome =
        job.finish(worker, {matrix_at(u, b), vector_at(s, b), matrix_at(vh, b), info}, b);
    worker.once([&] { info = outcome; });
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
