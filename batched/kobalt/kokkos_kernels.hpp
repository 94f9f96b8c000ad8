// Kokkos Kernels' batched functors, with its arguments and conventions, over Kobalt's algorithms.
// Link `kobalt::kokkos_kernels`. The reference is docs/kokkos_kernels.md.
#pragma once

#include "kobalt/functor/gemm.hpp"
#include "kobalt/functor/qr.hpp"
#include "kobalt/functor/solve.hpp"
#include "kobalt/functor/svd.hpp"
