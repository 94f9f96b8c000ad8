// The batch level of one routine on a CPU. Compiled for each file of kobalt/routine/, which the
// generated kobalt_routine.hpp includes.
#include "src/host_only.hpp"
#ifdef KOBALT_HOST_PASS
#include "src/cpu/launchers.hpp"
//
#include "kobalt_routine.hpp"
#include "src/run_batch.hpp"
#include "src/spaces.hpp"

KOBALT_HOST_SPACES(KOBALT_SHARE_JOBS)
KOBALT_HOST_SPACES(KOBALT_INSTANTIATE_ROUTINE)
#endif
