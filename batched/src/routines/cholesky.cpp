// Cholesky's factorisation, and substitution with any triangle.
#include "src/instantiate.hpp"
#ifdef KOBALT_SPACES
#include "kobalt/routine/cholesky.hpp"
#include "kobalt/routine/substitute.hpp"
#ifdef KOBALT_FOR_GPU
#include "src/gpu/staged_rows.hpp"
#include "src/gpu/streamed_triangle.hpp"
#endif

KOBALT_SPACES(KOBALT_INSTANTIATE, Cholesky)
KOBALT_SPACES(KOBALT_INSTANTIATE, Substitute)
#endif
