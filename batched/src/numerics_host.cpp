// `check_numerics` on a CPU.
#include "host_only.hpp"
#ifdef KOBALT_HOST_PASS
#include "kobalt/cpu/numerics_screen.hpp"
#include "numerics_entry.hpp"

template <class Space>
struct kobalt::impl::ScreenOf : HostScreen {};

KOBALT_HOST_SPACES(KOBALT_INSTANTIATE_NUMERICS)
#endif
