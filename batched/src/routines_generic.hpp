// First in each generated source of routines for the other execution spaces, which is compiled
// once for each KOBALT_SCALAR.
#pragma once

#include "src/generic/launchers.hpp"
//
#include "kobalt_scalar.hpp"
#include "src/run_batch.hpp"
#include "src/spaces.hpp"

#define KOBALT_SPACES KOBALT_GENERIC_SPACES
KOBALT_SPACES(KOBALT_SHARE_JOBS)
