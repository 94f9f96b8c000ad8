// First in each source of src/routines/. CMake compiles such a source once for each KOBALT_SCALAR
// and each of KOBALT_FOR_CPU, KOBALT_FOR_GPU and KOBALT_FOR_GENERIC that this Kokkos has. Where
// KOBALT_SPACES stays undefined, the source has nothing to do.
#pragma once

#if defined(KOBALT_FOR_GPU)
#include "src/gpu/launchers.hpp"
#define KOBALT_SPACES KOBALT_GPU_SPACES
#elif defined(KOBALT_FOR_GENERIC)
#include "src/generic/launchers.hpp"
#define KOBALT_SPACES KOBALT_GENERIC_SPACES
#else
#include "src/host_only.hpp"
#ifdef KOBALT_HOST_PASS
#include "src/cpu/launchers.hpp"
#define KOBALT_SPACES KOBALT_HOST_SPACES
#endif
#endif

#ifdef KOBALT_SPACES
#include "kobalt_scalar.hpp"
#include "src/run_batch.hpp"
#include "src/spaces.hpp"

/// The batch level of the routine R in that space.
#define KOBALT_INSTANTIATE(Space, R)                                                             \
  template void kobalt::impl::run_job(const char*, const Space&,                                 \
                                      const kobalt::impl::Job<kobalt::impl::R<KOBALT_SCALAR>>&); \
  template void kobalt::impl::run_batch(const Space&, const kobalt::impl::R<KOBALT_SCALAR>&,     \
                                        const kobalt::impl::Arguments&);

/// A routine that this source runs as a phase of its own, and that another source compiles.
#define KOBALT_BORROW(Space, R)               \
  extern template void kobalt::impl::run_job( \
      const char*, const Space&, const kobalt::impl::Job<kobalt::impl::R<KOBALT_SCALAR>>&);
#endif
