// First in each generated source of routines for a CPU, which is compiled once for each
// KOBALT_SCALAR.
#pragma once

#include "src/host_only.hpp"
#ifdef KOBALT_HOST_PASS
#include "src/cpu/launchers.hpp"
//
#include "kobalt_scalar.hpp"
#include "src/run_batch.hpp"
#include "src/spaces.hpp"

#define KOBALT_SPACES KOBALT_HOST_SPACES
KOBALT_SPACES(KOBALT_SHARE_JOBS)
#endif
