// The direct solvers on a GPU. Compiled once for each KOBALT_SCALAR.
#include "kobalt/gpu/lane_worker.hpp"
#include "kobalt/gpu/warp_tile.hpp"

namespace kobalt::impl::inline KOBALT_ABI {
using gpu::launch_staged;
using gpu::launch_tiny;
template <Scalar T>
static constexpr int largest_direct = ComplexNumber<T> ? 4 : (gpu::on_hip ? 7 : 9);
}  // namespace kobalt::impl::inline KOBALT_ABI

#include "direct_entry.hpp"

KOBALT_GPU_SPACES(KOBALT_INSTANTIATE_DIRECT)
