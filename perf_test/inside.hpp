// Each routine inside an ordinary Kokkos kernel, in double, as docs/in_kernel.md shows it: on
// lanes, on a team and on a thread, with operands in device memory.
#pragma once

#include "solvers.hpp"

namespace perf::inside {

enum class Job : std::uint8_t { svd, eigh, qr, lu, solve, cholesky, gemm };

/// Compiled from inside_rows.cpp, once for each job.
template <Job J>
std::vector<Row> rows_of(const Case& c);

}  // namespace perf::inside
