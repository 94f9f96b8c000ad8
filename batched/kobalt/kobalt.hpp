// All of Kobalt, except the Kokkos Kernels functors in <kobalt/kokkos_kernels.hpp>.
#pragma once

#include "kobalt/summary.hpp"
#include "kobalt/svd.hpp"
