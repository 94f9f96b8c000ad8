// What a GPU's thread does to find one value and its vector, run on the host.
#include <gtest/gtest.h>

#include <numbers>

#include "src/gpu/phases/twisted.hpp"
#include "support/accuracy.hpp"
#include "support/samples.hpp"

namespace test {
namespace {

using kobalt::impl::gpu::SturmSequence;
using support::Wide;

constexpr double epsilon = std::numeric_limits<double>::epsilon();

/// Entry i of e lies before that of d.
class Tridiagonal {
 public:
  Tridiagonal(const std::vector<double>& d, const std::vector<double>& e)
      : memory_(SturmSequence::size(static_cast<int>(d.size()))),
        t_(memory_.data(), static_cast<int>(d.size())) {
    for (int i = 0; i < t_.order(); ++i) t_.set(i, d[i], e[i]);
  }

  [[nodiscard]] std::vector<double> values(int bits = 53) const {
    std::vector<double> all(t_.order());
    for (int j = 0; j < t_.order(); ++j) all[j] = t_.value(j, t_.bound(), bits);
    return all;
  }

  /// By plain bisection on the pivots, with digits to spare.
  [[nodiscard]] Wide reference(int j) const {
    Wide low = -2 * t_.bound();
    Wide high = -low;
    for (int halving = 0; halving < 160; ++halving) {
      const Wide middle = (low + high) / 2;
      Wide pivot = 1;
      int below = 0;
      for (int i = 0; i < t_.order(); ++i) {
        pivot = t_.d(i) - middle - Wide{t_.e(i)} * t_.e(i) / (pivot == 0 ? 1e-1000L : pivot);
        below += pivot < 0 ? 1 : 0;
      }
      (below <= j ? low : high) = middle;
    }
    return low;
  }

  /// That of the vector for `value`, in epsilons of the norm, or NaN if that is declined.
  [[nodiscard]] double residual(double value) const {
    const int n = t_.order();
    std::vector<double> z(n + 2);
    std::vector<double> spare(n);
    const kobalt::impl::gpu::TwistedVector<false> vector{t_, {&z[1], n}, {spare.data(), n}};
    if (!vector.find(value, 4 * std::sqrt(n) * epsilon * t_.bound())) return NAN;
    Wide rest2 = 0;
    Wide length2 = 0;
    for (int i = 0; i < n; ++i) {
      const Wide after = i + 1 < n ? t_.e(i + 1) : 0;
      rest2 +=
          std::pow(Wide{t_.e(i)} * z[i] + (Wide{t_.d(i)} - value) * z[i + 1] + after * z[i + 2], 2);
      length2 += std::pow(Wide{z[i + 1]}, 2);
    }
    return static_cast<double>(std::sqrt(rest2 / length2)) / (epsilon * t_.bound());
  }

 private:
  std::vector<SturmSequence::Row> memory_;
  SturmSequence t_;
};

/// Random entries, which fall by so many bits from the first row to the last.
std::vector<double> falling(support::Sampler& sampler, int n, double bits) {
  std::vector<double> entries(n);
  for (int i = 0; i < n; ++i) entries[i] = sampler.uniform() * std::exp2(-bits * i / n);
  return entries;
}

TEST(Bisection, FindsTheValuesOfTheSecondDifference) {
  for (const int n : {1, 2, 3, 4, 5, 33, 200}) {
    const Tridiagonal t(std::vector(n, 2.0), std::vector(n, -1.0));
    const std::vector<double> values = t.values();
    const std::vector<double> coarse = t.values(26);
    for (int j = 0; j < n; ++j) {
      const auto exact =
          static_cast<double>(2 - 2 * std::cos(std::numbers::pi_v<Wide> * (j + 1) / (n + 1)));
      EXPECT_NEAR(values[j], exact, 4 * epsilon) << j << " of " << n;
      EXPECT_NEAR(coarse[j], exact, 0x1p-25 * exact) << j << " of " << n;
      EXPECT_LE(t.residual(values[j]), 4 * std::sqrt(n)) << j << " of " << n;
    }
  }
}

TEST(Bisection, GivesADiagonalBackExactly) {
  std::vector<double> d{3, 0, -1, 1e-30, 3, 0.1, -1, 0, 3, -7.5, 1};
  const Tridiagonal t(d, std::vector(d.size(), 0.0));
  std::ranges::sort(d);
  EXPECT_EQ(t.values(), d);
  EXPECT_EQ(Tridiagonal({0, 0, 0}, {0, 0, 0}).values(), std::vector(3, 0.0));
}

// Wilkinson's matrix, whose largest values come in pairs that agree to all digits.
TEST(Bisection, KeepsCloseValuesInOrder) {
  std::vector<double> d(61);
  for (int i = 0; i < 61; ++i) d[i] = std::abs(i - 30);
  const Tridiagonal t(d, std::vector(61, 1.0));
  const std::vector<double> values = t.values();
  EXPECT_TRUE(std::ranges::is_sorted(values));
  for (int j = 0; j < 61; ++j) EXPECT_LE(std::abs(values[j] - t.reference(j)), 32 * epsilon) << j;
}

// With a zero diagonal, the entries determine each value to a few epsilon of itself.
TEST(Bisection, FindsSmallValuesBesideLargeOnes) {
  support::Sampler sampler(support::ScalarKind::float64, 1);
  for (const int n : {8, 30, 128}) {
    for (const double bits : {0, 20, 70}) {
      const Tridiagonal t(std::vector(n, 0.0), falling(sampler, n, bits));
      const std::vector<double> values = t.values();
      for (int j = 0; j < n; ++j) {
        EXPECT_LE(std::abs(values[j] / t.reference(j) - 1), n * epsilon) << j << " of " << n;
        EXPECT_LE(t.residual(values[j]), 4 * std::sqrt(n)) << j << " of " << n;
      }
    }
  }
}

TEST(Bisection, DeclinesAVectorForWhatIsNoValue) {
  support::Sampler sampler(support::ScalarKind::float64, 2);
  const Tridiagonal t(falling(sampler, 20, 0), falling(sampler, 20, 0));
  const double value = t.values()[7];
  EXPECT_LE(t.residual(value), 4);
  EXPECT_TRUE(std::isnan(t.residual(value + 1e-12)));
}

}  // namespace
}  // namespace test
