// `lstsq`, `pinv` and `polar` on a CPU. Compiled once for each KOBALT_SCALAR.
#include "host_only.hpp"
#ifdef KOBALT_HOST_PASS
#include "kobalt/cpu/kernels.hpp"
#include "kobalt/cpu/memory.hpp"
//
#include "least_squares_entry.hpp"

KOBALT_HOST_SPACES(KOBALT_INSTANTIATE_LEAST_SQUARES)
#endif
