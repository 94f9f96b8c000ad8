// The kinds of operand of an in-kernel call, and calls without `work`.
#include <gtest/gtest.h>

#include <Kokkos_DynRankView.hpp>
#include <kobalt/kobalt.hpp>

#include "harness/launch.hpp"
#include "support/views.hpp"

namespace test {

using kobalt::Status;
using kobalt::ThisThread;
using Kokkos::ALL;

/// Runs `body(out)` in a kernel, and returns the numbers that it left in `out`.
template <class Body>
std::vector<double> in_kernel(int count, const Body& body) {
  const Kokkos::View<double*> out("out", count);
  Kokkos::parallel_for("test", 1, KOKKOS_LAMBDA(int) { body(out.data()); });
  const auto host = support::on_host(out);
  return {host.data(), host.data() + count};
}

void expect_near(const std::vector<double>& found, const std::vector<double>& expected) {
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t i = 0; i < found.size(); ++i)
    EXPECT_NEAR(found[i], expected[i], 1e-13) << "at " << i;
}

KOKKOS_INLINE_FUNCTION double code_of(kobalt::Info info) { return static_cast<int>(info.status); }
constexpr double refused = static_cast<int>(Status::invalid_argument);

/// Each kind holds [[1, 2], [0, 4]], and leaves its product with (1, 10) in `out`.
struct Kinds {
  Kokkos::DynRankView<double> dynamic{"a", 2, 2};
  Kokkos::DynRankView<double> dynamic_x{"x", 2};

  KOKKOS_FUNCTION static void with_parameter(const double a[2][2], const double x[2], double* out) {
    kobalt::gemm(ThisThread{}, 1, a, kobalt::vector(x, 2), 0, kobalt::vector(out, 2));
  }
  KOKKOS_FUNCTION void operator()(double* out) const {
    using Fixed = Kokkos::mdspan<const double, Kokkos::extents<int, 2, 2>>;
    using ByColumns =
        Kokkos::mdspan<const double, Kokkos::dextents<std::size_t, 2>, Kokkos::layout_left>;
    const double plain[2][2] = {{1, 2}, {0, 4}};
    const double by_columns[4] = {1, 0, 2, 4};
    const double backwards[4] = {4, 0, 2, 1};
    const Kokkos::Array<Kokkos::Array<double, 2>, 2> nested{{{{1, 2}}, {{0, 4}}}};
    const Kokkos::Array<double, 2> x{{1, 10}};
    for (int t = 0; t < 4; ++t) dynamic(t / 2, t % 2) = by_columns[t];
    const auto multiply = [&](const auto& a) {
      kobalt::gemm(ThisThread{}, 1, a, x, 0, Kokkos::mdspan<double, Kokkos::extents<int, 2>>(out));
      out += 2;
    };
    multiply(nested);
    multiply(Fixed(&plain[0][0]));
    multiply(ByColumns(&by_columns[0], 2, 2));
    multiply(kobalt::matrix(&backwards[3], 2, 2, -2, -1));
    multiply(kobalt::transposed(dynamic));
    with_parameter(plain, x.data(), out);
  }
};

TEST(Operands, EveryKindIsTheSameMatrix) {
  expect_near(in_kernel(12, Kinds{}), {21, 40, 21, 40, 21, 40, 21, 40, 21, 40, 21, 40});
}

struct RunTimeRanks : Kinds {
  Kokkos::DynRankView<double> cube{"cube", 2, 2, 2};
  Kokkos::DynRankView<double> work{"work", 40};

  KOKKOS_FUNCTION void operator()(double* out) const {
    for (int t = 0; t < 4; ++t) dynamic(t / 2, t % 2) = t == 1 ? 3 : t == 2 ? 0 : 2;
    dynamic_x(0) = dynamic_x(1) = 2;
    kobalt::trsm(ThisThread{}, kobalt::Side::right, kobalt::Triangle::upper,
                 kobalt::Diagonal::non_unit, 1, dynamic, dynamic_x);
    out[0] = dynamic_x(1);
    double room[40];
    double* const pointer = &room[0];
    out[1] = code_of(kobalt::svd_values(ThisThread{}, dynamic, dynamic_x, pointer));
    out[2] = dynamic_x(0);
    dynamic_x(0) = -1;
    out[3] = code_of(kobalt::svd_values(ThisThread{}, cube, dynamic_x, work));
    out[4] = code_of(kobalt::svd_values(ThisThread{}, dynamic, dynamic, work));
    out[5] = code_of(kobalt::svd_values(ThisThread{}, dynamic, dynamic_x, cube));
    out[6] = code_of(kobalt::svd_values(ThisThread{}, kobalt::matrix(pointer, -2, 2, 2, 1),
                                        kobalt::vector(pointer, -2), work));
    out[7] = dynamic_x(0);
  }
};

TEST(Operands, RanksAndExtentsThatOnlyTheRunShowsAreChecked) {
  expect_near(in_kernel(8, RunTimeRanks{}), {-0.5, 0, 4, refused, refused, refused, refused, -1});
}

struct StandardComplex {
  KOKKOS_FUNCTION void operator()(double* out) const {
    using Complex = std::complex<double>;
    struct alignas(16) {
      double before = 0;  // So the array is not aligned as `Kokkos::complex` is.
      Complex a[2][2] = {{{0, 1}, {2, 0}}, {{0, 0}, {0, 4}}};
    } held;
    Kokkos::complex<double> x[2][2];
    Complex d;
    out[0] = code_of(kobalt::inverse(ThisThread{}, held.a, x));
    out[1] = x[0][1].real();
    out[2] = code_of(kobalt::inverse(ThisThread{}, x, held.a)) +
             code_of(kobalt::determinant(ThisThread{}, held.a, d));
    out[3] = d.real();
    alignas(16) Complex y[2] = {{1, 0}, {0, 1}};
    kobalt::gemm(ThisThread{}, 1, x, kobalt::vector(&y[0], 2), 0, held.a[1]);
    out[4] = held.a[1][0].imag();
  }
};

