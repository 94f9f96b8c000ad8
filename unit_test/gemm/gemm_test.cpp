// GEMM at every size up to just past each tile, SIMD width and change of kernel. Entries are small
// whole numbers where they can be, so that every type must give the exact answer.
#include <kobalt/core/narrow.hpp>

#include "gemm/run.hpp"
#include "harness/each_kernel.hpp"
#include "harness/replay.hpp"
#include "harness/variant.hpp"
#include "harness/verdict.hpp"
#include "support/samples.hpp"

namespace test {
namespace {

struct Type {
  const char* name;
  ScalarKind kind;  // of the sums; int32's fit in float64
  int digits;       // of the inputs
  GemmRunner* run;
};

/// A build that leaves out a scalar type tests only double.
template <class In>
GemmRunner* runner() {
  if constexpr (KOBALT_SCALAR_MASK == 15 || std::same_as<In, double>) return run_gemm_as<In>;
  return nullptr;
}

const std::array<Type, 7> types{
    {{"float32", ScalarKind::float32, 24, runner<float>()},
     {"float64", ScalarKind::float64, 53, runner<double>()},
     {"complex64", ScalarKind::complex64, 24, runner<Kokkos::complex<float>>()},
     {"complex128", ScalarKind::complex128, 53, runner<Kokkos::complex<double>>()},
     {"half", ScalarKind::float32, 11, runner<kobalt::Half>()},
     {"bfloat16", ScalarKind::float32, 8, runner<kobalt::BFloat16>()},
     {"int8", ScalarKind::float64, 7, runner<std::int8_t>()}}};

struct Target {
  Type type;
  Config config;

  [[nodiscard]] bool is_integer() const { return type.digits == 7; }
  [[nodiscard]] std::string name() const {
    const std::string whole = name_of(config);
    return type.name + whole.substr(whole.find('_'));
  }
  friend std::ostream& operator<<(std::ostream& out, const Target& target) {
    return out << target.name();
  }
};

std::vector<Target> targets(const std::vector<Config>& configs, std::size_t type_count) {
  std::vector<Target> all;
  for (const Config& config : configs) {
    for (std::size_t t = 0; t < (config.is_variant() ? 4 : type_count); ++t) {
      Type type = types.at(t);
      if (config.is_variant()) type.run = variant_of(config).gemm;
      if (type.kind == config.kind && type.run != nullptr) all.push_back({type, config});
    }
  }
  return all;
}

struct Gemm : testing::TestWithParam<Target> {
  support::Sampler sampler{GetParam().type.kind, 1};

  /// Whole numbers below 2^digits in size.
  Matrices whole(int count, int m, int n, int digits, Flip flip = Flip::none) {
    Matrices all;
    for (int i = 0; i < count; ++i) {
      Dense a = scaled(sampler.random(m, n), digits);
      for (Complex& x : a.entries) x = {std::trunc(x.real()), std::trunc(x.imag())};
      all.push_back(flipped(a, flip));
    }
    return all;
  }

  GemmOperands operands(int count, int m, int n, int k, const GemmCall& call, int digits = 5) {
    const double unread = GetParam().is_integer() ? 12345 : NAN;
    return {whole(count, m, k, digits, call.a), whole(count, k, n, digits, call.b),
            call.beta == 0.0 ? Matrices(count, Dense(m, n, unread)) : whole(count, m, n, 5)};
  }

