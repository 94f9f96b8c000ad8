// `lstsq`, `pinv` and `polar` on a GPU. Compiled once for each KOBALT_SCALAR.
#include "kobalt/gpu/each.hpp"
#include "kobalt/gpu/lane_worker.hpp"

namespace kobalt::impl::inline KOBALT_ABI {
using gpu::affordable;
using gpu::launch_each;
using gpu::launch_staged;
using gpu::Temporary;
}  // namespace kobalt::impl::inline KOBALT_ABI

#include "least_squares_entry.hpp"

KOBALT_GPU_SPACES(KOBALT_INSTANTIATE_LEAST_SQUARES)
