// An algorithm's products on a `ColumnWorker`, by the batch GEMM's tiles.
#pragma once

#include "kobalt/kernel/simd/column_worker.hpp"
#include "kobalt/step/product.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// For a b and a c with contiguous rows. It is compiled with those tiles, in gemm_host.cpp.
template <std::floating_point R>
void multiply_rows(R alpha, Matrix<R> a, Matrix<R> b, R beta, Matrix<R> c);

template <std::floating_point R>
KOBALT_HOST_INLINE void multiply(const ColumnWorker& /*worker*/, const R& alpha, Matrix<R> a,
                                 Matrix<R> b, const R& beta, Matrix<R> c) {
  if (c.empty()) return;
  if (b.col_stride == 1 && c.col_stride == 1) return multiply_rows(alpha, a, b, beta, c);
  if (a.row_stride == 1 && c.row_stride == 1)
    return multiply_rows(alpha, b.transposed(), a.transposed(), beta, c.transposed());
  multiply(Thread{}, alpha, a, b, beta, c);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
