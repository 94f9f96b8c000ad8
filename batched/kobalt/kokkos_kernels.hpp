// Kokkos Kernels' batched functors, with its arguments and conventions, over Kobalt's algorithms.
// Link `kobalt::kokkos_kernels` beside the real library, or `kobalt::drop_in` in its place. The
// reference is docs/kokkos_kernels.md.
#pragma once

#include "kobalt/functor/banded.hpp"
#include "kobalt/functor/host_level.hpp"
#include "kobalt/functor/rotations.hpp"
#include "kobalt/functor/solve.hpp"
#include "kobalt/functor/svd.hpp"
#include "kobalt/functor/utv.hpp"
