// Batch calls whose outputs share memory with their other operands.
#include <kobalt/kobalt.hpp>
#include <set>

#include "harness/cases.hpp"
#include "harness/ragged.hpp"
#include "harness/refusal.hpp"
#include "harness/verdict.hpp"
#include "support/samples.hpp"

namespace test {
namespace {

using Kokkos::ALL;
using Kokkos::pair;
using Kokkos::subview;
using Space = Kokkos::DefaultExecutionSpace;
using Cube = Kokkos::View<double***, Kokkos::LayoutRight>;
using Vectors = Kokkos::View<double**, Kokkos::LayoutRight>;
using Infos = Kokkos::View<kobalt::Info*>;

template <class View = Cube>
View random_cube(int count, int m, int n) {
  const View cube("cube", count, m, n);
  const auto host = Kokkos::create_mirror_view(cube);
  support::Sampler sampler(ScalarKind::float64, 1);
  std::generate_n(host.data(), host.size(), [&] { return sampler.uniform(); });
  Kokkos::deep_copy(cube, host);
  return cube;
}

template <class View>
Dense entries_of(const View& view) {
  const auto host = support::on_host(view);
  Dense all(static_cast<int>(host.size()), 1);
  std::copy_n(host.data(), host.size(), all.entries.begin());
  return all;
}

/// `call(a, out)` gives the same with `out` in a's place as beside it.
template <class View = Cube>
void expect_same_in_place(int count, int n,
                          const std::function<void(const View&, const View&)>& call) {
  const auto a = random_cube<View>(count, n, n);
  const auto apart = random_cube<View>(count, n, n);
  call(a, apart);
  call(a, a);
  EXPECT_TRUE(Verdict().near("the output", entries_of(a), entries_of(apart), 1e-10).result()) << n;
}

TEST(Overlap, AnOutputMayReplaceAnInputOfItsOwnProblem) {
  const Space space;
  for (const int n : {3, 8, 20, 40}) {
    const int count = n == 3 ? 20000 : 5;  // more than a CPU copies at once
    const Infos info("info", count);
    const Vectors s("s", count, n);
    const Cube other("other", count, n, n);
    const Cube tau = random_cube(count, n, 1);
    const std::vector<std::function<void(const Cube&, const Cube&)>> calls{
        [&](const Cube& a, const Cube& u) { kobalt::svd(space, a, u, s, other, info); },
        [&](const Cube& a, const Cube& vh) { kobalt::svd_graded(space, a, other, s, vh, info); },
        [&](const Cube& a, const Cube& v) { kobalt::eigh(space, a, s, v, info); },
        [&](const Cube& a, const Cube& r) { kobalt::polar(space, a, r, other, info); },
        [&](const Cube& a, const Cube& x) { kobalt::pinv(space, a, x, info, {-1, true}); },
        [&](const Cube& a, const Cube& q) {
          kobalt::form_q(space, a, subview(tau, ALL, ALL, 0), q);
        },
        [&](const Cube& a, const Cube& x) {
          kobalt::solve(space, a, tau, subview(x, ALL, ALL, pair(1, 2)), info);
        }};
    for (const auto& call : calls) expect_same_in_place(count, n, call);
  }
}

TEST(Overlap, AProductMayReplaceAFactor) {
  const auto on_left = [](const auto& a, const auto& c) {
    kobalt::gemm(Space{}, 2, a, kobalt::transposed(a), 1, c);
  };
  for (const int n : {2, 9, 31, 32, 64}) expect_same_in_place<Cube>(300, n, on_left);
  expect_same_in_place<Cube>(3, 200, on_left);
  expect_same_in_place<Kokkos::View<double***, Kokkos::LayoutLeft>>(5, 40, on_left);
}

TEST(Overlap, WhatCouldNotBeRightIsRefusedAndNothingIsWritten) {
  const Space space;
  const Cube all = random_cube(9, 32, 32);
  const Dense before = entries_of(all);
  const auto some = [&](int first, int count = 4) {
    return subview(all, pair(first, first + count), ALL, ALL);
  };
  const Cube other("other", 4, 32, 32);
  const Vectors s("s", 4, 32);
  const Infos info("info", 4);
  const Kokkos::View<int**, Kokkos::LayoutStride> pivots(
      reinterpret_cast<int*>(all.data()), Kokkos::LayoutStride(4, 2 * 32 * 32, 32, 1));
  const std::string another = " of another matrix of the batch";
  const std::vector<std::pair<std::function<void()>, std::string>> cases{
      {[&] { kobalt::gemm(space, 1, other, some(3), 0, some(0)); }, "gemm: C overlaps B" + another},
      {[&] { kobalt::inverse(space, some(0), some(1), info); }, "inverse: X overlaps A" + another},
      {[&] { kobalt::solve(space, some(2, 1), other, some(0), info); },
       "solve: X overlaps A" + another},
      {[&] { kobalt::eigh_values(space, some(0), subview(all, 1, pair(0, 4), ALL), info); },
       "eigh_values: w overlaps A" + another},
      {[&] { kobalt::svd(space, other, some(0), s, some(0), info); },
       "svd: U overlaps Vh, but both are written"},
      {[&] { kobalt::qr(space, some(0), subview(some(0), ALL, 5, ALL)); },
       "qr: A overlaps tau, but both are written"},
      {[&] { kobalt::lu_solve(space, other, pivots, some(0)); },
       "lu_solve: B overlaps pivots, which is of another type"}};
  for (const auto& [call, words] : cases) EXPECT_EQ(refusal(call), "kobalt::" + words);
  EXPECT_TRUE(same_bits(entries_of(all), before));
  // With alpha = 0, A is not read.
  kobalt::gemm(space, 0, some(0), other, 1, some(1));
}

// Two random blocks of one allocation, in any order of its indices, against their list of entries.
TEST(Overlap, IsFoundExactlyAmongSlices) {
  using Slice = Kokkos::View<double***, Kokkos::LayoutStride>;
  const Cube all = random_cube(6, 6, 6);
  support::Sampler sampler(ScalarKind::float64, 1);
  const Infos info("info", 2);
  int refused = 0;
  for (int turn = 0; turn < 3000; ++turn) {
    std::array<Slice, 2> slices;
    std::array<std::vector<int>, 2> places;
    for (int t = 0; t < 2; ++t) {
      std::array strides{36, 6, 1};
      std::ranges::rotate(strides, strides.begin() + sampler.below(3));
      int start = 0;
      for (int& stride : strides) {
        start += stride * sampler.below(4);
        stride *= 1 + sampler.below(2);
      }
      slices.at(t) = Slice(all.data() + start,
                           Kokkos::LayoutStride(2, strides[0], 2, strides[1], 2, strides[2]));
      for (int e = 0; e < 8; ++e)
        places.at(t).push_back(start + e / 4 * strides[0] + e / 2 % 2 * strides[1] +
                               e % 2 * strides[2]);
    }
    const bool meet = std::ranges::find_first_of(places[0], places[1]) != places[0].end();
    const std::string words =
        refusal([&] { kobalt::polar(Space{}, Cube("A", 2, 2, 2), slices[0], slices[1], info); });
    ASSERT_EQ(words, meet ? "kobalt::polar: R overlaps P, but both are written" : "(not refused)")
        << turn;
    refused += static_cast<int>(meet);
  }
  EXPECT_GT(refused, 100);
}

TEST(Overlap, IsFoundAmongSeveralLeadingIndices) {
  using Grid = Kokkos::View<double****, Kokkos::LayoutRight>;
  const Grid all("all", 5, 5, 2, 2);
  const Kokkos::View<kobalt::Info**> info("info", 2, 2);
  for (int t = 0; t < 49; ++t) {
    const int down = t / 7 - 3;
    const int across = t % 7 - 3;
    const auto at = [&](int i, int j) {
      return subview(all, pair(std::max(i, 0), std::max(i, 0) + 2),
                     pair(std::max(j, 0), std::max(j, 0) + 2), ALL, ALL);
    };
    const bool shifted = std::max(std::abs(down), std::abs(across)) == 1;
    EXPECT_EQ(
        refusal([&] { kobalt::inverse(Space{}, at(-down, -across), at(down, across), info); }),
        shifted ? "kobalt::inverse: X overlaps A of another matrix of the batch" : "(not refused)")
        << down << ", " << across;
  }
}

TEST(Overlap, OfAnOutputWithItselfIsFoundExactly) {
  const Cube all = random_cube(4, 4, 4);
  const Infos info("info", 3);
  for (int t = 0; t < 9 * 9 * 9; ++t) {
    const std::array strides{1 + t / 81, 1 + t / 9 % 9, 1 + t % 9};
    std::set<int> places;
    for (int e = 0; e < 12; ++e)
      places.insert(e / 4 * strides[0] + e / 2 % 2 * strides[1] + e % 2 * strides[2]);
    const Kokkos::View<double***, Kokkos::LayoutStride> x(
        all.data(), Kokkos::LayoutStride(3, strides[0], 2, strides[1], 2, strides[2]));
    ASSERT_EQ(
        refusal([&] { kobalt::inverse(Space{}, Cube("A", 3, 2, 2), x, info); }),
        places.size() == 12
            ? "(not refused)"
            : "kobalt::inverse: X is written, so its strides must not put two entries in one place")
        << t;
  }
}

TEST(Overlap, IsFoundAnywhereInALongBatch) {
  constexpr int count = 40;
  const kobalt::RaggedBatch<double> all =
      ragged_of<double>(random_matrices(ScalarKind::float64, 2, 2, 2 * count, 1));
  const auto shapes = subview(all.shapes(), pair(0, count));
  const auto from = [&](int first) {
    return kobalt::RaggedBatch<double>(all.values(), shapes,
                                       subview(all.offsets(), pair(first, first + count)));
  };
  const Infos info("info", count);
  for (const int shift : {0, 1, 16, count - 1, count}) {
    const std::string words = shift % count == 0
                                  ? "(not refused)"
                                  : "kobalt::inverse: X overlaps A of another matrix of the batch";
    const Cube plain(all.values().data() + 4 * shift, count, 2, 2);
    EXPECT_EQ(refusal([&] { kobalt::inverse(Space{}, from(0), from(shift), info); }), words);
    EXPECT_EQ(refusal([&] { kobalt::inverse(Space{}, from(0), plain, info); }), words);
    EXPECT_EQ(refusal([&] { kobalt::inverse(Space{}, plain, from(0), info); }), words);
  }
}

TEST(Overlap, RaggedBatchesFollowTheSameRule) {
  Matrices all;
  for (const int n : {3, 9, 3, 35})
    all.push_back(support::hermitian(random_matrices(ScalarKind::float64, n, n, 1, n)[0]));
  const kobalt::RaggedBatch<double> a = ragged_of<double>(all);
  const kobalt::RaggedBatch<double> w("w", a.shapes(), kobalt::diagonal_shape);
  const kobalt::RaggedBatch<double> shifted(a.values(), w.shapes(), w.offsets());
  const Infos info("info", 4);
  EXPECT_EQ(refusal([&] { kobalt::eigh_values(Space{}, a, shifted, info); }),
            "kobalt::eigh_values: w overlaps A of another matrix of the batch");
  kobalt::eigh(Space{}, a, w, a, info);
  const Matrices v = read(a);
  const Matrices values = read(w);
  for (int b = 0; b < 4; ++b) {
    const Wide d = support::bounds_for(all[b], ScalarKind::float64).d;
    EXPECT_TRUE(Verdict().factors("V w V^H", all[b], v[b], values[b], adjoint(v[b]), d).result());
  }
}

}  // namespace
}  // namespace test
