// GEMM's storage types, static operands and refusals.
#include <kobalt/gemm.hpp>

#include "harness/refusal.hpp"
#include "support/views.hpp"

namespace test::gemm_interface {

using kobalt::ThisThread;
using Kokkos::View;
using Space = Kokkos::DefaultExecutionSpace;

/// Every finite value comes back, and every midpoint between two goes to the even one.
template <class Narrow>
void check_rounding(unsigned infinity) {
  static_assert(sizeof(Narrow) == 2 && std::is_trivially_copyable_v<Narrow>);
  const auto value = [](unsigned bits) -> float {
    return Kokkos::bit_cast<Narrow>(static_cast<std::uint16_t>(bits));
  };
  for (unsigned bits = 0; bits + 1 < infinity; ++bits) {
    const float middle = value(bits) + (value(bits + 1) - value(bits)) / 2;
    ASSERT_EQ(Narrow(value(bits)).bits, bits);
    ASSERT_EQ(Narrow(-value(bits)).bits, bits | 0x8000);
    ASSERT_EQ(Narrow(middle).bits, bits + bits % 2);
    ASSERT_EQ(Narrow(std::nextafter(middle, 0.0F)).bits, bits);
    ASSERT_EQ(Narrow(std::nextafter(middle, INFINITY)).bits, bits + 1);
  }
  EXPECT_EQ(Narrow(std::numeric_limits<float>::max()).bits, infinity);
  EXPECT_EQ(value(infinity), INFINITY);
  EXPECT_TRUE(std::isnan(static_cast<float>(Narrow(NAN))));
}

TEST(GemmTypes, Half) {
  check_rounding<kobalt::Half>(0x7c00);
  EXPECT_EQ(kobalt::Half(1.0F).bits, 0x3c00);
  EXPECT_EQ(kobalt::Half(0x1p-24F).bits, 1);
  EXPECT_EQ(kobalt::Half(65504.0F).bits, 0x7bff);
}

TEST(GemmTypes, BFloat16) {
  check_rounding<kobalt::BFloat16>(0x7f80);
  EXPECT_EQ(kobalt::BFloat16(-2.0F).bits, 0xc000);
}

template <class In>
void check_kokkos_type() {
  const View<In***> a("A", 2, 20, 20);
  const View<float***> c("C", 2, 20, 20);
  Kokkos::deep_copy(a, In(1.5F));
  kobalt::gemm(Space{}, 1, a, kobalt::transposed(a), 0, c);
  Kokkos::parallel_for(
      "again", 1, KOKKOS_LAMBDA(int) {
        const auto one = Kokkos::subview(a, 0, Kokkos::ALL, Kokkos::ALL);
        kobalt::gemm(ThisThread{}, 1, one, one, 1, Kokkos::subview(c, 0, Kokkos::ALL, Kokkos::ALL));
      });
  EXPECT_EQ(support::on_host(c)(0, 19, 19), 90);
  EXPECT_EQ(support::on_host(c)(1, 19, 19), 45);
}

TEST(GemmTypes, KokkosOwn) {
  check_kokkos_type<Kokkos::Experimental::half_t>();
  check_kokkos_type<Kokkos::Experimental::bhalf_t>();
}

TEST(GemmOperands, CArraysAndNestedFlips) {
  using Z = Kokkos::complex<double>;
  const Z a[2][3] = {{{1, 1}, 2, 3}, {4, 5, {0, 6}}};
  const Z x[3] = {1, 10, 100};
  Z y[2] = {};
  Z gram[3][3] = {};
  kobalt::gemm(ThisThread{}, 1, kobalt::transposed(kobalt::adjoint(a)), x, 0, y);
  kobalt::gemm(ThisThread{}, 0.5, kobalt::adjoint(a), a, 0, gram);
  EXPECT_EQ(y[0], Z(321, -1));
  EXPECT_EQ(y[1], Z(54, -600));
  EXPECT_EQ(gram[0][2], Z(1.5, 10.5));
  EXPECT_EQ(gram[2][2], Z(22.5, 0));
}

TEST(GemmOperands, WrongBatchCallsAreRefused) {
  const View<double***> a("A", 6, 5, 3);
  const View<double***> c("C", 6, 5, 5);
  EXPECT_EQ(refusal([&] { kobalt::gemm(Space{}, 1, a, a, 0, c); }),
            "kobalt::gemm: B is 5 x 3, but must be as tall as A is wide, where A is 5 x 3");
  EXPECT_EQ(refusal([&] { kobalt::gemm(Space{}, 1, kobalt::transposed(a), a, 0, c); }),
            "kobalt::gemm: C is 5 x 5, but must be as tall as A, where A is 3 x 5");
  EXPECT_EQ(refusal([&] { kobalt::gemm(Space{}, 1, a, View<double***>("B", 6, 3, 4), 0, c); }),
            "kobalt::gemm: C is 5 x 5, but must be as wide as B, where B is 3 x 4");
  EXPECT_EQ(refusal([&] { kobalt::gemm(Space{}, 1, a, View<double***>("B", 2, 3, 5), 0, c); }),
            "kobalt::gemm: B has batch extent 2, but C has 6");
}

TEST(GemmDeathTest, AWrongInKernelCallAbortsWithTheCause) {
  double a[3][2] = {};
  double c[3][2] = {};
  EXPECT_DEATH(kobalt::gemm(ThisThread{}, 1, a, kobalt::matrix(&a[0][0], 3, 2, 2, 1), 0, c),
               "kobalt::gemm: B is 3 x 2, but must be as tall as A is wide");
}

}  // namespace test::gemm_interface