  static void expect(Layout layout, const GemmOperands& x, const GemmCall& call,
                     double relative = 0) {
    const Config config = GetParam().config.with(layout);
    const Case one;
    if (!one.wanted()) return;
    announce("gemm of " + std::string(GetParam().type.name) + " with " +
                 std::to_string(x.c[0].cols) + " columns",
             config, x.a);
    show("A", x.a, config.kind);
    show("B", x.b, config.kind);
    show("C before", x.c, config.kind);
    const Matrices results = GetParam().type.run(config, x, call);
    show("C", results, config.kind);
    for (std::size_t i = 0; i < x.c.size(); ++i) {
      const Dense a = flipped(x.a[i % x.a.size()], call.a);
      const Dense b = flipped(x.b[i % x.b.size()], call.b);
      Dense expected = call.alpha == 0.0 ? Dense(a.rows, b.cols) : support::product(a, b);
      for (std::size_t t = 0; t < expected.entries.size(); ++t) {
        expected.entries[t] = call.alpha * expected.entries[t] +
                              (call.beta == 0.0 ? 0 : call.beta * x.c[i].entries[t]);
      }
      ASSERT_TRUE(
          Verdict().near("C", results[i], expected, relative * largest_part(expected)).result())
          << "matrix " << i;
    }
  }

  /// Over successive turns, each layout meets each transposition and both kinds of beta.
  void expect_exact(int m, int n, int k, int turn, int count) {
    const Complex unit = is_complex(GetParam().type.kind) ? Complex(1, 2) : 1;
    GemmCall call{2.0 * unit, turn % 2 == 0 ? 0 : -3.0 * unit};
    if (GetParam().config.is_batch()) {
      call.a = static_cast<Flip>(turn / 3 % 3);
      call.b = static_cast<Flip>(turn / 9 % 3);
    } else if (turn / 6 % 2 == 1) {
      call.a = Flip::adjoint;
      call.b = Flip::transposed;
    }
    expect(static_cast<Layout>(turn % 3), operands(count, m, n, k, call), call);
  }

