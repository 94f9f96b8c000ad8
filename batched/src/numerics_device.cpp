// `check_numerics` on a GPU, and on any other execution space: that screen is plain C++.
#include "numerics_entry.hpp"
#include "src/gpu/numerics_screen.hpp"

template <class Space>
struct kobalt::impl::ScreenOf : gpu::DeviceScreen {};

KOBALT_GPU_SPACES(KOBALT_INSTANTIATE_NUMERICS)
KOBALT_GENERIC_SPACES(KOBALT_INSTANTIATE_NUMERICS)
