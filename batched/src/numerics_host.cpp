// `check_numerics` on a CPU.
#include "host_only.hpp"
#ifdef KOBALT_HOST_PASS
#include "numerics_entry.hpp"
#include "src/cpu/numerics_screen.hpp"

template <class Space>
struct kobalt::impl::ScreenOf : HostScreen {};

KOBALT_HOST_SPACES(KOBALT_INSTANTIATE_NUMERICS)
#endif
