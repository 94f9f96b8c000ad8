// The batch GEMM on a GPU, for all input types.
#include "src/gpu/gemm_launch.hpp"

KOBALT_GPU_SPACES(KOBALT_INSTANTIATE_GEMM)
// The phases of the SVD and `eigh` multiply their vectors with it.
template void kobalt::impl::run_gemm(const char*, const kobalt::impl::gpu::Space&,
                                     const std::vector<kobalt::impl::GemmBatch<double>>&);
