// All of Kobalt, except the Kokkos Kernels functors in <kobalt/kokkos_kernels.hpp>.
#pragma once

#include "kobalt/check_numerics.hpp"
#include "kobalt/cholesky.hpp"
#include "kobalt/eigh.hpp"
#include "kobalt/gemm.hpp"
#include "kobalt/lanes.hpp"
#include "kobalt/lstsq.hpp"
#include "kobalt/lu.hpp"
#include "kobalt/pinv.hpp"
#include "kobalt/polar.hpp"
#include "kobalt/print.hpp"
#include "kobalt/qr.hpp"
#include "kobalt/ragged.hpp"
#include "kobalt/solve.hpp"
#include "kobalt/summary.hpp"
#include "kobalt/svd.hpp"
#include "kobalt/trsm.hpp"
