// The batched `eigh` up to the choice of kernel, which eigh_host.cpp and eigh_gpu.cpp each make.
#pragma once

#include "call.hpp"
#include "kobalt/algorithm/eigen_batch.hpp"
#include "kobalt/eigh.hpp"
#include "kobalt_scalar.hpp"
#include "spaces.hpp"

namespace kobalt::impl {

template <class Space, Scalar T>
void run_eigh(const char* label, const Space& space, const EigenJob<T>& job);

template <class Space, Scalar T>
void EighBatch<Space, T>::eigh(const Space& space, Batch<const T> a, Batch<Real<T>> w, Batch<T> v,
                               Batch<Info> info, const IterationOptions& options) {
  const char* const routine = v.rank > 0 ? "kobalt::eigh" : "kobalt::eigh_values";
  Call call(routine, space, "w", w.count);
  call.input("A", a, Part::lower);
  call.output("w", w);
  call.as_vectors();
  call.output("V", v);
  call.output("info", info);
  call.options(options);
  call.run([&] { return eigh_misfit(shape_of(a), shape_of(w).rows, shape_of(v), v.rank > 0); },
           [&] {
             run_eigh(routine, space,
                      EigenJob<T>{a, w, v, info, stopping_for(options, shape_of(a).rows)});
           });
}

}  // namespace kobalt::impl

#define KOBALT_INSTANTIATE_EIGH(Space) \
  template struct kobalt::impl::EighBatch<Space, KOBALT_SCALAR>;
