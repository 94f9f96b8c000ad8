// The batched SVD up to the choice of kernel, which svd_host.cpp and svd_gpu.cpp each make.
#pragma once

#include <Kokkos_Profiling_ScopedRegion.hpp>

#include "checks.hpp"
#include "kobalt/algorithm/svd_batch.hpp"
#include "kobalt/svd.hpp"
#include "kobalt_scalar.hpp"
#include "spaces.hpp"

namespace kobalt::impl {

template <class Space, Scalar T>
void run_svd(const char* label, const Space& space, const TallSvdBatch<T>& batch);

template <class Space, Scalar T>
void svd_batch(const char* routine, const Space& space, const SvdBatch<T>& batch,
               const IterationOptions& options) {
  const Kokkos::Profiling::ScopedRegion region(routine);
  const auto& [a, u, s, vh, info] = batch;
  const Checks checks =
      a.count == 1 ? Checks(routine, "info", info.count) : Checks(routine, "A", a.count);
  checks.input("A", a);
  checks.output("U", u);
  checks.output("S", s);
  checks.output("Vh", vh);
  checks.output("info", info);
  checks.shapes(
      SvdShapes{shape_of(a), shape_of(u), shape_of(s).rows, shape_of(vh), u.rank > 0, vh.rank > 0}
          .misfit());
  checks.options(options);

  const Stopping stopping = stopping_for(options, shape_of(s).rows);
  const Batch<T> v = transpose_each(vh);
  run_svd(routine, space,
          a.rows < a.cols ? TallSvdBatch<T>{transpose_each(a), v, s, u, info, stopping}
                          : TallSvdBatch<T>{a, u, s, v, info, stopping});
}

}  // namespace kobalt::impl

#define KOBALT_INSTANTIATE_SVD(Space)                                                 \
  template void kobalt::impl::svd_batch(const char*, const Space&,                    \
                                        const kobalt::impl::SvdBatch<KOBALT_SCALAR>&, \
                                        const kobalt::IterationOptions&);
