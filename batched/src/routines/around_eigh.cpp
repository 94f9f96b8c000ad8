// The routines that have `eigh` between two steps of their own.
#include "src/instantiate.hpp"
#ifdef KOBALT_SPACES
#include "kobalt/routine/eigh_generalized.hpp"
#include "kobalt/routine/hermitian_function.hpp"
#ifdef KOBALT_FOR_GPU
#include "src/gpu/around_eigh.hpp"
#endif

KOBALT_SPACES(KOBALT_BORROW, Eigh)
KOBALT_SPACES(KOBALT_INSTANTIATE, EighGeneralized)
KOBALT_SPACES(KOBALT_INSTANTIATE, HermitianFunction)
#endif
