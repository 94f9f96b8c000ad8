// What each of Kokkos Kernels' headers of functors is under `kobalt::drop_in`. Callers rely on what
// those headers bring in by the way, so each gives everything, these standard headers too.
#pragma once

#include <cassert>
#include <ctime>
#include <iomanip>
#include <iostream>
#include <random>

#include "kobalt/drop_in/gemm_handle.hpp"
#include "kobalt/drop_in/internals.hpp"
