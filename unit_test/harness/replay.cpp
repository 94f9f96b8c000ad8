#include "harness/replay.hpp"

#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <kobalt/print.hpp>

namespace test {
namespace {

struct State {
  std::string program;
  int verbosity = 0;
  int only_case = -1;
  int cases = 0;
  int current_case = 0;
  unsigned seed = 1;
  std::string call;
  bool told = false;
} state;

int number_in(const std::string& variable, int absent, int most) {
  const char* const value = std::getenv(variable.c_str());
  if (value == nullptr || *value == '\0') return absent;
  const std::string_view text = value;
  int number = -1;
  if (std::from_chars(text.begin(), text.end(), number).ptr != text.end() || number < 0 ||
      number > most) {
    throw std::invalid_argument(variable + " is '" + value + "', but must be from 0 to " +
                                std::to_string(most));
  }
  return number;
}

class Reporter : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& info) override {
    name_ = std::string(info.test_suite_name()) + '.' + info.name();
    state.cases = 0;
    state.call.clear();
    state.told = false;
  }
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed() || std::exchange(state.told, true)) return;
    if (!state.call.empty()) std::cout << "Last call: " << state.call << '\n';
    std::cout << "Replay: KOBALT_TEST_CASE=" << state.current_case << " '" << state.program
              << "' --gtest_filter='" << name_ << "'\n"
              << std::endl;  // NOLINT(performance-avoid-endl): a crash may follow
  }

  std::string name_;
};

}  // namespace

Case::Case() : number_(++state.cases) {
  state.current_case = number_;
  state.seed = number_;
  state.told = false;
}

Case::~Case() { state.current_case = 0; }

bool Case::wanted() const { return state.only_case < 0 || state.only_case == number_; }

void announce(const std::string& routine, const std::string& config, const Matrices& a) {
  std::ostringstream call;
  call << routine << ", " << config << ", " << a.size() << " of " << a.at(0).rows << " x "
       << a[0].cols << ", ";
  const auto drawn = std::ranges::find_if(a, [](const Dense& x) { return x.seed.has_value(); });
  call << (drawn == a.end() ? "no seed" : "seed " + std::to_string(drawn->seed.value_or(0)));
  state.call = call.str();
  state.told = false;
  if (state.current_case == 0) state.seed = static_cast<unsigned>(a[0].entries.size());
  if (state.verbosity > 0)
    std::cout << "Call: " << state.call << '\n' << std::flush;  // It may hang.
}

void announce(const std::string& routine, const Config& config, const Matrices& a) {
  announce(routine, testing::PrintToString(config), a);
}

void show(const std::string& name, const Matrices& operand, ScalarKind kind) {
  for (std::size_t b = 0; state.verbosity > 0 && b < operand.size(); ++b) {
    std::cout << name << '(' << b << "): ";
    kobalt::impl::print_entries(std::cout, {operand[b].rows, operand[b].cols},
                                {is_complex(kind), is_single(kind)}, {state.verbosity == 1 ? 3 : 0},
                                std::cref(operand[b]));
  }
}

unsigned call_seed() { return state.seed; }

void start_reporting(const std::string& program) {
  state.program = std::filesystem::absolute(program);
  state.verbosity = number_in("KOBALT_TEST_VERBOSE", 0, 2);
  state.only_case = number_in("KOBALT_TEST_CASE", -1, std::numeric_limits<int>::max());
  testing::UnitTest::GetInstance()->listeners().Append(new Reporter);
}

}  // namespace test