TEST(Operands, StandardComplexNumbersMixWithKokkos) {
  expect_near(in_kernel(5, StandardComplex{}), {0, 0.5, 0, -4, -0.5});
}

struct OtherIntegers {
  KOKKOS_FUNCTION void operator()(double* out) const {
    double a[2][2] = {{1, 2}, {4, 4}};
    double b[2] = {5, 12};
    std::int64_t pivots[2] = {-1, -1};
    out[0] = code_of(kobalt::lu(ThisThread{}, a, pivots));
    out[1] = static_cast<double>(pivots[0]);
    kobalt::lu_solve(ThisThread{}, a, pivots, b);
    out[2] = b[0];
    out[3] = b[1];
    pivots[0] += std::int64_t{1} << 32;
    kobalt::lu_solve(ThisThread{}, a, pivots, b);
    out[4] = static_cast<double>(Kokkos::isnan(b[0]));
    std::int8_t narrow[1] = {};
    out[5] = code_of(kobalt::lu(ThisThread{}, kobalt::matrix(&b[0], 129, 1, 0, 0), narrow));
  }
};

TEST(Operands, PivotsMayBeOfAnyIntegerType) {
  expect_near(in_kernel(6, OtherIntegers{}), {0, 1, 1, 2, 1, refused});
}

/// Each entry of `out` is a number that follows from A = diag(3, -2, 1).
struct WithoutWork {
  KOKKOS_FUNCTION void operator()(double* out) const {
    double a[3][3] = {{3, 0, 0}, {0, -2, 0}, {0, 0, 1}};
    double x[3][3];
    double y[3][3];
    double s[3];
    const double b[3] = {6, 6, 6};
    short columns[3];
    const kobalt::SolveOptions options{.allow_near_singular = true};
    double failures = code_of(kobalt::solve(ThisThread{}, a, b, s, options));
    out[0] = s[1];
    failures += code_of(kobalt::lstsq(ThisThread{}, a, b, s, {.rcond = 0.5}));
    out[1] = s[0] + s[2];
    failures += code_of(kobalt::svd_proper(ThisThread{}, a, x, s, y));
    out[2] = s[2];
    failures += code_of(kobalt::eigh_values(ThisThread{}, a, s));
    out[3] = s[0];
    failures += code_of(kobalt::polar(ThisThread{}, a, x, y, {.proper = true}));
    out[4] = y[2][2];
    failures += code_of(kobalt::rcond(ThisThread{}, a, out[5]));
    failures += code_of(kobalt::qr_pivoted(ThisThread{}, a, s, columns));
    out[6] = columns[2];
    kobalt::form_q(ThisThread{}, a, s, x);
    kobalt::apply_q(ThisThread{}, kobalt::Side::left, kobalt::Op::adjoint, a, s, x);
    out[7] = x[1][1];
    out[8] = failures;
  }
};

TEST(Operands, StaticExtentsNeedNoWork) {
  expect_near(in_kernel(9, WithoutWork{}), {-3, 2, -1, -2, -1, 1.0 / 3, 2, 1, 0});
}

/// A is b times a cyclic shift, so matrix 0 is singular. Its second row is tiny in matrix 2.
struct SharedWithoutWork {
  static constexpr int count = 3;
  static constexpr int n = 5;
  Kokkos::View<double* [n][n], Kokkos::LayoutRight> a { "a", count };
  Kokkos::View<double* [n][n], Kokkos::LayoutRight> x { "x", count };
  Kokkos::View<double*> d{"d", count};
  Kokkos::View<kobalt::Info*> info{"info", count};

  static double entry(int b, int i) { return b == 2 && i == 1 ? 1e-290 : b; }

  template <class Caller>
  KOKKOS_FUNCTION void operator()(const Caller& caller, int b) const {
    const auto own = Kokkos::subview(a, b, ALL, ALL);
    record(caller, info(b), kobalt::inverse(caller, own, Kokkos::subview(x, b, ALL, ALL)));
    double determinant = -1;
    static_cast<void>(kobalt::determinant(caller, own, determinant));
    record(caller, d(b), determinant);
  }
};

TEST(Operands, TeamsAndLanesNeedNoWorkEither) {
  using Call = SharedWithoutWork;
  for (const bool by_team : {true, false}) {
    const Call call;
    const auto a = Kokkos::create_mirror_view(call.a);
    for (int t = 0; t < Call::count * Call::n; ++t)
      a(t / Call::n, t % Call::n, (t + 1) % Call::n) = Call::entry(t / Call::n, t % Call::n);
    Kokkos::deep_copy(call.a, a);
    by_team ? each_by_team(Call::count, 0, call) : each_by_lanes<4>(Call::count, 0, call);
    const auto info = support::on_host(call.info);
    const auto x = support::on_host(call.x);
    const auto d = support::on_host(call.d);
    EXPECT_EQ(info(0).status, Status::singular);
    EXPECT_EQ(d(0), 0);
    for (const int b : {1, 2}) {
      EXPECT_EQ(info(b).status, Status::success);
      EXPECT_DOUBLE_EQ(x(b, 2, 1), 1 / Call::entry(b, 1));
      EXPECT_DOUBLE_EQ(d(b), Call::entry(b, 1) * std::pow(b, 4));
    }
  }
}

}  // namespace test
