// Square systems.
#include "src/instantiate.hpp"
#ifdef KOBALT_SPACES
#include "kobalt/routine/solve.hpp"
#ifdef KOBALT_FOR_GPU
#include "src/gpu/staged_rows.hpp"
#endif

KOBALT_SPACES(KOBALT_INSTANTIATE, Solve)
#endif
