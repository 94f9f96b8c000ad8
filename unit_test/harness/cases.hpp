// The kinds of matrix on which iterations and factorisations go wrong.
#pragma once

#include "harness/config.hpp"

namespace test {

/// A seeded batch with each kind once: clustered, repeated and graded spectra, exact and inexact
/// rank deficiency, zero rows and columns, -0, and entries whose squares underflow.
Matrices hard_matrices(ScalarKind kind, int m, int n, std::uint64_t seed);
Matrices random_matrices(ScalarKind kind, int m, int n, int count, std::uint64_t seed);

/// `a` at its own scale, with its norm near the largest number, near the smallest normal one, among
/// the subnormals, and where squares just overflow and just underflow.
Matrices across_the_range(const Dense& a, ScalarKind kind);

/// Copies of `a` with NaN, +Inf or -Inf in one entry: first, last or in between.
Matrices poisoned(const Dense& a, ScalarKind kind);

}  // namespace test
