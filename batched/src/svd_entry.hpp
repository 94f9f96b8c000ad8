// The batched SVD up to the choice of kernel, which svd_host.cpp and svd_gpu.cpp each make.
#pragma once

#include "call.hpp"
#include "kobalt/svd.hpp"
#include "kobalt_scalar.hpp"
#include "spaces.hpp"
#include "svd_jobs.hpp"

namespace kobalt::impl {

template <class Space, Scalar T>
void svd_batch(const char* routine, const Space& space, SvdBatch<T> x,
               const IterationOptions& options) {
  const bool shared = x.a.count == 1;
  Call call(routine, space, shared ? "info" : "A", shared ? x.info.count : x.a.count);
  call.input("A", x.a);
  call.output("U", x.u);
  call.output("S", x.s);
  call.as_vectors();
  call.output("Vh", x.vh);
  call.output("info", x.info);
  call.options(options);
  const auto rule = [&] {
    return SvdShapes{shape_of(x.a),  shape_of(x.u), shape_of(x.s).rows,
                     shape_of(x.vh), x.u.rank > 0,  x.vh.rank > 0}
        .misfit();
  };
  call.run(rule,
           [&] { run_svd(routine, space, turned_tall(x.a, x.u, x.s, x.vh, x.info, options)); });
}

}  // namespace kobalt::impl

#define KOBALT_INSTANTIATE_SVD(Space)                                                    \
  template void kobalt::impl::run_svd(const char*, const Space&,                         \
                                      const kobalt::impl::TallSvdBatch<KOBALT_SCALAR>&); \
  template void kobalt::impl::svd_batch(const char*, const Space&,                       \
                                        kobalt::impl::SvdBatch<KOBALT_SCALAR>,           \
                                        const kobalt::IterationOptions&);
