// What RaggedBatch and the workspace scan refuse, and the offsets that they give.
#include <kobalt/kobalt.hpp>

#include "harness/ragged.hpp"
#include "harness/refusal.hpp"

namespace test {
namespace {

using Batch = kobalt::RaggedBatch<double>;
using kobalt::Shape;
using Space = Kokkos::DefaultExecutionSpace;
constexpr int most = std::numeric_limits<int>::max();

Kokkos::View<Shape*> shapes(const std::vector<Shape>& list) { return view_of(list); }

TEST(RaggedBatch, RefusesBadShapesAndOffsets) {
  EXPECT_EQ(refusal([] { Batch("A", shapes({{2, 2}, {3, -1}}), kobalt::diagonal_shape); }),
            "kobalt::RaggedBatch 'A': matrix 1 is 3 x -1, but no extent may be negative");
  EXPECT_EQ(refusal([] { Batch("A", shapes({{most, 1 << 28}, {most, 1 << 29}})); }),
            "kobalt::RaggedBatch 'A': matrix 1 is 2147483647 x 536870912, and with it the batch's "
            "bytes overflow 64 bits");
  const auto over = [](const std::vector<int>& offsets) {
    return refusal([&] {
      Batch(Kokkos::View<double*>("mine", 10), shapes({{2, 2}, {2, 3}}), view_of(offsets));
    });
  };
  EXPECT_EQ(over({0, 4, 10}), "(not refused)");
  EXPECT_EQ(over({0, 5}),
            "kobalt::RaggedBatch 'mine': matrix 1 is 2 x 3 at offset 5, but values has 10 entries");
  EXPECT_EQ(
      over({-1, 4}),
      "kobalt::RaggedBatch 'mine': matrix 0 is 2 x 2 at offset -1, but values has 10 entries");
  EXPECT_EQ(over({0}), "kobalt::RaggedBatch 'mine': there are 1 offsets for 2 shapes");
}

TEST(RaggedBatch, ACallWithOneMisfitWritesNothing) {
  const Batch a("A", shapes({{2, 2}, {3, 2}, {2, 2}}));
  Kokkos::deep_copy(a.values(), 1);
  const auto with_tau = [&](const Batch& tau) {
    return refusal([&] { kobalt::qr(Space{}, a, tau); });
  };
  EXPECT_EQ(
      with_tau(Batch("tau", shapes({{2, 1}, {2, 1}, {1, 1}}))),
      "kobalt::qr: tau is 1 long, but must be min(m, n) long, where A is 2 x 2, for matrix 2");
  EXPECT_EQ(with_tau(Batch("tau", shapes({{2, 1}, {2, 2}, {2, 1}}))),
            "kobalt::qr: tau is 2 x 2, but must be one column, for matrix 1");
  EXPECT_EQ(with_tau(Batch("tau", shapes({{2, 1}, {2, 1}}))),
            "kobalt::qr: tau has batch extent 2, but A has 3");
  EXPECT_EQ(with_tau(Batch(Kokkos::View<double*>("tau", 6), shapes({{2, 1}, {2, 1}, {2, 1}}),
                           view_of<int>({4, 0, 1}))),
            "kobalt::qr: tau is written, so its matrices must not overlap");
  for (const Dense& x : read(a)) EXPECT_TRUE(same_bits(x, Dense(x.rows, x.cols, 1)));
}

TEST(RaggedBatch, MayBeEmpty) {
  for (const Batch& none : {Batch(), Batch("A", shapes({}))}) {
    EXPECT_EQ(none.size(), 0);
    const Kokkos::View<kobalt::Info*> info("info", 0);
    kobalt::svd(Space{}, none, none, none, none, info);
    kobalt::gemm(Space{}, 1, none, Kokkos::View<double***>("B", 1, 3, 3), 0, none);
    EXPECT_TRUE(kobalt::check_numerics(Space{}, none).ok());
  }
}

TEST(WorkspaceScan, GivesEachMatrixItsOffset) {
  std::vector<Shape> list;
  std::vector<std::size_t> expected{0};
  for (int b = 0; b < 65539; ++b) {
    list.push_back({b % 31, b % 17});
    expected.push_back(expected.back() + kobalt::svd_workspace<float>(b % 31, b % 17));
  }
  for (const std::size_t length : {list.size() + 1, list.size()}) {
    const Kokkos::View<std::size_t*> offsets("offsets", length);
    const auto [total, largest] = kobalt::svd_workspace<float>(Space{}, shapes(list), offsets);
    EXPECT_EQ(total, expected.back());
    EXPECT_EQ(largest, kobalt::svd_workspace<float>(30, 16));
    EXPECT_EQ(list_of(offsets), std::vector(expected.begin(), expected.begin() + length));
  }
}

TEST(WorkspaceScan, IsRefusedBeforeItWrites) {
  const Kokkos::View<int*> offsets = view_of<int>({7, 7});
  const auto scan = [&](const std::vector<Shape>& list) {
    return refusal([&] { kobalt::qr_workspace<double>(Space{}, shapes(list), offsets); });
  };
  EXPECT_EQ(scan({{1, 1}, {1, -1}}), "kobalt::qr_workspace: shape 1 has a negative extent");
  EXPECT_EQ(scan({{1, most}, {1, 1}}),
            "kobalt::qr_workspace: the total, 2147483648, does not fit in the type of offsets");
  EXPECT_EQ(
      scan({{1, 1}, {1, 1}, {1, 1}}),
      "kobalt::qr_workspace: offsets is 2 long, but must be as long as shapes, 3, or one longer");
  EXPECT_EQ(list_of(offsets), std::vector({7, 7}));
}

}  // namespace
}  // namespace test
