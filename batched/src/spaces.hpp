// The execution spaces for which the batch level is compiled. KOBALT_HOST_SPACES(X) and
// KOBALT_GPU_SPACES(X) expand X(space) for each that this Kokkos has.
#pragma once

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_SERIAL
#define KOBALT_SERIAL_SPACE(X) X(Kokkos::Serial)
#else
#define KOBALT_SERIAL_SPACE(X)
#endif

#if defined(KOKKOS_ENABLE_OPENMP)
#define KOBALT_HOST_SPACES(X) KOBALT_SERIAL_SPACE(X) X(Kokkos::OpenMP)
#elif defined(KOKKOS_ENABLE_THREADS)
#define KOBALT_HOST_SPACES(X) KOBALT_SERIAL_SPACE(X) X(Kokkos::Threads)
#else
#define KOBALT_HOST_SPACES(X) KOBALT_SERIAL_SPACE(X)
#endif

#if defined(KOKKOS_ENABLE_CUDA)
#define KOBALT_GPU_SPACES(X) X(Kokkos::Cuda)
#elif defined(KOKKOS_ENABLE_HIP)
#define KOBALT_GPU_SPACES(X) X(Kokkos::HIP)
#else
#define KOBALT_GPU_SPACES(X)
#endif
