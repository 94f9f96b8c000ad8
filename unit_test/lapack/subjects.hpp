// The routines that are compared with LAPACK: for each, its problems, and three answers to them.
#pragma once

#include <algorithm>
#include <functional>
#include <kobalt/core/types.hpp>

#include "harness/config.hpp"
#include "support/families.hpp"

namespace test {

enum class Inputs : std::uint8_t {
  square,
  any_shape,
  tall,
  lower_triangular,
  tridiagonal,
  band,
  hermitian,
  definite,
  definite_band,
  pencil  ///< a definite A, and a diagonal B
};

/// The diagonals on each side of the main one in a `band` of n rows.
inline int band_width(int n) { return std::min(n - 1, 2); }

Dense draw_for(Inputs inputs, support::Family family, support::Sampler& sampler,
               kobalt::Shape shape);
/// A pencil's diagonal B, or a right-hand side, which may be in the units of its equations.
Dense second_operand(Inputs inputs, const Dense& a, bool in_units, support::Sampler& sampler);

struct Subject {
  const char* name;
  Inputs inputs;
  std::function<Dense(const Dense& a, const Dense& b)> exact;
  std::function<Dense(ScalarKind, const Dense& a, const Dense& b)> lapack;
  /// NaN where the status is not `success`.
  std::function<Matrices(const Config&, const Matrices& a, const Matrices& b)> ours;
  std::function<std::vector<Config>()> configs;
  bool unordered = false;  ///< each exact value is then paired with the nearest
  /// Mixed units are then to it what a poor condition is to others.
  bool takes_no_scaling = false;
};

const std::vector<Subject>& subjects();
const Subject& subject_named(std::string_view name);

/// Of each entry, relative to the exact one, and infinite for NaN.
std::vector<double> relative_errors(const Subject& subject, const Dense& found, const Dense& exact);

}  // namespace test
