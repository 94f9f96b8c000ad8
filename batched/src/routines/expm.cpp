// The exponential.
#include "src/instantiate.hpp"
#ifdef KOBALT_SPACES
#include "kobalt/routine/expm.hpp"

KOBALT_SPACES(KOBALT_INSTANTIATE, Expm)
#endif
