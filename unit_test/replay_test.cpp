// A test that fails on purpose, in its third case. replay.cmake reads what it prints.
#include "harness/replay.hpp"

#include "harness/cases.hpp"
#include "harness/verdict.hpp"

namespace test {
namespace {

TEST(Planted, Failure) {
  const Config config{ScalarKind::float64, Level::team};
  for (int n = 6; n <= 9; ++n) {
    Matrices a = random_matrices(config.kind, n, 7, 1, 100 + n);
    a[0](0, 0) = 0.1 + 0.2;
    a[0](3, 3) = 12345;
    const Case one;
    if (!one.wanted()) continue;
    announce("copy", config, a);
    show("A", a, config.kind);
    Dense copy = a[0];
    if (n == 8) copy(3, 3) = 7;
    EXPECT_TRUE(Verdict().near("the copy", copy, a[0], 0).result());
  }
}

}  // namespace
}  // namespace test
