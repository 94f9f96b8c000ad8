// `schur`, `eig` and `eig_values`.
#include <functional>

#include "functions/reported.hpp"
#include "functions/run.hpp"
#include "harness/cases.hpp"
#include "harness/each_kernel.hpp"
#include "harness/verdict.hpp"
#include "support/lapack.hpp"
#include "support/samples.hpp"
#include "support/spectral.hpp"

namespace test::functions {
namespace {

using kobalt::Status;

testing::AssertionResult is_schur_form(const Result& found, const Dense& a, ScalarKind kind) {
  const auto [e, d] = bounds_for(a, kind);
  const Dense& t = found.x;
  Verdict verdict;
  verdict.holds(found.info.status == Status::success, "it did not succeed")
      .orthonormal("Q", found.v, e)
      .product("Q T Q^H", a, product(found.v, t), adjoint(found.v), d);
  for (int i = 1; i < t.rows; ++i) {
    for (int j = 0; j + 1 < i; ++j) verdict.holds(t(i, j) == 0.0, "T is not Hessenberg");
    if (t(i, i - 1) == 0.0) continue;
    verdict.holds(!is_complex(kind) && (i < 2 || t(i - 1, i - 2) == 0.0), "a block is too large")
        .holds(t(i, i) == t(i - 1, i - 1) && Wide{t(i, i - 1).real()} * t(i - 1, i).real() < 0,
               "a block is not in standard form");
  }
  return verdict.result();
}

testing::AssertionResult are_eigenpairs(const Result& found, const Dense& a, ScalarKind kind) {
  const auto column = [&](int j, double sign) {
    std::vector<Complex> all{found.w(j, 0)};
    for (int i = 0; i < a.rows; ++i) all.push_back(found.v(i, j));
    for (Complex& z : all) z = {z.real(), sign * z.imag()};
    return all;
  };
  Verdict verdict;
  verdict.holds(found.info.status == Status::success, "it did not succeed")
      .at_most("A v - w v", eigenpair_error(a, found.w, found.v, kind), 1)
      .holds(std::ranges::is_sorted(found.w.entries, {},
                                    [](Complex z) { return std::pair(z.real(), z.imag()); }),
             "w does not ascend");
  for (int j = 0; j < a.cols && !is_complex(kind); ++j) {
    bool paired = false;
    for (int k = 0; k < a.cols; ++k) paired = paired || column(k, 1) == column(j, -1);
    verdict.holds(paired, "a value and its vector have no exact conjugate");
  }
  return verdict.result();
}

/// Every form of the call, which must agree on what they share.
void expect_decomposed(const Config& config, const Matrices& a) {
  const Results schur = run(config, {Method::schur}, a);
  const Results triangles = run(config, {Method::schur, false}, a);
  const Results eig = run(config, {Method::eig}, a);
  const Results values = run(config, {Method::eig, false}, a);
  for (std::size_t i = 0; i < a.size(); ++i) {
    ASSERT_TRUE(is_schur_form(schur[i], a[i], config.kind)) << "matrix " << i;
    ASSERT_TRUE(are_eigenpairs(eig[i], a[i], config.kind)) << "matrix " << i;
    if (a[i].rows > 40) continue;  // Those may go to different kernels.
    ASSERT_EQ(triangles[i].x.entries, schur[i].x.entries) << "matrix " << i;
    ASSERT_EQ(values[i].w.entries, eig[i].w.entries) << "matrix " << i;
  }
}

/// Matrices on which shifts stall, or eigenvalues coincide.
Matrices stubborn_matrices(ScalarKind kind, int n) {
  support::Sampler sampler(kind, n);
  const double eps = limits_of(kind).epsilon;
  const Dense turn = sampler.with_spectrum(n, n, std::vector<double>(n, 1));
  Matrices all;
  const auto add = [&](const std::function<Complex(int, int)>& entry) {
    Dense a(n, n);
    for (int t = 0; t < n * n; ++t) a(t / n, t % n) = entry(t / n, t % n);
    for (const Dense& form : {a, transposed(a), product(turn, product(a, adjoint(turn)))})
      all.push_back(rounded(form, kind));
  };
  const auto is = [](bool holds) { return holds ? 1.0 : 0.0; };
  for (const double corner : {1.0, -1.0, std::sqrt(eps), eps * eps, 0.0}) {
    for (const double diagonal : {0.0, 1.0, 1 / std::sqrt(eps)}) {  // cycles, and Jordan blocks
      add([&](int i, int j) {
        return is(i == j + 1) + corner * is(i == 0 && j == n - 1) + diagonal * is(i == j);
      });
    }
  }
  add([&](int i, int j) { return is(i == (j + 2) % n); });
  add([&](int i, int j) { return i == 0 ? -1 : is(i == j + 1); });  // companions
  add([&](int i, int j) { return i == 0 ? std::pow(-2, j) : is(i == j + 1); });
  add([&](int i, int j) { return is(i == j + 1) - is(j == i + 1); });
  add([&](int i, int j) { return is(j == (i ^ 1)) * (i < j ? 1 : -1) + is(j == i + 2); });
  add([&](int i, int j) { return i <= j + 1 ? n - std::max(i, j) : 0; });  // Frank's
  for (int digits = 1; digits < -2 * std::log10(eps); digits += 3) {       // Day's
    const double coupling = std::pow(10, -digits);
    add([&](int i, int j) {
      return is(j == (i ^ 1)) + coupling * is(i % 2 == 0 && i == (j + 1) % n);
    });
    add([&](int i, int j) {
      return std::abs(i - j) != 1 ? 0 : (j == (i ^ 1) ? 1 : coupling * (j - i));
    });
    add([&](int i, int j) {
      return std::abs(i - j) != 1 ? 0 : (j - i) * (j == (i ^ 1) ? 1 : coupling);
    });
  }
  return all;
}

using Eig = WithConfig;
KOBALT_TEST_FUNCTIONS(Eig);

TEST_P(Eig, HardMatricesConverge) {
  for (const int n : sizes_for(GetParam())) {
    expect_decomposed(GetParam().varied(n), hard_matrices(GetParam().kind, n, n, n));
    if (n < 20) expect_decomposed(GetParam().varied(n + 1), stubborn_matrices(GetParam().kind, n));
  }
}

TEST_P(Eig, SmallWholeNumbersConverge) {
  support::Sampler sampler(GetParam().kind, 3);
  for (const int n : sizes_for(GetParam())) {
    if (n > 5) continue;
    Matrices all(GetParam().is_batch() ? 1000 : 30, Dense(n, n));
    for (Dense& a : all) {
      for (Complex& x : a.entries) x = std::round(0.9 * sampler.uniform());
    }
    expect_decomposed(GetParam(), all);
  }
}

TEST_P(Eig, AtBothEndsOfTheRange) {
  const ScalarKind kind = GetParam().kind;
  for (const int n : sizes_for(GetParam())) {
    if (n > 8) continue;
    const Matrices a = across_the_range(random_matrices(kind, n, n, 1, n)[0], kind);
    const Results schur = run(GetParam(), {Method::schur}, a);
    const Results eig = run(GetParam(), {Method::eig}, a);
    for (std::size_t i = 0; i < a.size(); ++i) {
      EXPECT_TRUE(is_schur_form(schur[i], a[i], kind)) << "matrix " << i;
      EXPECT_TRUE(are_eigenpairs(eig[i], a[i], kind)) << "matrix " << i;
    }
  }
}

TEST_P(Eig, NanInfAndOverflowAreReported) {
  const ScalarKind kind = GetParam().kind;
  Matrices a = poisoned(random_matrices(kind, 3, 3, 1, 1)[0], kind);
  a.push_back(rounded(Dense(3, 3, limits_of(kind).max / 2), kind));
  for (const Method method : {Method::schur, Method::eig}) {
    for (const Result& found : run(GetParam(), {method}, a))
      expect_all_nan(found, Status::non_finite);
  }
}

TEST_P(Eig, MatricesDoNotAffectEachOther) {
  const ScalarKind kind = GetParam().kind;
  const int n = GetParam().side > 0 ? GetParam().side : 6;
  Matrices a = hard_matrices(kind, n, n, 2);
  // Zeros of either sign, beside a matrix that starts with a complex pair.
  a.push_back(Dense(a[12]));
  a.push_back(support::identity(n));
  a.back()(0, 1) = 1;
  a.back()(1, 0) = -1;
  a.push_back(stubborn_matrices(kind, n)[0]);
  a.push_back(poisoned(a[0], kind)[0]);
  for (const Call& call : {Call{Method::schur}, Call{Method::eig}, Call{Method::eig, false}})
    expect_independent(GetParam(), call, a);
}

TEST_P(Eig, ALowCapLeavesAFiniteSimilarity) {
  const ScalarKind kind = GetParam().kind;
  const int n = GetParam().side > 0 ? GetParam().side : 5;
  const Dense cycle = stubborn_matrices(kind, n)[0];
  for (const Method method : {Method::schur, Method::eig}) {
    const Results found =
        run(GetParam(), {method, true, {}, {0, 1}}, {cycle, support::identity(n)});
    EXPECT_EQ(found[0].info.status, Status::not_converged);
    EXPECT_EQ(found[0].info.sweeps, 1);
    EXPECT_EQ(found[1].info.status, Status::success);
    EXPECT_TRUE(all_finite(found[0].x) && all_finite(found[0].w) && all_finite(found[0].v));
    if (method == Method::eig) continue;
    EXPECT_TRUE(Verdict()
                    .product("Q T Q^H", cycle, product(found[0].v, found[0].x), adjoint(found[0].v),
                             bounds_for(cycle, kind).d)
                    .result());
  }
}

TEST_P(Eig, AMultipleValueGetsIndependentVectors) {
  const ScalarKind kind = GetParam().kind;
  support::Sampler sampler(kind, 4);
  for (const int n : sizes_for(GetParam())) {
    if (n < 3 || n > 8) continue;
    Matrices a;
    for (int i = 0; i < 40; ++i) {  // A multiple of the identity, and a term of rank 1.
      const Dense x = sampler.random(n, 1);
      Dense y = sampler.random(1, n);
      for (int j = 0; j < n; ++j) y(0, j) = 0.2 * y(0, j) + std::conj(x(j, 0));
      Dense sum = product(x, y);
      for (int j = 0; j < n; ++j) sum(j, j) += i % 3;
      a.push_back(rounded(sum, kind));
    }
    for (const Result& found : run(GetParam(), {Method::eig}, a))
      EXPECT_GT(lapack_singular_values(found.v)(n - 1, 0).real(), 0.02);
  }
}

TEST_P(Eig, ReportedProblems) {
  for (const Reported& one : reported(GetParam(), "eig")) {
    expect_decomposed(GetParam(), {one.a});
    const Dense w = run(GetParam(), {Method::eig, false}, {one.a})[0].w;
    for (const Complex exact : one.exact.entries) {
      EXPECT_TRUE(std::ranges::any_of(w.entries, [&](Complex z) {
        return std::abs(z - exact) < bounds_for(one.a, GetParam().kind).d;
      })) << exact;
    }
  }
}

TEST(EigBatch, BackwardErrorsAreLikeLapacks) {
  constexpr ScalarKind kind = ScalarKind::float64;
  for (const int n : {3, 8, 32, 90}) {
    const Matrices a = random_matrices(kind, n, n, n > 8 ? 2 : 50, n);
    const Results found = run({kind, Level::batch}, {Method::eig}, a);
    Wide ours = 0;
    Wide theirs = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
      Dense copy = with_slack(transposed(a[i]));
      Dense w(n, 1);
      Dense v = with_slack(Dense(n, n));
      ASSERT_EQ(LAPACKE_zgeev(LAPACK_COL_MAJOR, 'N', 'V', n, copy.entries.data(), n,
                              w.entries.data(), nullptr, 1, v.entries.data(), n),
                0);
      ours += eigenpair_error(a[i], found[i].w, found[i].v, kind);
      theirs += eigenpair_error(a[i], w, transposed(v), kind);
    }
    EXPECT_LE(ours, 2 * theirs) << n;
  }
}

TEST(EigBatch, EachKernelForced) {
  for (const Config& config : configs(batch_levels)) {
    with_each_kernel([&] {
      for (const int n : {1, 3, 10, 16, 17, 31})
        expect_decomposed(config.varied(n), random_matrices(config.kind, n, n, 3, n));
    });
  }
}

TEST(EigBatch, EmptyAndLarge) {
  for (const Config& config : configs(batch_levels)) {
    expect_decomposed(config, {Dense(0, 0)});
    expect_decomposed(config, random_matrices(config.kind, 130, 130, 1, 1));
  }
}

}  // namespace
}  // namespace test::functions
