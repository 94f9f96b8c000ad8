// Batches with several leading indices, masks, and other types of View and of entry. Each is held
// against the plain call on the same matrices.
#include <gtest/gtest.h>

#include <Kokkos_DynRankView.hpp>
#include <kobalt/kobalt.hpp>

#include "harness/ragged.hpp"
#include "harness/refusal.hpp"
#include "support/accuracy.hpp"
#include "support/samples.hpp"
#include "support/views.hpp"

namespace test {
namespace {

using kobalt::Info;
using kobalt::Status;
using Kokkos::ALL;
using Kokkos::LayoutLeft;
using Kokkos::LayoutRight;
using Kokkos::View;
using support::on_host;
using Space = Kokkos::DefaultExecutionSpace;

constexpr int cells = 37;
constexpr int points = 3;
constexpr double untouched = -7;

/// Every entry of its allocation, whatever the layout.
template <class V>
auto flat(const V& view) {
  return View<typename V::value_type*>(view.data(), view.span());
}

template <class V>
V randomised(const V& view, std::uint64_t seed = 1) {
  support::Sampler sampler(support::ScalarKind::float64, seed);
  const auto host = on_host(flat(view));
  for (std::size_t t = 0; t < host.size(); ++t) host(t) = sampler.uniform();
  Kokkos::deep_copy(flat(view), host);
  return view;
}

/// Solves A(c, p) x(c, p) = b(c), where x leaves out `step` points of each cell.
template <class OfA, class OfX>
void expect_solved_at_points(int n, int step) {
  const auto a = randomised(View<double****, OfA>("a", cells, points, n, n));
  const auto b = randomised(View<double***, OfA>("b", cells, 1, n), 2);
  const View<double***, OfX> all_x("x", cells, points + step, n);
  const View<Info**, OfX> info("info", cells, points);
  Kokkos::deep_copy(all_x, untouched);
  kobalt::solve(Space{}, a, b, Kokkos::subview(all_x, ALL, std::pair(0, points), ALL), info);
  EXPECT_EQ(kobalt::summarize(Space{}, info).success, cells * points);
  const auto host_a = on_host(a);
  const auto host_b = on_host(b);
  const auto host_x = on_host(all_x);
  for (int t = 0; t < cells * points; ++t) {
    const int p = t % points;
    const auto matrix = support::dense_at(Kokkos::subview(host_a, ALL, p, ALL, ALL), t / points);
    const auto x = support::dense_at(Kokkos::subview(host_x, ALL, p, ALL), t / points);
    const auto side = support::dense_at(Kokkos::subview(host_b, ALL, 0, ALL), t / points);
    ASSERT_LE(support::residual(side, matrix, support::Dense(n, 1, 1), x),
              support::bounds_for(matrix, support::ScalarKind::float64).d * frobenius_norm(x))
        << t;
    if (step > 0) {
      ASSERT_EQ(host_x(t / points, points, 0), untouched);
    }
  }
}

TEST(SeveralIndices, AnyLayoutsAndStridesMix) {
  for (const int n : {3, 9, 40}) {
    for (const int step : {0, 2}) {
      expect_solved_at_points<LayoutRight, LayoutRight>(n, step);
      expect_solved_at_points<LayoutLeft, LayoutLeft>(n, step);
      expect_solved_at_points<LayoutLeft, LayoutRight>(n, step);
    }
  }
}

TEST(SeveralIndices, TheyGiveThePlainCallsBits) {
  const auto a = randomised(View<double*****, LayoutRight>("a", 4, 2, 5, 3, 3));
  const Kokkos::DynRankView<double, LayoutRight> c("c", 4, 2, 5, 3, 3);
  const Kokkos::DynRankView<double, LayoutRight> same(a.data(), 4, 2, 5, 3, 3);
  kobalt::gemm(Space{}, 1, kobalt::transposed(same), a, 0, c);
  const View<double***, LayoutRight> plain(a.data(), 40, 3, 3);
  const View<double***, LayoutRight> expected("expected", 40, 3, 3);
  kobalt::gemm(Space{}, 1, kobalt::transposed(plain), plain, 0, expected);
  EXPECT_EQ(list_of<double>(flat(c)), list_of<double>(flat(expected)));
}

TEST(SeveralIndices, AFailureIsCountedByRows) {
  const auto a = randomised(View<double****, LayoutLeft>("a", cells, points, 2, 2));
  Kokkos::deep_copy(Kokkos::subview(a, 5, 2, ALL, ALL), 0);
  const View<Info**, LayoutLeft> info("info", cells, points);
  kobalt::inverse(Space{}, a, a, info);
  EXPECT_EQ(on_host(info)(5, 2).status, Status::singular);
  EXPECT_EQ(kobalt::summarize(Space{}, info).first_failed, 5 * points + 2);
}

TEST(SeveralIndices, WhatDoesNotFitIsRefused) {
  const View<double****, LayoutRight> a("a", cells, points, 2, 2);
  const View<double****> x("x", cells, points, 2, 2);
  const View<Info**, LayoutLeft> info("info", cells, points);
  Kokkos::deep_copy(x, untouched);
  EXPECT_EQ(refusal([&] { kobalt::inverse(Space{}, a, x, View<Info**>("info", points, cells)); }),
            "kobalt::inverse: info has batch extents 3 x 37, but X has 37 x 3");
  EXPECT_EQ(
      refusal([&] { kobalt::inverse(Space{}, a, x, Kokkos::DynRankView<Info>("info", cells)); }),
      "kobalt::inverse: info has 1 indices, but must have 2, of which the batch has 2");
  EXPECT_EQ(
      refusal([&] { kobalt::cholesky(Space{}, Kokkos::DynRankView<double>("a", 2, 2), info); }),
      "kobalt::cholesky: A has 2 indices, which leaves none for the batch");
  const auto some = [&](int first) {
    return Kokkos::subview(a, ALL, std::pair(first, first + 2), ALL, ALL);
  };
  EXPECT_EQ(
      refusal([&] { kobalt::inverse(Space{}, some(0), some(1), View<Info**>("info", cells, 2)); }),
      "kobalt::inverse: X overlaps A of another matrix of the batch");
  EXPECT_EQ(list_of<double>(flat(x)), std::vector(x.size(), untouched));
}

template <class Flag>
View<Flag*> every(int nth, int count, Flag set) {
  const View<Flag*> mask("mask", count);
  const auto host = Kokkos::create_mirror_view(mask);
  for (int b = nth - 1; b < count; b += nth) host(b) = set;
  Kokkos::deep_copy(mask, host);
  return mask;
}

/// `call(who, a, x, info)` with a mask gives the plain call's results there, and touches nothing
/// else.
template <class Call>
void expect_masked(int n, const Call& call) {
  const auto a = randomised(View<double***, LayoutRight>("a", cells, n, n));
  const View<double***, LayoutRight> expected("expected", cells, n, n);
  const View<Info*> info("info", cells);
  call(Space{}, a, expected, info);
  for (const int nth : {1, 3, 100}) {
    const View<double***, LayoutRight> x("x", cells, n, n);
    Kokkos::deep_copy(x, untouched);
    Kokkos::deep_copy(info, Info{Status::singular, 0, 0});
    call(kobalt::where(Space{}, every(nth, cells, true)), a, x, info);
    const auto found = on_host(x);
    const auto all = on_host(expected);
    const auto outcomes = on_host(info);
    for (int b = 0; b < cells; ++b) {
      const bool picked = (b + 1) % nth == 0;
      const support::Dense wanted =
          picked ? support::dense_at(all, b) : support::Dense(n, n, untouched);
      ASSERT_TRUE(same_bits(support::dense_at(found, b), wanted)) << n << ' ' << nth << ' ' << b;
      if (!picked) {
        ASSERT_EQ(outcomes(b).status, Status::singular);
      }
    }
  }
}

TEST(Where, OnlyThePickedMatricesAreTouched) {
  for (const int n : {2, 3, 7, 20, 40}) {
    const View<double**> s("s", cells, n);
    const View<double***> p("p", cells, n, n);
    expect_masked(n, [](const auto& who, const auto& a, const auto& x, const auto& info) {
      kobalt::inverse(who, a, x, info);
    });
    expect_masked(n, [](const auto& who, const auto& a, const auto& x, const auto&) {
      kobalt::gemm(who, 1, a, a, 0, x);
    });
    expect_masked(n, [&](const auto& who, const auto& a, const auto& x, const auto& info) {
      kobalt::svd(who, a, x, s, kobalt::none, info);
    });
    expect_masked(n, [&](const auto& who, const auto& a, const auto& x, const auto& info) {
      kobalt::eigh_proper(who, a, s, x, info);
    });
    expect_masked(n, [&](const auto& who, const auto& a, const auto& x, const auto& info) {
      kobalt::polar(who, a, x, p, info);
    });
  }
}

TEST(Where, TheOthersAreNotEvenInspected) {
  const auto a = randomised(View<double***>("a", 4, 2, 2));
  Kokkos::deep_copy(Kokkos::subview(a, 2, ALL, ALL), std::nan(""));
  const View<Info*> info("info", 4);
  const auto who = kobalt::where(Space{}, every(2, 4, std::int64_t{1} << 40));
  kobalt::set_numerics_check(kobalt::NumericsCheck::fail);
  EXPECT_NO_THROW(kobalt::inverse(who, a, a, info));
  EXPECT_THROW(kobalt::inverse(kobalt::where(Space{}, every(3, 4, 1)), a, a, info),
               kobalt::NumericsError);
  kobalt::set_numerics_check(kobalt::NumericsCheck::off);
  EXPECT_EQ(kobalt::summarize(who, info).total, 2);
  EXPECT_EQ(refusal([&] { kobalt::inverse(kobalt::where(Space{}, every(2, 5, 1)), a, a, info); }),
            "kobalt::inverse: the mask has batch extent 5, but X has 4");
}

TEST(Where, AMaskMayPickCellsOrPoints) {
  const View<double****, LayoutLeft> a("a", cells, points, 1, 1);
  const View<double**, LayoutRight> d("d", cells, points);
  const View<Info**> info("info", cells, points);
  const View<short**> picked("picked", cells, points);
  Kokkos::deep_copy(a, 2);
  Kokkos::deep_copy(Kokkos::subview(picked, 3, 1), -1);
  kobalt::determinant(kobalt::where(Space{}, every(cells, cells, true)), a, d, info);
  kobalt::determinant(kobalt::where(Space{}, picked), a, d, info);
  std::vector<double> expected(d.size());
  expected[3 * points + 1] = 2;
  std::fill_n(expected.rbegin(), points, 2);
  EXPECT_EQ(list_of<double>(flat(d)), expected);
}

TEST(Where, ItPicksFromARaggedBatch) {
  const auto shapes = view_of<kobalt::Shape>({{1, 1}, {2, 2}, {2, 2}, {1, 1}});
  const kobalt::RaggedBatch<double> a("a", shapes);
  const kobalt::RaggedBatch<double> c("c", shapes);
  Kokkos::deep_copy(a.values(), 1);
  kobalt::gemm(kobalt::where(Space{}, every(2, 4, true)), 3, a, a, 0, c);
  EXPECT_EQ(list_of<double>(c.values()), (std::vector<double>{0, 6, 6, 6, 6, 0, 0, 0, 0, 3}));
}

template <class I>
void expect_same_pivots() {
  constexpr int n = 6;
  const auto a = randomised(View<double***>("a", cells, n, n));
  const auto own = randomised(View<double***>("own", cells, n, n));
  const View<int**, LayoutRight> plain("plain", cells, n);
  const View<I**, LayoutRight> pivots("pivots", cells, n);
  const View<Info*> info("info", cells);
  Kokkos::deep_copy(pivots, static_cast<I>(-1));
  kobalt::lu(Space{}, a, plain, info);
  kobalt::lu(Space{}, own, pivots, info);
  const std::vector<int> expected = list_of(flat(plain));
  EXPECT_EQ(list_of(flat(pivots)), std::vector<I>(expected.begin(), expected.end()));
  const auto b = randomised(View<double**, LayoutRight>("b", cells, n), 2);
  const auto x = randomised(View<double**, LayoutRight>("x", cells, n), 2);
  Kokkos::deep_copy(Kokkos::subview(pivots, 0, 0), std::numeric_limits<I>::max() / 2 + 1);
  kobalt::lu_solve(Space{}, a, plain, b);
  kobalt::lu_solve(Space{}, a, pivots, x);
  EXPECT_TRUE(all_nan(support::dense_at(on_host(x), 0)));
  EXPECT_TRUE(same_bits(support::dense_at(on_host(x), cells - 1),
                        support::dense_at(on_host(b), cells - 1)));
}

TEST(Entries, PivotsMayBeOfAnyIntegerType) {
  expect_same_pivots<std::int64_t>();
  expect_same_pivots<std::size_t>();
  expect_same_pivots<unsigned>();
  expect_same_pivots<std::int16_t>();
  expect_same_pivots<std::uint8_t>();
  const View<Info*> info("info", 1);
  EXPECT_EQ(refusal([&] {
              kobalt::lu(Space{}, View<double***>("a", 1, 129, 1), View<std::int8_t**>("p", 1, 1),
                         info);
            }),
            "kobalt::lu: pivots is 1 long, but must be of an integer type that holds every index, "
            "where A is 129 x 1");
}

#if (KOBALT_SCALAR_MASK & 8) != 0
TEST(Entries, StandardComplexNumbersMixWithKokkos) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  const View<std::complex<double>***, Kokkos::HostSpace> a("a", 1, 1, 1);
  const View<Kokkos::complex<double>***, Kokkos::HostSpace> x("x", 1, 1, 1);
  const View<Info*, Kokkos::HostSpace> info("info", 1);
  a(0, 0, 0) = {0, 2};
  kobalt::inverse(Host{}, a, x, info);
  kobalt::gemm(Host{}, std::complex<double>(0, 4), kobalt::adjoint(x), x, 1, a);
  Kokkos::fence();
  EXPECT_EQ(a(0, 0, 0), std::complex<double>(0, 3));
}
#endif

}  // namespace
}  // namespace test
