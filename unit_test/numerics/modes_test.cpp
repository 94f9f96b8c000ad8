// The checks around batch calls, and the printer.
#include <kobalt/kobalt.hpp>
#include <numeric>

#include "harness/guarded.hpp"
#include "harness/refusal.hpp"
#include "harness/tools.hpp"

namespace test {
namespace {

using kobalt::NumericsCheck;
using Space = Kokkos::DefaultExecutionSpace;
const Config config{ScalarKind::float64, Level::batch};

Matrices with_entry(double x) {
  Matrices all(3, Dense(2, 2, 1));
  all[2](0, 1) = x;
  return all;
}

struct NumericsModes : testing::Test {
  ~NumericsModes() override { kobalt::set_numerics_check(NumericsCheck::off); }

  /// What the call prints or throws.
  static std::string heard(const std::function<void()>& call) {
    testing::internal::CaptureStderr();
    std::string thrown;
    try {
      call();
    } catch (const kobalt::NumericsError& error) {
      thrown = std::string("thrown: ") + error.what();
    }
    return testing::internal::GetCapturedStderr() + thrown;
  }

  std::string square(double entry, double alpha = 1, double beta = 0) const {
    const Guarded<double> a(config, with_entry(entry));
    return heard([&] {
      kobalt::gemm(Space{}, alpha, a.view(), ones.view(), beta, c.view());
      Kokkos::fence();
    });
  }

  Guarded<double> ones{config, {Dense(2, 2, 1)}};
  Guarded<double> c{config, 3, 2, 2};
};

TEST_F(NumericsModes, FailThrowsBeforeAnythingIsWritten) {
  kobalt::set_numerics_check(NumericsCheck::fail);
  EXPECT_EQ(
      square(INFINITY),
      "thrown: kobalt::gemm: input A has 0 NaN, 1 Inf, 0 subnormal, 0 zero; first at matrix 2, "
      "row 0, column 1");
  EXPECT_TRUE(all_nan(c.read()[0]));
  EXPECT_TRUE(square(1, 1, 1).starts_with("thrown: kobalt::gemm: input C has 12 NaN"));
  EXPECT_TRUE(square(1e308, 4).starts_with("thrown: kobalt::gemm: output C has 0 NaN, 2 Inf"));
}

TEST_F(NumericsModes, WhatIsNotReadIsNotChecked) {
  kobalt::set_numerics_check(NumericsCheck::fail);
  EXPECT_EQ(square(NAN, 0), "");
  const Guarded<double> qr(config, with_entry(NAN));
  const Guarded<double> tau(config, Matrices(3, Dense(2, 1)));
  EXPECT_EQ(heard([&] { kobalt::form_q(Space{}, qr.view(), tau.vectors(), c.view()); }), "");
  EXPECT_TRUE(heard([&] {
                kobalt::qr(Space{}, qr.view(), tau.vectors());
              }).starts_with("thrown: kobalt::qr: input A"));
}

TEST_F(NumericsModes, WarnAndInfoPrintAndGoOn) {
  kobalt::set_numerics_check(NumericsCheck::warn);
  EXPECT_EQ(square(1e-310), "");
  EXPECT_EQ(square(NAN),
            "kobalt::gemm: input A has 1 NaN, 0 Inf, 0 subnormal, 0 zero; first at matrix 2, row "
            "0, column 1\n"
            "kobalt::gemm: output C has 2 NaN, 0 Inf, 0 subnormal, 0 zero; first at matrix 2, row "
            "0, column 0\n");
  kobalt::set_numerics_check(NumericsCheck::warn, true);
  EXPECT_TRUE(square(1e-310).starts_with("kobalt::gemm: input A has 0 NaN, 0 Inf, 1 subnormal"));
  kobalt::set_numerics_check(NumericsCheck::info);
  EXPECT_EQ(square(0),
            "kobalt::gemm: input A has 0 NaN, 0 Inf, 0 subnormal, 1 zero\n"
            "kobalt::gemm: input B has 0 NaN, 0 Inf, 0 subnormal, 0 zero\n"
            "kobalt::gemm: output C has 0 NaN, 0 Inf, 0 subnormal, 0 zero\n");
}

TEST_F(NumericsModes, OffAddsNoKernelAndNoFence) {
  const ToolEvents events;
  kobalt::set_numerics_check(NumericsCheck::off);
  kobalt::gemm(Space{}, 1, ones.view(), ones.view(), 0, c.view());
  EXPECT_EQ(events.take(), std::vector<std::string>{"kobalt::gemm"});
  kobalt::set_numerics_check(NumericsCheck::warn);
  kobalt::gemm(Space{}, 1, ones.view(), ones.view(), 0, c.view());
  EXPECT_EQ(std::ranges::count(events.take(), "kobalt::check_numerics"), 3);
}

// Each runs in a fresh process, which has not yet read the variables.
TEST(NumericsEnvironment, IsReadOrRefused) {
  const auto with = [](const char* check, const char* subnormals) {
    setenv("KOBALT_CHECK_NUMERICS", check, 1);
    setenv("KOBALT_CHECK_SUBNORMALS", subnormals, 1);
    const Guarded<double> a(config, with_entry(1e-310));
    try {
      kobalt::qr(Space{}, a.view(), Guarded<double>(config, 3, 2, 1).vectors());
    } catch (const std::exception& error) {
      std::cerr << error.what();
    }
    std::_Exit(1);
  };
  EXPECT_DEATH(with("fail", "1"), "kobalt::qr: input A has 0 NaN, 0 Inf, 1 subnormal");
  EXPECT_DEATH(with("loud", ""),
               "KOBALT_CHECK_NUMERICS is 'loud', but must be one of off, info, warn, fail");
  EXPECT_DEATH(with("warn", "yes"), "KOBALT_CHECK_SUBNORMALS is 'yes', but must be one of 0, 1");
}

template <class T>
std::string printed(const Dense& a, int corner = 0) {
  const Kokkos::View<T***> view("A", 2, a.rows, a.cols);
  const auto host = Kokkos::create_mirror_view(view);
  support::store_at(host, 1, a);
  Kokkos::deep_copy(view, host);
  std::ostringstream out;
  kobalt::print(out, Kokkos::subview(view, 1, Kokkos::ALL, Kokkos::ALL), {corner});
  return out.str();
}

TEST(Print, ShowsEveryDigitAndTheCorners) {
  Dense a(2, 2);
  a.entries = {0.1 + 0.2, -0.0, NAN, {-INFINITY, 2}};
  EXPECT_EQ(printed<double>(a),
            "2 x 2\n  0.30000000000000004    -0\n                  nan  -inf\n");
  EXPECT_EQ(printed<Kokkos::complex<float>>(a, 1),
            "2 x 2\n  (0.3,0)    (-0,0)\n  (nan,0)  (-inf,2)\n");
  Dense b(3, 4);
  std::iota(b.entries.begin(), b.entries.end(), 0.0);
  EXPECT_EQ(printed<kobalt::Half>(b, 1),
            "3 x 4\n    0  ...    3\n  ...  ...  ...\n    8  ...   11\n");
  EXPECT_EQ(printed<int>(Dense(3, 0)), "3 x 0\n");
  EXPECT_EQ(refusal([&] { printed<double>(a, -1); }),
            "kobalt::print: corner is -1, but must not be negative");
}

}  // namespace
}  // namespace test
