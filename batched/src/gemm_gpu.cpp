// The batch GEMM on a GPU, for all input types.
#include "src/gpu/gemm_launch.hpp"

KOBALT_GPU_SPACES(KOBALT_INSTANTIATE_GEMM)
