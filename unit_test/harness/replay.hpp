// What a failure says of the call that led to it, and how to make that call again alone.
//
// KOBALT_TEST_CASE=N runs only a test's N-th numbered case, and 0 none of them.
// KOBALT_TEST_VERBOSE=1 prints the corners of each operand, and 2 all of it.
#pragma once

#include "harness/config.hpp"

namespace test {

/// One of a test's many checks that need no other: `if (const Case one; one.wanted()) ...`.
class Case {
 public:
  Case();
  ~Case();
  Case(const Case&) = delete;
  Case& operator=(const Case&) = delete;

  [[nodiscard]] bool wanted() const;

 private:
  int number_;
};

/// Notes the call that is about to be made, for any failure before the next.
void announce(const std::string& routine, const std::string& config, const Matrices& a);
void announce(const std::string& routine, const Config& config, const Matrices& a);
/// Prints an operand, if that is asked for.
void show(const std::string& name, const Matrices& operand, ScalarKind kind);

template <class Result>
void show(const std::string& name, const std::vector<Result>& results, Dense Result::* member,
          ScalarKind kind) {
  Matrices operand;
  for (const Result& result : results) operand.push_back(result.*member);
  show(name, operand, kind);
}

/// For random choices within a call: its replay gets the same.
unsigned call_seed();
/// Throws std::invalid_argument if one of the variables has a bad value.
void start_reporting(const std::string& program);

}  // namespace test
