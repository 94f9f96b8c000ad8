// The SVD.
#include "src/instantiate.hpp"
#ifdef KOBALT_SPACES
#include "kobalt/routine/svd.hpp"
#ifdef KOBALT_FOR_GPU
#include "src/gpu/phases/svd.hpp"
KOBALT_SPACES(KOBALT_BORROW, Qr)
KOBALT_SPACES(KOBALT_BORROW, MultiplyByQ)
#endif

KOBALT_SPACES(KOBALT_INSTANTIATE, Svd)
#endif
