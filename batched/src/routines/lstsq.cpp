// Pivoted QR, and least squares.
#include "src/instantiate.hpp"
#ifdef KOBALT_SPACES
#include "kobalt/routine/lstsq.hpp"
#include "kobalt/routine/qr_pivoted.hpp"
#ifdef KOBALT_FOR_GPU
#include "src/gpu/gram_schmidt.hpp"
#endif

KOBALT_SPACES(KOBALT_INSTANTIATE, Lstsq)
KOBALT_SPACES(KOBALT_INSTANTIATE, QrPivoted)
#endif
