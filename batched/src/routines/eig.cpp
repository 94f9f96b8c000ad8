// The general eigenvalue problem.
#include "src/instantiate.hpp"
#ifdef KOBALT_SPACES
#include "kobalt/routine/eig.hpp"
#include "kobalt/routine/schur.hpp"

KOBALT_SPACES(KOBALT_INSTANTIATE, Eig)
KOBALT_SPACES(KOBALT_INSTANTIATE, Schur)
#endif
