// The execution spaces for which the batch level is compiled. KOBALT_HOST_SPACES(X),
// KOBALT_GPU_SPACES(X) and KOBALT_GENERIC_SPACES(X) expand X(space) for each that this Kokkos has.
// The last are those with no kernels of their own; the tests put the host's among them.
#pragma once

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_SERIAL
#define KOBALT_SERIAL_SPACE(X) X(Kokkos::Serial)
#else
#define KOBALT_SERIAL_SPACE(X)
#endif

#if defined(KOKKOS_ENABLE_OPENMP) || defined(KOKKOS_ENABLE_THREADS)
#define KOBALT_CPU_SPACES(X) KOBALT_SERIAL_SPACE(X) X(Kokkos::DefaultHostExecutionSpace)
#else
#define KOBALT_CPU_SPACES(X) KOBALT_SERIAL_SPACE(X)
#endif

#ifdef KOKKOS_ENABLE_HPX
#define KOBALT_OTHER_HOST_SPACE(X) X(Kokkos::Experimental::HPX)
#else
#define KOBALT_OTHER_HOST_SPACE(X)
#endif

#if defined(KOKKOS_ENABLE_CUDA)
#define KOBALT_GPU_SPACES(X) X(Kokkos::Cuda)
#elif defined(KOKKOS_ENABLE_HIP)
#define KOBALT_GPU_SPACES(X) X(Kokkos::HIP)
#else
#define KOBALT_GPU_SPACES(X)
#endif

// A Kokkos has one kind of device at most, which is then its default.
#if defined(KOKKOS_ENABLE_SYCL) || defined(KOKKOS_ENABLE_OPENACC) || \
    defined(KOKKOS_ENABLE_OPENMPTARGET) || defined(KOKKOS_ENABLE_NEXTSILICON)
#define KOBALT_OTHER_SPACES(X) KOBALT_OTHER_HOST_SPACE(X) X(Kokkos::DefaultExecutionSpace)
#else
#define KOBALT_OTHER_SPACES(X) KOBALT_OTHER_HOST_SPACE(X)
#endif

#ifdef KOBALT_FORCE_GENERIC
#define KOBALT_HOST_SPACES(X)
#define KOBALT_GENERIC_SPACES(X) KOBALT_CPU_SPACES(X) KOBALT_OTHER_SPACES(X)
#else
#define KOBALT_HOST_SPACES(X) KOBALT_CPU_SPACES(X)
#define KOBALT_GENERIC_SPACES(X) KOBALT_OTHER_SPACES(X)
#endif
