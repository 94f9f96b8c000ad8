// The last entry of a routine that makes its own working copies, and so gains nothing by staging.
#pragma once

#include "kobalt/call/kernels.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// As `General`. But a GPU's batch level leaves the operands where they lie, so that more matrices
/// have their workspace in shared memory at once. It takes a group of lanes for the first of `Fits`
/// that holds the matrix, and otherwise a block.
template <class... Fits>
struct Unstaged : General {};

}  // namespace kobalt::impl::inline KOBALT_ABI
