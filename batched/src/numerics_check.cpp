// The process's setting for checks around batch calls, and what they print.
#include "numerics_check.hpp"

#include <atomic>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <vector>

namespace kobalt {
namespace impl {
namespace {

constexpr int unset = -1;
std::atomic<int> setting = unset;  // the check, times two, plus one for subnormals

int encoded(NumericsCheck check, bool subnormals) {
  return 2 * static_cast<int>(check) + subnormals;
}

/// The place of the variable's value among `words`; 0 if it is not set, or empty.
int choice_of(const std::string& variable, const std::vector<std::string>& words) {
  const char* const value = std::getenv(variable.c_str());
  if (value == nullptr || *value == '\0') return 0;
  std::string known;
  for (int i = 0; i < std::ssize(words); ++i) {
    if (words[i] == value) return i;
    known += (i == 0 ? "" : ", ") + words[i];
  }
  throw std::invalid_argument("kobalt: " + variable + " is '" + value + "', but must be one of " +
                              known);
}

}  // namespace

NumericsSetting numerics_setting() {
  int now = setting.load(std::memory_order_relaxed);
  if (now == unset) {
    const int check = choice_of("KOBALT_CHECK_NUMERICS", {"off", "info", "warn", "fail"});
    const int read = encoded(static_cast<NumericsCheck>(check),
                             choice_of("KOBALT_CHECK_SUBNORMALS", {"0", "1"}) == 1);
    if (setting.compare_exchange_strong(now, read)) now = read;
  }
  return {static_cast<NumericsCheck>(now / 2), now % 2 == 1};
}

void act_on(NumericsCheck check, const std::string& subject, const NumericsReport& report) {
  if (report.ok() && check != NumericsCheck::info) return;
  std::ostringstream line;
  line << subject << " has " << report;
  if (check == NumericsCheck::fail) throw NumericsError(line.str());
  std::cerr << line.str() + '\n';
}

}  // namespace impl

void set_numerics_check(NumericsCheck check, bool subnormals) {
  if (check > NumericsCheck::fail)
    throw std::invalid_argument("kobalt::set_numerics_check: check is no enumerator");
  impl::setting = impl::encoded(check, subnormals);
}

NumericsCheck numerics_check() { return impl::numerics_setting().check; }

std::ostream& operator<<(std::ostream& out, const NumericsReport& report) {
  out << report.nan << " NaN, " << report.inf << " Inf, " << report.subnormal << " subnormal, "
      << report.zero << " zero";
  if (report.ok()) return out;
  return out << "; first at matrix " << report.first.matrix << ", row " << report.first.row
             << ", column " << report.first.col;
}

}  // namespace kobalt
