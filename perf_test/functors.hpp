// The rows of perf_functors, which functor_rows.cpp adds for each library and form.
#pragma once

#include "sweep.hpp"

namespace perf::functors {

/// A job is a call's name and its form, and then `simd` if its scalar is a Vector.
void add_row(const std::string& job, std::function<Row(const Case&)> row);

}  // namespace perf::functors
