// `hermitian_function` and `eigh_generalized`.
#include <algorithm>

#include "functions/reported.hpp"
#include "functions/run.hpp"
#include "harness/cases.hpp"
#include "harness/each_kernel.hpp"
#include "harness/verdict.hpp"
#include "support/samples.hpp"
#include "support/spectral.hpp"

namespace test::functions {
namespace {

using kobalt::Function;
using kobalt::Status;
constexpr std::array all_functions{Function::sqrt, Function::inverse_sqrt, Function::log,
                                   Function::exp};

/// With NaN above the diagonal, which must not be read.
Matrices lower_only(Matrices all) {
  for (Dense& a : all) {
    for (int i = 0; i < a.rows; ++i) {
      for (int j = i + 1; j < a.cols; ++j) a(i, j) = NAN;
    }
  }
  return all;
}

Results function_of(const Config& config, Function f, const Matrices& a) {
  return run(config, {Method::function, true, f}, lower_only(a));
}

/// Their eigenvalues are from 1 to about n^2, and many are repeated.
Matrices definite_matrices(ScalarKind kind, int n) {
  Matrices all = n < 10 ? hard_matrices(kind, n, n, n) : random_matrices(kind, n, n, 3, n);
  for (Dense& a : all) a = definite_from(scaled(a, -std::ilogb(largest_part(a) + 1)), kind);
  return all;
}

/// Each function is undone by another, in extended precision.
testing::AssertionResult is_function(const Result& found, Function f, const Dense& a,
                                     ScalarKind kind) {
  const auto [e, d] = bounds_for(a, kind);
  const Dense& x = found.x;
  Verdict verdict;
  verdict.holds(found.info.status == Status::success, "it did not succeed")
      .holds(x.entries == adjoint(x).entries, "X is not Hermitian");
  if (f == Function::sqrt) verdict.product("X X", a, x, x, 2 * d);
  if (f == Function::inverse_sqrt) {
    verdict.near("X A X", product(x, product(a, x)), support::identity(a.rows),
                 d * std::pow(frobenius_norm(x), 2));
  }
  if (f == Function::log)
    verdict.near("exp X", exponential(x), a, d * (1 + frobenius_norm(x) / a.rows));
  if (f == Function::exp) verdict.at_most("X", relative_error(x, exponential(a)), e + d);
  return verdict.result();
}

using Hermitian = WithConfig;
KOBALT_TEST_FUNCTIONS(Hermitian);

TEST_P(Hermitian, EachFunction) {
  const ScalarKind kind = GetParam().kind;
  for (const int n : sizes_for(GetParam())) {
    for (const Function f : all_functions) {
      Matrices a = definite_matrices(kind, n);
      for (Dense& one : a) one = f == Function::exp ? scaled(one, -std::ilogb(n * n)) : one;
      const Results found = function_of(GetParam().varied(n), f, a);
      for (std::size_t i = 0; i < a.size(); ++i)
        ASSERT_TRUE(is_function(found[i], f, a[i], kind)) << static_cast<int>(f) << " of " << i;
    }
  }
}

TEST_P(Hermitian, FunctionsAtBothEndsOfTheRange) {
  const ScalarKind kind = GetParam().kind;
  const Dense a = dense({{3, 2, 2}, {2, 3, 2}, {2, 2, 3}});  // Its largest value will overflow.
  for (const int exponent :
       {std::ilogb(limits_of(kind).max) - 1, std::ilogb(limits_of(kind).denorm_min)}) {
    for (const Function f : {Function::sqrt, Function::inverse_sqrt, Function::log}) {
      Dense expected = function_of(GetParam(), f, {scaled(a, exponent % 2)})[0].x;
      const int half = exponent / 2;
      if (f != Function::log) expected = scaled(expected, f == Function::sqrt ? half : -half);
      for (int i = 0; i < 3 && f == Function::log; ++i) expected(i, i) += half * std::log(4);
      EXPECT_LE(relative_error(function_of(GetParam(), f, {scaled(a, exponent)})[0].x, expected),
                bounds_for(a, kind).e);
    }
  }
}

TEST_P(Hermitian, TheLogarithmOfASmallStrainIsRightRelativeToItself) {
  const ScalarKind kind = GetParam().kind;
  for (const int n : sizes_for(GetParam())) {
    Dense a = scaled(hermitian(random_matrices(kind, n, n, 1, n)[0]), is_single(kind) ? -16 : -36);
    for (int i = 0; i < n; ++i) a(i, i) += 1;
    a = rounded(a, kind);
    Dense series = a;
    for (int i = 0; i < n; ++i) series(i, i) -= 1;
    const Dense square = product(series, series);
    for (int t = 0; t < n * n; ++t) series.entries[t] -= 0.5 * square.entries[t];
    EXPECT_LE(relative_error(function_of(GetParam(), Function::log, {a})[0].x, series),
              bounds_for(a, kind).e);
  }
}

TEST_P(Hermitian, ValuesOutsideTheDomain) {
  const ScalarKind kind = GetParam().kind;
  const double d = bounds_for(support::identity(3), kind).d;
  const auto with = [&](double least) {
    return rounded(dense({{1, 0, 0}, {0, least, 0}, {0, 0, 1}}), kind);
  };
  const Matrices a{with(-2 * d), with(-d / 2), with(0), with(1)};
  for (const Function f : all_functions) {
    const Results found = function_of(GetParam(), f, a);
    const std::size_t outside = f == Function::exp ? 0 : (f == Function::sqrt ? 1 : 3);
    for (std::size_t i = 0; i < a.size(); ++i) {
      if (i < outside) {
        expect_all_nan(found[i], Status::not_positive_definite);
      } else {
        EXPECT_TRUE(is_function(found[i], f, a[i], kind));
      }
    }
    Matrices bad{with(NAN), with(-INFINITY), with(1)};
    bad[2](2, 0) = INFINITY;
    if (f == Function::exp) bad.push_back(with(710));
    for (const Result& one : function_of(GetParam(), f, bad))
      expect_all_nan(one, Status::non_finite);
  }
}

TEST_P(Hermitian, ReportedFunctions) {
  for (const Reported& one : reported(GetParam(), "sqrt")) {
    const Result found = function_of(GetParam(), Function::sqrt, {one.a})[0];
    EXPECT_TRUE(is_function(found, Function::sqrt, one.a, GetParam().kind));
    EXPECT_LE(largest_difference(found.x, one.exact),
              std::sqrt(bounds_for(one.a, GetParam().kind).d));
  }
  for (const Reported& one : reported(GetParam(), "log")) {
    const double condition = largest_part(one.a) > 2 ? 1e12 : 1;
    EXPECT_LE(relative_error(function_of(GetParam(), Function::log, {one.a})[0].x, one.exact),
              condition * bounds_for(one.a, GetParam().kind).e);
  }
}

void expect_pencils(const Config& config, const Matrices& a, const Matrices& b) {
  const Results found = run(config, {Method::generalized}, lower_only(a), lower_only(b));
  const Results values = run(config, {Method::generalized, false}, a, b);
  for (std::size_t i = 0; i < a.size(); ++i) {
    ASSERT_EQ(found[i].info.status, Status::success) << "matrix " << i;
    EXPECT_LE(pencil_error(a[i], b[i], found[i].w, found[i].v, config.kind), 1) << "matrix " << i;
    EXPECT_LE(pencil_error(a[i], b[i], values[i].w, found[i].v, config.kind), 1) << "matrix " << i;
    EXPECT_TRUE(std::ranges::is_sorted(found[i].w.entries, {}, [](Complex z) { return z.real(); }));
  }
}

TEST_P(Hermitian, Pencils) {
  const ScalarKind kind = GetParam().kind;
  for (const int n : sizes_for(GetParam())) {
    const Matrices b = definite_matrices(kind, n);
    Matrices a = hard_matrices(kind, n, n, n + 1);
    a.resize(b.size());
    for (Dense& one : a) one = hermitian(one);
    expect_pencils(GetParam().varied(n), a, b);
  }
  for (const Reported& one : reported(GetParam(), "eigh_generalized")) {
    expect_pencils(GetParam(), {one.a}, {one.b});
    EXPECT_LE(largest_difference(run(GetParam(), {Method::generalized}, {one.a}, {one.b})[0].w,
                                 one.exact),
              bounds_for(one.a, kind).d);
  }
}

TEST_P(Hermitian, PencilsAtBothEndsOfTheRange) {
  const ScalarKind kind = GetParam().kind;
  const Dense a = dense({{1, 2, 0}, {2, -3, 1}, {0, 1, 2}});
  const Dense b = dense({{3, 1, 1}, {1, 3, 1}, {1, 1, 2}});
  const int top = std::ilogb(limits_of(kind).max) - 1;
  const int bottom = std::ilogb(limits_of(kind).denorm_min);
  expect_pencils(GetParam(),
                 {scaled(a, top), scaled(a, bottom), scaled(a, top), scaled(a, -top / 2)},
                 {scaled(b, top), scaled(b, bottom), scaled(b, 4), scaled(b, -top)});
  expect_all_nan(run(GetParam(), {Method::generalized}, {scaled(a, top)}, {scaled(b, -4)})[0],
                 Status::non_finite);
}

TEST_P(Hermitian, EachPencilHasItsOwnStatus) {
  const int n = GetParam().side > 0 ? GetParam().side : 7;
  const Dense a = hermitian(random_matrices(GetParam().kind, n, n, 1, 1)[0]);
  const Dense one = support::identity(n);
  const Dense nan(n, n, NAN);
  const Results found =
      run(GetParam(), {Method::generalized, true, {}, {0, 1}}, {a, a, a, one, nan, a},
          {one, Dense(n, n, 1), Dense(n, n, -1), one, Dense(n, n), nan});
  EXPECT_EQ(found[0].info.status, Status::not_converged);
  EXPECT_TRUE(all_finite(found[0].w) && all_finite(found[0].v));
  expect_all_nan(found[1], Status::not_positive_definite);
  expect_all_nan(found[2], Status::not_positive_definite);
  EXPECT_EQ(found[3].info.status, Status::success);
  expect_all_nan(found[4], Status::non_finite);
  expect_all_nan(found[5], Status::non_finite);
}

TEST_P(Hermitian, MatricesDoNotAffectEachOther) {
  for (const int n : {3, GetParam().side > 0 ? 3 : 5}) {
    Matrices a = definite_matrices(GetParam().kind, n);
    a.insert(a.begin(), {Dense(n, n, NAN), Dense(n, n, -1), scaled(a[0], 100)});
    expect_independent(GetParam(), {Method::function, true, Function::log}, a);
    expect_independent(GetParam(), {Method::generalized}, {a.rbegin(), a.rend()}, a);
  }
}

TEST(HermitianBatch, EachKernelForced) {
  for (const Config& config : configs(batch_levels)) {
    with_each_kernel([&] {
      for (const int n : {1, 3, 10}) {
        const Dense a = definite_from(random_matrices(config.kind, n, n, 1, 1)[0], config.kind);
        EXPECT_TRUE(is_function(function_of(config, Function::sqrt, {a})[0], Function::sqrt, a,
                                config.kind));
        expect_pencils(config, {hermitian(random_matrices(config.kind, n, n, 1, 2)[0])}, {a});
      }
    });
  }
}

TEST(HermitianBatch, EmptyAndLarge) {
  for (const Config& config : configs(batch_levels)) {
    for (const int n : {0, 130}) {
      const Dense a = definite_from(random_matrices(config.kind, n, n, 1, 1)[0], config.kind);
      EXPECT_TRUE(
          is_function(function_of(config, Function::sqrt, {a})[0], Function::sqrt, a, config.kind));
      if (n > 0)
        expect_pencils(config, {hermitian(random_matrices(config.kind, n, n, 1, 2)[0])}, {a});
    }
    EXPECT_EQ(run(config, {Method::generalized}, {Dense()}, {Dense()})[0].info.status,
              Status::success);
  }
}

}  // namespace
}  // namespace test::functions
