// QR, and the products with its Q.
#include "src/instantiate.hpp"
#ifdef KOBALT_SPACES
#include "kobalt/routine/multiply_by_q.hpp"
#include "kobalt/routine/qr.hpp"
#ifdef KOBALT_FOR_GPU
#include "src/gpu/reflector_launch.hpp"
#endif

KOBALT_SPACES(KOBALT_INSTANTIATE, MultiplyByQ)
KOBALT_SPACES(KOBALT_INSTANTIATE, Qr)
#endif
