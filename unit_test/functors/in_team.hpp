// Short checks of functors inside a kernel.
#pragma once

#include <gtest/gtest.h>

#include "harness/launch.hpp"
#include "support/views.hpp"

namespace test::functors {

using Numbers = std::vector<double>;

/// The entries in the order of their memory, once it holds `values`.
template <class Data, class... Extents>
Kokkos::View<Data, Kokkos::LayoutRight> holding(const Numbers& values, Extents... extents) {
  const Kokkos::View<Data, Kokkos::LayoutRight> view("operand", extents...);
  const auto host = Kokkos::create_mirror_view(view);
  std::ranges::copy(values, host.data());
  Kokkos::deep_copy(view, host);
  return view;
}

template <class View>
void expect_entries(const View& view, const Numbers& expected, double tolerance = 1e-14) {
  const auto host = support::on_host(view);
  ASSERT_EQ(host.size(), expected.size());
  for (std::size_t t = 0; t < expected.size(); ++t)
    EXPECT_NEAR(host.data()[t], expected[t], tolerance * std::abs(expected[t]) + 1e-15) << t;
}

/// On one team of a few threads, each with one lane.
template <class Body>
void in_team(const Body& body) {
  Kokkos::parallel_for(Policy(1, std::min(Kokkos::DefaultExecutionSpace().concurrency(), 2)), body);
}

}  // namespace test::functors
