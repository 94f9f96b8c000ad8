// The kinds of matrix on which iterations and factorisations go wrong.
#pragma once

#include "harness/config.hpp"

namespace test {

/// A seeded batch with each kind once: clustered, repeated and graded spectra, exact and inexact
/// rank deficiency, zero rows and columns, -0, and entries whose squares underflow.
Matrices hard_matrices(ScalarKind kind, int m, int n, std::uint64_t seed);
Matrices random_matrices(ScalarKind kind, int m, int n, int count, std::uint64_t seed);

/// From its rows.
Dense dense(std::initializer_list<std::initializer_list<Complex>> rows);

struct KnownRanks {
  Matrices a;
  std::vector<int> ranks;
};
/// Small matrices of whole numbers, of every rank.
KnownRanks integer_matrices(ScalarKind kind, int m, int n, int count, std::uint64_t seed);
inline constexpr std::array<std::pair<int, int>, 10> integer_shapes{
    {{2, 2}, {3, 2}, {2, 3}, {3, 3}, {4, 4}, {5, 3}, {3, 5}, {5, 5}, {9, 4}, {6, 6}}};

/// `a` at its own scale, with its norm near the largest number, near the smallest normal one, among
/// the subnormals, and where squares just overflow and just underflow.
Matrices across_the_range(const Dense& a, ScalarKind kind);

/// Copies of `a` with NaN, +Inf or -Inf in one entry: first, last or in between.
Matrices poisoned(const Dense& a, ScalarKind kind);

}  // namespace test
