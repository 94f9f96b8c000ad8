// Compiled once for each KOBALT_SCALAR.
#include "gemm/run_as.hpp"
#include "kobalt_scalar.hpp"

template test::GemmRunner test::run_gemm_as<KOBALT_SCALAR>;
