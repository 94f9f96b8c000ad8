// The routines that start from an SVD.
#include "src/instantiate.hpp"
#ifdef KOBALT_SPACES
#include "kobalt/routine/pinv.hpp"
#include "kobalt/routine/polar.hpp"
#include "kobalt/routine/svd_proper.hpp"
#include "src/after_svd.hpp"

KOBALT_SPACES(KOBALT_BORROW, Svd)
KOBALT_SPACES(KOBALT_INSTANTIATE, Pinv)
KOBALT_SPACES(KOBALT_INSTANTIATE, Polar)
KOBALT_SPACES(KOBALT_INSTANTIATE, SvdProper)
#endif
