// The calls of support/functor_calls.hpp, on plain matrices.
#pragma once

#include "harness/config.hpp"
#include "support/functor_cases.hpp"

namespace test::functors {

using Problems = std::vector<support::FunctorOperands>;

struct Runner {
  std::string name;
  bool upstream;
  ScalarKind kind;
  Level level;
  std::function<Problems(Layout, const Problems&)> run;
};

std::vector<Runner>& runners();

}  // namespace test::functors