  /// One of m, n and k takes every size, against several pairs of the other two.
  void sweep(int dimension) {
    const bool batch = GetParam().config.is_batch();
    int turn = 0;
    for (int size = 0; size <= (batch ? 130 : 34); size += size == 66 ? 61 : 1) {
      for (const auto& [p, q] : {std::pair{1, 3}, {7, 5}, {16, 8}, {33, 18}, {24, 32}}) {
        std::array sizes{size, p, q};
        std::rotate(sizes.begin(), sizes.end() - dimension, sizes.end());
        expect_exact(sizes[0], sizes[1], sizes[2], turn++, batch && p < 20 ? 5 : 1);
      }
    }
  }
};

using GemmSizes = Gemm;

TEST_P(GemmSizes, EveryM) { sweep(0); }
TEST_P(GemmSizes, EveryN) { sweep(1); }
TEST_P(GemmSizes, EveryK) { sweep(2); }

TEST_P(GemmSizes, EverySquare) {
  for (int n = 1; n <= (GetParam().config.is_batch() ? 66 : 33); ++n) {
    expect_exact(n, n, n, 0, n < 12 && GetParam().config.is_batch() ? 300 / n : 3);
    expect_exact(n, n, n, 1 + n % 53, 1);
  }
}

// The tests of ragged batches have the kernel for those.
TEST_P(GemmSizes, EachKernelForced) {
  if (!GetParam().config.is_batch()) return;
  const auto checks = [&] {
    for (const int n : {1, 3, 8, 19, 31, 40}) {
      expect_exact(n, n, n, 0, 3);
      expect_exact(n, 7, n + 1, n, 3);
    }
  };
  with_each_kernel(checks, kobalt::impl::Kernel::gemm_ragged);
}

using GemmValues = Gemm;

TEST_P(GemmValues, KeepsAllOfTheAccumulatorsDigits) {
  // In float, TF32 would be off by a thousand times this; int8 is exact at its whole range.
  for (const int n : {3, 16, 40, 70}) {
    const GemmOperands x = operands(2, n, n, 2 * n, {}, GetParam().type.digits);
    expect(Layout::right, x, {},
           GetParam().is_integer() ? 0 : 12 * limits_of(GetParam().type.kind).epsilon);
  }
}

TEST_P(GemmValues, Vectors) {
  for (const int m : {1, 5, 70}) {
    for (const int k : {0, 4, 37}) {
      const GemmCall call{-1, 2,
                          GetParam().config.is_batch() && k == 4 ? Flip::adjoint : Flip::none,
                          Flip::none, true};
      expect(static_cast<Layout>((m + k) % 3), operands(3, m, 1, k, call), call);
    }
  }
}

TEST_P(GemmValues, NanStaysInItsOwnRowAndAlphaZeroReadsNoInput) {
  if (GetParam().is_integer()) GTEST_SKIP() << "int8 has no NaN";
  for (const int n : {3, 13, 35}) {
    GemmOperands x = operands(3, n, n, n, {1, 1});
    x.a[1](n - 1, n - 1) = NAN;
    expect(Layout::right, x, {0, 2});
    const Matrices results = GetParam().type.run(GetParam().config, x, {1, 1});
    for (int t = 0; t < 3 * n * n; ++t) {
      ASSERT_EQ(std::isnan(results[t / n / n].entries[t % (n * n)].real()), t / n == 2 * n - 1)
          << n << ", " << t;
    }
  }
}

using GemmBatches = Gemm;

TEST_P(GemmBatches, OneOperandServesTheWholeBatch) {
  for (const int n : {2, 12, 40}) {
    for (const auto shared : std::array{&GemmOperands::a, &GemmOperands::b}) {
      GemmOperands x = operands(7, n, n + 2, n + 1, {});
      (x.*shared).resize(1);
      expect(static_cast<Layout>(n % 3), x, {});
    }
  }
}

// A CPU takes hundreds of these at once, a few terms at a time, and copies an operand that they
// share.
TEST_P(GemmBatches, LongAndInterleaved) {
  int turn = 1;
  for (const auto& [m, n, k] : {std::array{4, 5, 9}, {7, 1, 4}, {2, 2, 0}}) {
    for (const int count : {37, 1100}) expect_exact(m, n, k, turn += 15, count);
  }
  for (const auto shared : std::array{&GemmOperands::a, &GemmOperands::b}) {
    GemmOperands x = operands(1100, 3, 2, 5, {});
    (x.*shared).resize(1);
    expect(Layout::left, x, {});
  }
}

// A GPU shares the terms of the first two among lanes, and takes the last apart.
TEST_P(GemmBatches, LargeAndInterleaved) {
  int turn = 1;
  for (const auto& [m, n, k] : {std::array{41, 1, 150}, {1, 70, 33}, {37, 50, 20}, {97, 98, 99}})
    expect_exact(m, n, k, turn += 3, 9);
}

// A CPU takes these along their rows: on copies, or woven together if C has only a few.
TEST_P(GemmBatches, ShortAndInterleaved) {
  int turn = 1;
  for (const auto& [m, n, k] : {std::array{33, 32, 35}, {70, 1, 9}, {37, 3, 20}, {45, 40, 2}}) {
    const GemmCall call{3, 5};
    const GemmOperands x = operands(9, m, n, k, call, GetParam().type.digits);
    const Config config = GetParam().config.with(Layout::left);
    const Matrices in_long = GetParam().type.run(config, x, call);
    for (int count = 8; count >= 2; --count) {
      expect_exact(m, n, k, turn += 3, count);
      const auto first = [&](const Matrices& all) { return Matrices(&all[0], &all[count]); };
      const Matrices in_short =
          GetParam().type.run(config, {first(x.a), first(x.b), first(x.c)}, call);
      for (int t = 0; t < count; ++t)
        EXPECT_TRUE(same_bits(in_short[t], in_long[t])) << m << " x " << n << " in " << count;
    }
    for (const auto shared : std::array{&GemmOperands::a, &GemmOperands::b}) {
      GemmOperands few = operands(2, m, n, k, {});
      (few.*shared).resize(1);
      expect(Layout::left, few, {});
    }
  }
}

TEST_P(GemmBatches, FewColumnsOfLongSums) {
  int turn = 0;
  for (int n = 1; n <= 7; ++n) {
    for (const int k : {16, 45, 67}) expect_exact(4 + n, n, k, turn += 9, 2);
  }
}

TEST_P(GemmBatches, ShortSums) {
  int turn = 0;
  for (int k = 2; k <= 4; ++k) {
    for (int form = 0; form < 6; ++form) expect_exact(101, 1, k, turn += 7, 2);
    expect_exact(45, 37, k, turn += 7, 3);
  }
}

TEST_P(GemmBatches, SeveralTilesEachWay) { expect_exact(150, 140, 75, 3, 2); }

// A CPU takes these in strips, a block of rows and of terms at a time.
TEST_P(GemmBatches, SeveralTilesOfLongSums) {
  expect_exact(261, 200, 259, 3, 1);
  for (int turn = 1; turn < 60; turn += 11) expect_exact(201 + turn % 4, 200 + turn, 200, turn, 1);
}

// On a GPU these are moved as whole stretches, which start at every place within a word.
TEST_P(GemmBatches, OddLinesWithNoGaps) {
  for (const auto& [m, n, k] : {std::array{31, 31, 31}, {63, 63, 63}, {157, 61, 5}, {64, 27, 49}}) {
    for (int turn = 0; turn < 18; turn += 3) expect_exact(m, n, k, turn, turn < 6 ? 17 : 2);
  }
}

TEST_P(GemmBatches, ResultsDoNotDependOnPlaceOrLength) {
  for (const Layout layout : {Layout::right, Layout::left, Layout::strided}) {
    for (const auto& [m, n, k] : {std::array{3, 3, 21},
                                  {13, 13, 21},
                                  {36, 35, 21},
                                  {90, 1, 21},
                                  {1, 20, 21},
                                  {30, 3, 21},
                                  {90, 1, 3},
                                  {36, 35, 3},
                                  {40, 1, 150},
                                  {99, 98, 97}}) {
      const GemmCall call{3, 5};
      const GemmOperands x = operands(9, m, n, k, call, GetParam().type.digits);
      const Config config = GetParam().config.with(layout);
      const Matrices alone = GetParam().type.run(config, {{x.a[6]}, {x.b[6]}, {x.c[6]}}, call);
      EXPECT_TRUE(same_bits(GetParam().type.run(config, x, call)[6], alone[0]))
          << config << ", " << m << " x " << n;
    }
  }
}

// On several threads, a CPU takes two products in LayoutLeft where they lie.
TEST_P(GemmBatches, SeveralTilesDoNotDependOnTheLength) {
  const GemmCall call{3, 5};
  const GemmOperands x = operands(2, 201, 203, 200, call, GetParam().type.digits);
  const Config config = GetParam().config.with(Layout::left);
  const Matrices alone = GetParam().type.run(config, {{x.a[1]}, {x.b[1]}, {x.c[1]}}, call);
  EXPECT_TRUE(same_bits(GetParam().type.run(config, x, call)[1], alone[0]));
}

using GemmStatic = Gemm;

TEST_P(GemmStatic, AnyDepth) {
  const int n = GetParam().config.side;
  for (int k = 0; k < 12; ++k) expect_exact(n, n, k < 11 ? k : 45, k % 6, 3);
}

std::string target_name(const testing::TestParamInfo<Target>& info) { return info.param.name(); }

INSTANTIATE_TEST_SUITE_P(Own, GemmSizes, testing::ValuesIn(targets(configs(own_levels), 7)),
                         target_name);
INSTANTIATE_TEST_SUITE_P(Functors, GemmSizes,
                         testing::ValuesIn(targets(configs(functor_levels), 4)), target_name);
INSTANTIATE_TEST_SUITE_P(Static, GemmStatic, testing::ValuesIn(targets(static_configs(), 4)),
                         target_name);
INSTANTIATE_TEST_SUITE_P(Own, GemmValues, testing::ValuesIn(targets(configs(own_levels), 7)),
                         target_name);
INSTANTIATE_TEST_SUITE_P(Own, GemmBatches, testing::ValuesIn(targets(configs(batch_levels), 7)),
                         target_name);

}  // namespace
}  // namespace test
