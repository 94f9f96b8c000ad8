// LU, and the determinant.
#include "src/instantiate.hpp"
#ifdef KOBALT_SPACES
#include "kobalt/routine/determinant.hpp"
#include "kobalt/routine/lu.hpp"
#ifdef KOBALT_FOR_GPU
#include "src/gpu/staged_rows.hpp"
#endif

KOBALT_SPACES(KOBALT_INSTANTIATE, Determinant)
KOBALT_SPACES(KOBALT_INSTANTIATE, Lu)
#endif
