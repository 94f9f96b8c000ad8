// An algorithm's products on a block, by the tensor cores.
#pragma once

#include "kobalt/kernel/mma_product.hpp"
#include "kobalt/worker/block.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T>
  requires mma::takes<T>
__device__ __forceinline__ void multiply(const Block& block, const T& alpha, Matrix<T> a,
                                         Matrix<T> b, const T& beta, Matrix<T> c) {
  mma::product<2, T>({a.as_const(), b.as_const(), c, {alpha, beta}}, vector_lane() % warp_size,
                     vector_lane() / warp_size, vector_length() / warp_size);
  block.sync();
}

}  // namespace kobalt::impl::inline KOBALT_ABI
