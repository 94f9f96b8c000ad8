// Compiled once for each KOBALT_SCALAR.
#include "src/host_only.hpp"
#ifdef KOBALT_HOST_PASS
#include "kobalt_scalar.hpp"
#include "src/cpu/single/band.hpp"
#include "src/cpu/single/cholesky.hpp"
#include "src/cpu/single/graded.hpp"
#include "src/cpu/single/graded_reduction.hpp"
#include "src/cpu/single/lu.hpp"
#include "src/cpu/single/nonsymmetric.hpp"
#include "src/cpu/single/refinement.hpp"
#include "src/cpu/single/reflectors.hpp"
#include "src/cpu/single/substitution.hpp"
#include "src/cpu/single/tridiagonalise.hpp"

template struct kobalt::impl::Steps<KOBALT_SCALAR>;
#endif
