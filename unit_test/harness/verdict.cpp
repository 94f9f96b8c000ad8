#include "harness/verdict.hpp"

#include <cmath>

namespace test {

Verdict& Verdict::holds(bool condition, const std::string& otherwise) {
  if (result_ && !condition) result_ = testing::AssertionFailure() << otherwise;
  return *this;
}

Verdict& Verdict::at_most(const std::string& what, Wide error, Wide bound) {
  if (result_ && !(error <= bound))
    result_ = testing::AssertionFailure() << what << " is off by " << error << ", above " << bound;
  return *this;
}

Verdict& Verdict::near(const std::string& what, const Dense& actual, const Dense& expected,
                       Wide bound) {
  holds(actual.rows == expected.rows && actual.cols == expected.cols,
        what + " has the wrong shape");
  if (result_ && !at_most(what, support::largest_difference(actual, expected), bound).result_)
    list_wrong(actual, expected, bound);
  return *this;
}

Verdict& Verdict::factors(const std::string& what, const Dense& a, const Dense& left,
                          const Dense& weights, const Dense& right, Wide bound) {
  if (!result_ || at_most(what, support::residual(a, left, weights, right), bound).result_)
    return *this;
  Dense weighted(left.rows, weights.rows);
  for (int i = 0; i < weighted.rows; ++i) {
    for (int k = 0; k < weighted.cols; ++k) weighted(i, k) = left(i, k) * weights(k, 0).real();
  }
  list_wrong(support::product(weighted, right), a, bound / std::sqrt(a.entries.size()));
  return *this;
}

Verdict& Verdict::product(const std::string& what, const Dense& a, const Dense& left,
                          const Dense& right, Wide bound) {
  return factors(what, a, left, Dense(left.cols, 1, 1), right, bound);
}

Verdict& Verdict::orthonormal(const std::string& name, const Dense& q, Wide bound) {
  if (result_ && !at_most(name + "^H " + name, support::orthogonality_error(q), bound).result_)
    list_wrong(support::product(adjoint(q), q), support::identity(q.cols), bound);
  return *this;
}

void Verdict::list_wrong(const Dense& actual, const Dense& expected, Wide bound) {
  int left = 5;
  for (int i = 0; i < actual.rows; ++i) {
    for (int j = 0; j < actual.cols && left > 0; ++j) {
      if (std::abs(actual(i, j) - expected(i, j)) <= bound) continue;
      result_ << "\n  entry (" << i << ", " << j << ") is " << actual(i, j) << ", not "
              << expected(i, j);
      --left;
    }
  }
}

}  // namespace test
