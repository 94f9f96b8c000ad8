// The direct solvers on a CPU. Compiled once for each KOBALT_SCALAR.
#include "host_only.hpp"
#ifdef KOBALT_HOST_PASS
#include "kobalt/cpu/kernels.hpp"

namespace kobalt::impl::inline KOBALT_ABI {
template <Scalar T>
static constexpr int largest_direct = RealNumber<T> ? 4 : 2;
}

#include "direct_entry.hpp"

KOBALT_HOST_SPACES(KOBALT_INSTANTIATE_DIRECT)
#endif
