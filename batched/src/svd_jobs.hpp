// The choice of SVD kernel, which svd_host.cpp and svd_gpu.cpp each make.
#pragma once

#include "kobalt/algorithm/svd_batch.hpp"

namespace kobalt::impl {

template <class Space, Scalar T>
void run_svd(const char* label, const Space& space, const TallSvdBatch<T>& batch);

/// A wide matrix is factored as its transpose.
template <Scalar T>
TallSvdBatch<T> turned_tall(const Batch<const T>& a, const Batch<T>& u, const Batch<Real<T>>& s,
                            const Batch<T>& vh, const Batch<Info>& info,
                            const IterationOptions& options) {
  const Stopping stopping = stopping_for(options, shape_of(s).rows);
  if (a.rows < a.cols) return {transpose_each(a), transpose_each(vh), s, u, info, stopping};
  return {a, u, s, transpose_each(vh), info, stopping};
}

}  // namespace kobalt::impl
