// The SVD.
#include "src/instantiate.hpp"
#ifdef KOBALT_SPACES
#include "kobalt/routine/multiply_by_q.hpp"
#include "kobalt/routine/svd.hpp"
#ifdef KOBALT_FOR_GPU
#include "src/gpu/svd_phases.hpp"
#endif

KOBALT_SPACES(KOBALT_BORROW, Qr)
KOBALT_SPACES(KOBALT_BORROW, MultiplyByQ)
KOBALT_SPACES(KOBALT_INSTANTIATE, Svd)
#endif
