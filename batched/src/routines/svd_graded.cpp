// The SVD of graded matrices.
#include "src/instantiate.hpp"
#ifdef KOBALT_SPACES
#include "kobalt/routine/svd_graded.hpp"

KOBALT_SPACES(KOBALT_INSTANTIATE, SvdGraded)
#endif
