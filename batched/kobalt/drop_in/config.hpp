// What `KokkosKernels_config.h` is under `kobalt::drop_in`, and the guard against the real library.
#pragma once

// _Pragma takes only one literal.
// clang-format off
#define KOBALT_MEETS_KOKKOS_KERNELS \
  _Pragma("GCC error \"kobalt::drop_in and a real Kokkos Kernels meet in this file: link kobalt::kokkos_kernels instead, which works beside it.\"")
// clang-format on

#ifdef KOKKOSKERNELS_VERSION
KOBALT_MEETS_KOKKOS_KERNELS
#endif

// If the real headers come second, they trip over one of these names of their own.
#define KokkosSparse KOBALT_MEETS_KOKKOS_KERNELS KokkosSparse
#define KokkosGraph KOBALT_MEETS_KOKKOS_KERNELS KokkosGraph
#define KokkosLapack KOBALT_MEETS_KOKKOS_KERNELS KokkosLapack
#define KokkosODE KOBALT_MEETS_KOKKOS_KERNELS KokkosODE
#define intPowImpl KOBALT_MEETS_KOKKOS_KERNELS intPowImpl
#define GetUnifiedLayoutPreferring KOBALT_MEETS_KOKKOS_KERNELS GetUnifiedLayoutPreferring
#define kk_get_exec_space_type KOBALT_MEETS_KOKKOS_KERNELS kk_get_exec_space_type
#pragma GCC poison KOKKOSKERNELS_CONFIG_H

#define KOBALT_DROP_IN

// The release whose declarations are offered.
#define KOKKOSKERNELS_VERSION 50102
#define KOKKOSKERNELS_VERSION_MAJOR 5
#define KOKKOSKERNELS_VERSION_MINOR 1
#define KOKKOSKERNELS_VERSION_PATCH 2
#define KOKKOSKERNELS_ENABLE_COMPONENT_BATCHED
