// The `Vector<SIMD<T>, N>` of `kobalt::drop_in`.
#include "functors/simd_test.hpp"

#include <KokkosBatched_Vector.hpp>

namespace test::functors {

using namespace KokkosBatched;

TEST(DropInSimd, IsAScalarOfTheFunctors) {
  expect_lanes_as_plain_matrices<double, 4, Mode::Serial>();
  expect_lanes_as_plain_matrices<Kokkos::complex<float>, 3, Mode::Team>();
}

TEST(DropInSimd, HasArithmeticLaneByLane) {
  using V = Vector<SIMD<double>, 3>;
  std::array<double, 3> values{1, -4, 9};
  V x;
  EXPECT_TRUE(is_all_true(x == 0));
  x.loadAligned(values.data());
  x += 2 * x - x / 1.0;
  x = conditional_assign(x < 0, -x, x);
  sqrt(x / 2).storeUnaligned(values.data());
  EXPECT_EQ(values, (std::array<double, 3>{1, 2, 3}));
  EXPECT_EQ(sum(Kokkos::ArithTraits<V>::abs(-x)), 28);
  using Z = Kokkos::complex<float>;
  const Vector<SIMD<Z>, 2> z = Z(0, 1);
  EXPECT_EQ((Z(1, 1) * z - 2 + z / Z(0, 1))[1], Z(-2, 1));
  static_assert(is_vector<V>::value && std::is_same_v<MagnitudeScalarType<V>::type, double>);
  using Memory = Kokkos::DefaultExecutionSpace::memory_space;
  static_assert(DefaultVectorLength<double, Memory>::value %
                    DefaultInternalVectorLength<double, Memory>::value ==
                0);
}

}  // namespace test::functors
