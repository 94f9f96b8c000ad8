// Part of each program that is linked with the generic batch level: it is that which runs.
#include <gtest/gtest.h>

#include <kobalt/lu.hpp>

#include "harness/tools.hpp"

namespace test {

// Unlike the CPU's own kernels, it waits before it gives back its workspace.
TEST(Generic, HasTakenThePlaceOfTheTunedKernels) {
  const Kokkos::View<double***> a("A", 1, 2, 2);
  const Kokkos::View<int**> pivots("pivots", 1, 2);
  const Kokkos::View<kobalt::Info*> info("info", 1);
  const ToolEvents events;
  kobalt::lu(Kokkos::DefaultExecutionSpace{}, a, pivots, info);
  EXPECT_EQ(std::ranges::count(events.take(), "fence: kobalt::lu"), 1);
}

}  // namespace test
