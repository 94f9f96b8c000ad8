// `check_numerics` on a GPU.
#include "kobalt/gpu/numerics_screen.hpp"
#include "numerics_entry.hpp"

template <class Space>
struct kobalt::impl::ScreenOf : gpu::DeviceScreen {};

KOBALT_GPU_SPACES(KOBALT_INSTANTIATE_NUMERICS)
