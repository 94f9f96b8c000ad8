// The batch level of one routine on a GPU. Compiled for each file of kobalt/routine/, which the
// generated kobalt_routine.hpp includes.
#include "src/gpu/launchers.hpp"
//
#include "kobalt_routine.hpp"
#include "src/run_batch.hpp"
#include "src/spaces.hpp"

KOBALT_GPU_SPACES(KOBALT_SHARE_JOBS)
KOBALT_GPU_SPACES(KOBALT_INSTANTIATE_ROUTINE)
