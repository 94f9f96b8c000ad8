// Problems on which a public library hung or gave a wrong answer.
#pragma once

#include "harness/config.hpp"

namespace test::functions {

struct Reported {
  std::string routine;
  Dense a;
  Dense b;
  Dense exact;         ///< w or X, computed in high precision
  double scipy_error;  ///< of `expm`, relative in the Frobenius norm
};

/// Those of one routine that the configuration takes: "eig", "eigh_generalized", "expm", "sqrt" or
/// "log". Their answers are for double precision.
std::vector<Reported> reported(const Config& config, const std::string& routine);

}  // namespace test::functions
