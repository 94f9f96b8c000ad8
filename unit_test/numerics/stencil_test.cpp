// The GPU's stencil is plain arithmetic, so it is checked on the host, on every back end.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <src/gpu/numerics_screen.hpp>

namespace test {
namespace {

using kobalt::impl::Axes;
using kobalt::impl::Stripe;
using kobalt::impl::gpu::DeviceScreen;

constexpr int runs = 4;

bool holds(const Axes& axes, const Stripe& band, std::int64_t index) {
  std::int64_t lean = 0;
  for (int r = 2; r >= 0; index /= axes[r--].extent) lean += index % axes[r].extent * axes[r].slope;
  return band.holds(0, lean);
}

template <class T>
void expect_masks(const Axes& axes, kobalt::Part part) {
  using E = decltype(kobalt::impl::encoding_of<T>());
  constexpr int length = DeviceScreen::run_bytes / sizeof(T);
  constexpr int step = DeviceScreen::interleaved * length;
  const Stripe band = Stripe::of(part);
  std::vector<typename E::Bits> room;
  const DeviceScreen::Stencil<E> stencil(axes, band, step, room);
  ASSERT_TRUE(stencil.is_cut());
  const std::int64_t last = axes[0].extent * axes[1].extent * axes[2].extent - runs * step;
  for (std::int64_t turn = 0; turn < 200; ++turn) {
    const std::int64_t first = last * turn / 199;
    std::uint32_t expected = 0;
    for (int i = 0; i < runs * length; ++i)
      expected |= holds(axes, band, first + i / length * step + i % length) ? 1U << i : 0;
    ASSERT_EQ(stencil.template masks<runs>(first), expected)
        << axes[0].extent << " x " << axes[1].extent << " x " << axes[2].extent << " at " << first;
  }
}

TEST(DeviceStencil, PicksEachTriangleInEveryOrderOfTheIndices) {
  using enum kobalt::Part;
  using Extents = std::array<std::int64_t, 3>;
  for (const auto& [count, rows, cols] :
       {Extents{200, 3, 3}, {7, 16, 16}, {2, 33, 47}, {600, 1, 2}, {1, 2000, 1}, {1, 40, 40}}) {
    const Axes given{{count, 0, 0, 0}, {rows, 0, 0, -1}, {cols, 0, 0, 1}};
    std::array order{0, 1, 2};
    do {
      const Axes axes{given[order[0]], given[order[1]], given[order[2]]};
      for (const kobalt::Part part : {lower, upper, strictly_lower, strictly_upper}) {
        expect_masks<kobalt::Half>(axes, part);
        expect_masks<float>(axes, part);
        expect_masks<double>(axes, part);
        expect_masks<Kokkos::complex<double>>(axes, part);
      }
    } while (std::ranges::next_permutation(order).found);
  }
}

TEST(DeviceStencil, TakesAnyNumberOfMatricesButNoLineThatOutgrowsAnInt) {
  constexpr std::int64_t many = std::int64_t{1} << 40;
  expect_masks<float>({{many, 0, 0, 0}, {5, 0, 0, -1}, {7, 0, 0, 1}}, kobalt::Part::lower);
  std::vector<std::uint32_t> room;
  const DeviceScreen::Stencil<decltype(kobalt::impl::encoding_of<float>())> across(
      {{5, 0, 0, -1}, {7, 0, 0, 1}, {many, 0, 0, 0}}, Stripe::of(kobalt::Part::lower), 128, room);
  EXPECT_FALSE(across.is_cut());
}

}  // namespace
}  // namespace test
