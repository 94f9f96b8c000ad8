// The execution spaces for which the batch level is compiled. KOBALT_HOST_SPACES(X, ...),
// KOBALT_GPU_SPACES and KOBALT_GENERIC_SPACES expand X(space, ...) for each that this Kokkos has.
// The last are those with no kernels of their own; the tests put the host's among them.
#pragma once

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_SERIAL
#define KOBALT_SERIAL_SPACE(X, ...) X(Kokkos::Serial __VA_OPT__(, ) __VA_ARGS__)
#else
#define KOBALT_SERIAL_SPACE(X, ...)
#endif

#if defined(KOKKOS_ENABLE_OPENMP) || defined(KOKKOS_ENABLE_THREADS)
#define KOBALT_CPU_SPACES(X, ...)     \
  KOBALT_SERIAL_SPACE(X, __VA_ARGS__) \
  X(Kokkos::DefaultHostExecutionSpace __VA_OPT__(, ) __VA_ARGS__)
#else
#define KOBALT_CPU_SPACES(X, ...) KOBALT_SERIAL_SPACE(X, __VA_ARGS__)
#endif

#ifdef KOKKOS_ENABLE_HPX
#define KOBALT_OTHER_HOST_SPACE(X, ...) X(Kokkos::Experimental::HPX __VA_OPT__(, ) __VA_ARGS__)
#else
#define KOBALT_OTHER_HOST_SPACE(X, ...)
#endif

#if defined(KOKKOS_ENABLE_CUDA)
#define KOBALT_GPU_SPACES(X, ...) X(Kokkos::Cuda __VA_OPT__(, ) __VA_ARGS__)
#elif defined(KOKKOS_ENABLE_HIP)
#define KOBALT_GPU_SPACES(X, ...) X(Kokkos::HIP __VA_OPT__(, ) __VA_ARGS__)
#else
#define KOBALT_GPU_SPACES(X, ...)
#endif

// A Kokkos has one kind of device at most, which is then its default.
#if defined(KOKKOS_ENABLE_SYCL) || defined(KOKKOS_ENABLE_OPENACC) || \
    defined(KOKKOS_ENABLE_OPENMPTARGET) || defined(KOKKOS_ENABLE_NEXTSILICON)
#define KOBALT_OTHER_SPACES(X, ...)       \
  KOBALT_OTHER_HOST_SPACE(X, __VA_ARGS__) \
  X(Kokkos::DefaultExecutionSpace __VA_OPT__(, ) __VA_ARGS__)
#else
#define KOBALT_OTHER_SPACES(X, ...) KOBALT_OTHER_HOST_SPACE(X, __VA_ARGS__)
#endif

#ifdef KOBALT_FORCE_GENERIC
#define KOBALT_HOST_SPACES(X, ...)
#define KOBALT_GENERIC_SPACES(X, ...) \
  KOBALT_CPU_SPACES(X, __VA_ARGS__) KOBALT_OTHER_SPACES(X, __VA_ARGS__)
#else
#define KOBALT_HOST_SPACES(X, ...) KOBALT_CPU_SPACES(X, __VA_ARGS__)
#define KOBALT_GENERIC_SPACES(X, ...) KOBALT_OTHER_SPACES(X, __VA_ARGS__)
#endif
