// The routines that are compared with LAPACK: for each, its problems, and three answers to them.
#pragma once

#include <functional>

#include "harness/config.hpp"
#include "support/families.hpp"

namespace test {

enum class Inputs : std::uint8_t {
  square,
  any_shape,
  tall,
  tridiagonal,
  hermitian,
  definite,
  pencil  ///< a definite A, and a diagonal B
};

struct Subject {
  const char* name;
  Inputs inputs;
  std::function<Dense(const Dense& a, const Dense& b)> exact;
  std::function<Dense(ScalarKind, const Dense& a, const Dense& b)> lapack;
  /// NaN where the status is not `success`.
  std::function<Matrices(const Config&, const Matrices& a, const Matrices& b)> ours;
  std::function<std::vector<Config>()> configs;
  bool unordered = false;  ///< each exact value is then paired with the nearest
  /// An entry that is tiny beside its row and its column is then not promised.
  bool is_sum_of_products = false;
  bool cuts_rank = false;
  bool takes_no_scaling =
      false;                 ///< so that mixed units are to it what a poor condition is to others
  double most_short = 0.01;  ///< the share of a family that may fall short
};

const std::vector<Subject>& subjects();
const Subject& subject_named(std::string_view name);

/// Of each entry, relative to the exact one, and infinite for NaN.
std::vector<double> relative_errors(const Subject& subject, const Dense& found, const Dense& exact);

}  // namespace test
