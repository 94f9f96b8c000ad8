// The batch routines on mixed sizes.
#include <sys/resource.h>

#include <kobalt/kobalt.hpp>

#include "harness/ragged.hpp"
#include "harness/replay.hpp"
#include "harness/verdict.hpp"
#include "support/lapack.hpp"
#include "support/samples.hpp"

namespace test {
namespace {

using kobalt::RaggedBatch;
using kobalt::Shape;
using Space = Kokkos::DefaultExecutionSpace;

/// Every kernel's sizes, tall, wide and empty ones among them, each many times and in no order.
Matrices mixed(ScalarKind kind, std::uint64_t seed) {
  constexpr std::array sides{0, 1, 2, 3, 4, 7, 8, 13, 17, 32, 37};
  support::Sampler sampler(kind, seed);
  Matrices all;
  for (int b = 0; b < 500; ++b) {
    const int m = sides.at(sampler.below(b % 2 == 0 ? sides.size() : 5));
    all.push_back(sampler.random(m, b % 4 < 2 ? m : sides.at(sampler.below(sides.size()))));
  }
  return all;
}

template <class T>
struct Ragged : testing::Test {
  static constexpr ScalarKind kind = support::kind_of<T>;

  /// check(the matrices, the same as a batch) for our own allocation, and over the user's.
  template <class Check>
  static void each_way(const char* routine, const Check& check) {
    for (const bool scattered : {false, true}) {
      const Case one;
      if (!one.wanted()) continue;
      const Matrices a = mixed(kind, scattered ? 2 : 1);
      announce(routine, name_of(kind) + std::string("_batch, ragged"), a);
      show("A", a, kind);
      check(a, ragged_of<T>(a, scattered));
    }
  }
};
using Types = std::conditional_t<
    KOBALT_SCALAR_MASK == 15,
    testing::Types<float, double, Kokkos::complex<float>, Kokkos::complex<double>>,
    testing::Types<double>>;
TYPED_TEST_SUITE(Ragged, Types);

TYPED_TEST(Ragged, Svd) {
  using T = TypeParam;
  this->each_way("svd", [](const Matrices& a, const RaggedBatch<const T>& batch) {
    const RaggedBatch<T> u("U", batch.shapes(), kobalt::left_factor_shape);
    const RaggedBatch<T> vh("Vh", batch.shapes(), [](Shape x) { return Shape{x.cols, x.cols}; });
    const RaggedBatch<support::RealOf<T>> s("S", batch.shapes(), kobalt::diagonal_shape);
    const RaggedBatch<support::RealOf<T>> alone("S", s.shapes());
    const Kokkos::View<kobalt::Info*> info("info", a.size());
    kobalt::svd_values(Space{}, batch, alone, info);
    for (const bool graded : {false, true}) {
      Kokkos::deep_copy(info, kobalt::Info{kobalt::Status::singular, 0, 0});
      Kokkos::deep_copy(s.values(), 0);
      graded ? kobalt::svd_graded(Space{}, batch, u, s, vh, info)
             : kobalt::svd(Space{}, batch, u, s, vh, info);
      EXPECT_EQ(kobalt::summarize(Space{}, info).success, std::ssize(a));
      const std::array<Matrices, 4> out{read(u), read(s), read(vh), read(alone)};
      for (std::size_t b = 0; b < a.size(); ++b) {
        const auto [e, d] = support::bounds_for(a[b], support::kind_of<T>);
        ASSERT_TRUE(Verdict()
                        .factors("U S Vh", a[b], out[0][b], out[1][b], out[2][b], d)
                        .orthonormal("U", out[0][b], e)
                        .orthonormal("V", adjoint(out[2][b]), e)
                        .near("S alone", out[3][b], support::lapack_singular_values(a[b]), d)
                        .result())
            << "matrix " << b << (graded ? ", graded" : "");
      }
    }
  });
}

// Every third matrix has a tiny column, and every third two equal rows: both need a second try.
TYPED_TEST(Ragged, SystemsAndTheirMeasures) {
  using T = TypeParam;
  support::Sampler sampler(this->kind, 6);
  Matrices a;
  Matrices sums;
  for (int b = 0; b < 120; ++b) {
    const int n = std::array{2, 3, 5, 9, 20}.at(sampler.below(5));
    Dense& x = a.emplace_back(sampler.random(n, n));
    for (int i = 0; i < n; ++i) x(i, i) = n + 1;
    for (int i = 0; i < n && b % 3 == 1; ++i) x(i, 1) *= 0x1p-40;
    for (int j = 0; j < n && b % 3 == 2; ++j) x(1, j) = x(0, j);
    sums.push_back(sampler.random(n, 1));
  }
  const RaggedBatch<T> batch = ragged_of<T>(a, true);
  const RaggedBatch<T> x = ragged_of<T>(sums);
  const Kokkos::View<T*> sign("sign", a.size());
  const Kokkos::View<support::RealOf<T>*> log_abs("log_abs", a.size()), r("r", a.size());
  const Kokkos::View<kobalt::Info*> info("info", a.size());
  kobalt::slogdet(Space{}, batch, sign, log_abs, info);
  kobalt::rcond(Space{}, batch, r, info);
  kobalt::solve(Space{}, batch, x, x, info);
  const Matrices solutions = read(x);
  const auto outcomes = list_of(info);
  const auto logarithms = list_of(log_abs);
  const auto reciprocals = list_of(r);
  for (std::size_t b = 0; b < a.size(); ++b) {
    const Wide e = support::bounds_for(a[b], this->kind).e;
    ASSERT_EQ(outcomes[b].status, b % 3 == 2 ? kobalt::Status::singular : kobalt::Status::success);
    ASSERT_NEAR(reciprocals[b], b % 3 == 2 ? 0 : support::lapack_rcond(a[b]), e) << b;
    if (b % 3 == 2) continue;
    const Wide logarithm = std::log(std::abs(support::lapack_determinant(a[b])));
    ASSERT_TRUE(Verdict()
                    .product("A x", sums[b], a[b], solutions[b], e * frobenius_norm(sums[b]))
                    .at_most("log_abs", std::abs(logarithms[b] - logarithm), e * a[b].rows)
                    .result())
        << "matrix " << b;
  }
}

TYPED_TEST(Ragged, QrAndItsQ) {
  using T = TypeParam;
  this->each_way("qr", [](const Matrices& a, const RaggedBatch<T>& batch) {
    const RaggedBatch<T> tau("tau", batch.shapes(), kobalt::diagonal_shape);
    const RaggedBatch<T> q("Q", batch.shapes(), kobalt::left_factor_shape);
    const RaggedBatch<T> c = ragged_of<T>(a);
    kobalt::qr(Space{}, batch, tau);
    kobalt::form_q(Space{}, batch, tau, q);
    kobalt::apply_q(Space{}, kobalt::Side::left, kobalt::Op::adjoint, batch, tau, c);
    const std::array<Matrices, 3> out{read(batch), read(q), read(c)};
    for (std::size_t b = 0; b < a.size(); ++b) {
      const auto [e, d] = support::bounds_for(a[b], support::kind_of<T>);
      const Dense r = upper_triangle(out[0][b]);
      ASSERT_TRUE(Verdict()
                      .product("Q R", a[b], out[1][b], r, d)
                      .orthonormal("Q", out[1][b], e)
                      .near("Q^H A", out[2][b], r, d)
                      .result())
          << "matrix " << b;
    }
  });
}

TYPED_TEST(Ragged, PivotedQr) {
  using T = TypeParam;
  this->each_way("qr_pivoted", [](const Matrices& a, const RaggedBatch<T>& batch) {
    const RaggedBatch<T> tau("tau", batch.shapes(), kobalt::diagonal_shape);
    const RaggedBatch<int> columns("columns", batch.shapes(),
                                   [](Shape x) { return Shape{x.cols, 1}; });
    const Kokkos::View<kobalt::Info*> info("info", a.size());
    kobalt::qr_pivoted(Space{}, batch, tau, columns, info, {0});
    const std::array<Matrices, 3> out{read(batch), read(tau), read(columns)};
    const std::vector<kobalt::Info> outcomes = list_of(info);
    for (std::size_t b = 0; b < a.size(); ++b) {
      const Dense q = support::lapack_q(out[0][b], out[1][b], out[1][b].rows);
      ASSERT_TRUE(Verdict()
                      .holds(outcomes[b].rank == q.cols, "the rank is not full")
                      .product("Q R", with_columns(a[b], out[2][b]), q, upper_triangle(out[0][b]),
                               support::bounds_for(a[b], support::kind_of<T>).d)
                      .result())
          << "matrix " << b;
    }
  });
}

// B's widths follow no other operand's shapes, so no batch's own groups serve.
TYPED_TEST(Ragged, Gemm) {
  using T = TypeParam;
  this->each_way("gemm", [](const Matrices& a, const RaggedBatch<T>& batch) {
    support::Sampler sampler(support::kind_of<T>, 3);
    Matrices b;
    Matrices c;
    for (const Dense& x : a) {
      b.push_back(sampler.random(x.rows, b.size() % 3 == 0 ? x.cols : 11 * sampler.below(3)));
      c.emplace_back(x.cols, b.back().cols, NAN);
    }
    const RaggedBatch<T> right = ragged_of<T>(b, true);
    const RaggedBatch<T> target = ragged_of<T>(c);
    kobalt::gemm(Space{}, 2, kobalt::adjoint(batch), right, 0, target);
    kobalt::gemm(Space{}, -1, kobalt::adjoint(batch), right, 1, target);
    c = read(target);
    for (std::size_t i = 0; i < a.size(); ++i) {
      const Wide bound = support::bounds_for(a[i], support::kind_of<T>).d * frobenius_norm(b[i]);
      ASSERT_TRUE(Verdict().product("C", c[i], adjoint(a[i]), b[i], bound).result())
          << "matrix " << i;
    }
  });
}

TYPED_TEST(Ragged, GemmOnSquaresAndWithAPlainView) {
  using T = TypeParam;
  support::Sampler sampler(this->kind, 4);
  Matrices squares;
  Matrices tall;
  for (int b = 0; b < 300; ++b) {
    squares.push_back(sampler.random(b % 10, b % 10));
    tall.push_back(sampler.random(b % 23, 3));
  }
  const RaggedBatch<T> a = ragged_of<T>(squares, true);
  const RaggedBatch<T> squared("squared", a.shapes());
  kobalt::gemm(Space{}, 1, a, a, 0, squared);
  const RaggedBatch<T> points = ragged_of<T>(tall);
  const RaggedBatch<T> sums("sums", points.shapes(), [](Shape x) { return Shape{x.rows, 1}; });
  const Kokkos::View<T**> ones("ones", 1, 3);
  Kokkos::deep_copy(ones, T(1));
  kobalt::gemm(Space{}, 1, points, ones, 0, sums);
  const std::array<Matrices, 2> out{read(squared), read(sums)};
  const Wide bound = 100 * limits_of(this->kind).epsilon;
  for (int b = 0; b < 300; ++b) {
    ASSERT_TRUE(Verdict()
                    .product("A A", out[0][b], squares[b], squares[b], bound)
                    .product("A 1", out[1][b], tall[b], Dense(3, 1, 1), bound)
                    .result())
        << "matrix " << b;
  }
}

// A CPU has other kernels for a batch of one small shape.
TYPED_TEST(Ragged, AProductHasTheBitsThatItHasAlone) {
  support::Sampler sampler(this->kind, 6);
  Matrices all;
  for (int n = 1; n <= 17; ++n) all.push_back(sampler.random(n, n));
  const auto squares = [](const Matrices& some) {
    const RaggedBatch<TypeParam> a = ragged_of<TypeParam>(some);
    const RaggedBatch<TypeParam> c("C", a.shapes());
    kobalt::gemm(Space{}, 1, a, a, 0, c);
    return read(c);
  };
  const Matrices together = squares(all);
  for (std::size_t b = 0; b < all.size(); ++b)
    EXPECT_TRUE(same_bits(squares({all[b]})[0], together[b])) << b + 1;
}

TEST(RaggedBits, AreThoseOfAMatrixAlone) {
  const Matrices a = mixed(ScalarKind::float64, 5);
  const auto values = [](const Matrices& some) {
    const RaggedBatch<double> batch = ragged_of<double>(some);
    const RaggedBatch<double> s("S", batch.shapes(), kobalt::diagonal_shape);
    kobalt::svd_values(Space{}, batch, s, Kokkos::View<kobalt::Info*>("info", some.size()));
    return read(s);
  };
  const Matrices together = values(a);
  for (std::size_t b = 0; b < 60; ++b) EXPECT_TRUE(same_bits(values({a[b]})[0], together[b])) << b;
}

// Room for the large one in every place would be 700 GB.
TEST(RaggedMemory, OneLargeMatrixAmongAMillionSmallOnes) {
  std::vector<Shape> shapes(1000000, {2, 2});
  shapes[777] = {300, 300};
  const RaggedBatch<double> a("A", view_of(shapes));
  EXPECT_EQ(a.values().size(), 999999 * 4 + 90000);
  Kokkos::deep_copy(a.values(), 1);
  const RaggedBatch<double> s("S", a.shapes(), kobalt::diagonal_shape);
  const Kokkos::View<kobalt::Info*> info("info", shapes.size());
  const auto peak_kilobytes = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };
  const auto before = peak_kilobytes();
  kobalt::svd_values(Space{}, a, s, info);
  EXPECT_EQ(kobalt::summarize(Space{}, info).failed, 0);
  EXPECT_LT(peak_kilobytes() - before, 200000);
  const auto host = kobalt::copy_to_host(s);
  EXPECT_NEAR(host.vector(777)(0), 300, 1e-10);
  EXPECT_NEAR(host.vector(999999)(0), 2, 1e-14);
}

}  // namespace
}  // namespace test
