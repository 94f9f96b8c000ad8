// The banded routines.
#include "src/instantiate.hpp"
#ifdef KOBALT_SPACES
#include "kobalt/routine/band_cholesky.hpp"
#include "kobalt/routine/band_lu.hpp"
#include "kobalt/routine/band_substitute.hpp"
#include "kobalt/routine/tridiagonal_solve.hpp"
#ifdef KOBALT_FOR_GPU
#include "src/gpu/window_launch.hpp"
#elif defined(KOBALT_FOR_CPU)
#include "src/cpu/shared_factors.hpp"
#include "src/cpu/windows.hpp"
#endif

KOBALT_SPACES(KOBALT_INSTANTIATE, BandCholesky)
KOBALT_SPACES(KOBALT_INSTANTIATE, BandLu)
KOBALT_SPACES(KOBALT_INSTANTIATE, BandSubstitute)
KOBALT_SPACES(KOBALT_INSTANTIATE, TridiagonalSolve)
#endif
