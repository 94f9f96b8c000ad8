// The checks of numbers around batch calls, as those calls see them.
#pragma once

#include <string>

#include "kobalt/check_numerics.hpp"

namespace kobalt::impl {

struct NumericsSetting {
  NumericsCheck check;
  bool subnormals;
};

NumericsSetting numerics_setting();
/// Prints or throws, as `check` asks. `subject` names the routine and the operand.
void act_on(NumericsCheck check, const std::string& subject, const NumericsReport& report);

}  // namespace kobalt::impl
