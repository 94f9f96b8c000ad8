// Kokkos Kernels 4.5 calls two members of View that Kokkos 5 dropped. Code that runs its functors
// includes this first, in case that library is not the one that scripts/debian-prefix.sh has
// mended.
#pragma once

#include <Kokkos_Core.hpp>
#include <Kokkos_DynRankView.hpp>
#include <Kokkos_Random.hpp>

#if KOKKOS_VERSION >= 50000
#define stride_0() stride(0)
#define stride_1() stride(1)
#endif
