// Batches of every length: none, just past 2^16, and under `Stress` past 2^31 entries and past one
// GPU grid. Each result is checked where it lies, against a formula.
#include <gtest/gtest.h>

#include <kobalt/kobalt.hpp>

namespace test {

using Space = Kokkos::DefaultExecutionSpace;
using Range = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>;
using Floats = Kokkos::View<float***, Kokkos::LayoutRight>;
using Vectors = Kokkos::View<float**, Kokkos::LayoutRight>;

struct Length {
  std::int64_t count;
  int n;

  friend std::ostream& operator<<(std::ostream& out, const Length& length) {
    return out << length.count << "_of_" << length.n;
  }
};

/// No power of two is a multiple of its period, so a wrapped index finds another value.
KOKKOS_INLINE_FUNCTION float value_at(std::int64_t b) { return static_cast<float>(b % 1021 + 1); }

/// Matrix b is full of `value_at(b)`.
Floats filled(const Length& length) {
  const Floats a(Kokkos::view_alloc(Kokkos::WithoutInitializing, "A"), length.count, length.n,
                 length.n);
  const int entries = length.n * length.n;
  Kokkos::parallel_for(
      "fill", Range(0, length.count), KOKKOS_LAMBDA(std::int64_t b) {
        for (int t = 0; t < entries; ++t) a.data()[b * entries + t] = value_at(b);
      });
  return a;
}

/// The matrices for which `data[b * stride]` is not `factor` times their value, but for its sign.
std::int64_t wrong(std::int64_t count, const float* data, int stride, float factor) {
  std::int64_t total = 0;
  Kokkos::parallel_reduce(
      "wrong", Range(0, count),
      KOKKOS_LAMBDA(std::int64_t b, std::int64_t& sum) {
        sum +=
            Kokkos::abs(Kokkos::abs(data[b * stride]) / (factor * value_at(b)) - 1) < 1e-5F ? 0 : 1;
      },
      total);
  return total;
}

namespace {

constexpr bool on_gpu = !std::is_same_v<Space, Kokkos::DefaultHostExecutionSpace>;
constexpr std::int64_t past_int = (std::int64_t{1} << 31) + 3;
using Lengths = testing::TestWithParam<Length>;

TEST_P(Lengths, Svd) {
  auto [count, n] = GetParam();
  if (!on_gpu && count == past_int) count /= 4;  // Its Info alone would take 26 GB.
  const Vectors s("S", count, n);
  const Kokkos::View<kobalt::Info*> info("info", count);
  kobalt::svd_values(Space{}, filled({count, n}), s, info);
  EXPECT_EQ(wrong(count, s.data(), n, static_cast<float>(n)), 0);
  EXPECT_EQ(kobalt::summarize(Space{}, info).success, count);
}

TEST_P(Lengths, Qr) {
  const auto [count, n] = GetParam();
  const Floats a = filled(GetParam());
  kobalt::qr(Space{}, a, Vectors("tau", count, n));
  EXPECT_EQ(wrong(count, a.data() + n - 1, n * n, std::sqrt(static_cast<float>(n))), 0);
}

TEST_P(Lengths, Gemm) {
  const auto [count, n] = GetParam();
  const Floats twos("B", 1, n, n);
  Kokkos::deep_copy(twos, 2);
  const Floats c("C", count, n, n);
  kobalt::gemm(Space{}, 1, filled(GetParam()), twos, 0, c);
  EXPECT_EQ(wrong(count, c.data() + n * n - 1, n * n, static_cast<float>(2 * n)), 0);
}

TEST_P(Lengths, CheckNumerics) {
  const auto [count, n] = GetParam();
  const Floats a("A", count, n, n);
  if (count > 0) Kokkos::deep_copy(Kokkos::subview(a, count - 1, n - 1, 0), NAN);
  for (const kobalt::Part part : {kobalt::Part::whole, kobalt::Part::lower}) {
    const kobalt::NumericsReport report = kobalt::check_numerics(Space{}, a, {part});
    EXPECT_EQ(report.nan, count > 0 ? 1 : 0);
    EXPECT_EQ(report.zero + report.nan,
              count * (part == kobalt::Part::whole ? n * n : n * (n + 1) / 2));
    EXPECT_EQ(report.first, (count > 0 ? kobalt::Place{count - 1, n - 1, 0} : kobalt::Place{}));
  }
}

INSTANTIATE_TEST_SUITE_P(Quick, Lengths,
                         testing::Values(Length{0, 3}, Length{0, 40}, Length{65539, 1},
                                         Length{65539, 3}, Length{65539, 9}),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Stress, Lengths,
                         testing::Values(Length{past_int / 64 + 3, 8}, Length{past_int, 1}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace test
