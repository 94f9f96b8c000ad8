// Who runs a cell, as the survey's main program sees them.
#pragma once

#include <vector>

#include "../sweep.hpp"
#include "cell.hpp"

namespace perf::survey {

using Contenders = std::function<std::vector<Row>(const Cell&)>;

/// Each scalar type's source offers Kobalt's row, which is the first, the floor's, and the peers'.
bool offer(ScalarKind kind, Contenders contenders);

}  // namespace perf::survey
