// Matrices on which a public library hung, returned NaN or gave a wrong answer.
#pragma once

#include <string>

#include "support/dense.hpp"

namespace support {

struct ReportedMatrix {
  std::string name;
  std::string source;  ///< the address of the report
  ScalarKind kind;
  Dense a;
  Dense singular_values;  ///< a column, exact to double precision; empty if `a` is not finite
};

const std::vector<ReportedMatrix>& reported_matrices();

}  // namespace support
