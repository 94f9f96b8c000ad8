// The inverse, and the condition number.
#include "src/instantiate.hpp"
#ifdef KOBALT_SPACES
#include "kobalt/routine/inverse.hpp"
#include "kobalt/routine/rcond.hpp"

KOBALT_SPACES(KOBALT_INSTANTIATE, Inverse)
KOBALT_SPACES(KOBALT_INSTANTIATE, Rcond)
#endif
