// First in each source of CPU kernels. A GPU compiler reads every source twice; the rest of the
// file goes under `#ifdef KOBALT_HOST_PASS`, which leaves its device pass nothing to do.
#pragma once

#include <Kokkos_Core.hpp>

#define KOBALT_HOST_ONLY
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__) && !defined(__SYCL_DEVICE_ONLY__)
#define KOBALT_HOST_PASS
#endif
