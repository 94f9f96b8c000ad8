// The Hermitian eigenvalue problem.
#include "src/instantiate.hpp"
#ifdef KOBALT_SPACES
#include "kobalt/routine/eigh.hpp"
#include "kobalt/routine/eigh_proper.hpp"
#include "src/after_eigh.hpp"
#ifdef KOBALT_FOR_GPU
#include "src/gpu/phases/eigh.hpp"
KOBALT_SPACES(KOBALT_BORROW, MultiplyByQ)
#endif

KOBALT_SPACES(KOBALT_INSTANTIATE, Eigh)
KOBALT_SPACES(KOBALT_INSTANTIATE, EighProper)
#endif
