// All of Kobalt, except the Kokkos Kernels functors in <kobalt/kokkos_kernels.hpp>.
#pragma once

#include "kobalt/gemm.hpp"
#include "kobalt/qr.hpp"
#include "kobalt/summary.hpp"
#include "kobalt/svd.hpp"
