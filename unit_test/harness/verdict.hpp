// Holding a result against the promised bounds. The first broken one is named, with the first
// entries that are wrong.
#pragma once

#include "harness/config.hpp"
#include "support/accuracy.hpp"

namespace test {

using support::Wide;

class Verdict {
 public:
  Verdict& holds(bool condition, const std::string& otherwise);
  Verdict& at_most(const std::string& what, Wide error, Wide bound);
  /// Each entry is within `bound` of the expected one.
  Verdict& near(const std::string& what, const Dense& actual, const Dense& expected, Wide bound);
  /// |left diag(weights) right - a|_F is at most `bound`.
  Verdict& factors(const std::string& what, const Dense& a, const Dense& left, const Dense& weights,
                   const Dense& right, Wide bound);
  Verdict& product(const std::string& what, const Dense& a, const Dense& left, const Dense& right,
                   Wide bound);
  /// Each entry of q^H q - I is within `bound`.
  Verdict& orthonormal(const std::string& name, const Dense& q, Wide bound);

  [[nodiscard]] testing::AssertionResult result() const { return result_; }

 private:
  void list_wrong(const Dense& actual, const Dense& expected, Wide bound);

  testing::AssertionResult result_ = testing::AssertionSuccess();
};

}  // namespace test
