// `svd_proper`, `eigh_proper` and the left polar decomposition, at every level.
#include <gtest/gtest.h>

#include <kobalt/kobalt.hpp>

#include "harness/launch.hpp"
#include "harness/verdict.hpp"
#include "support/lapack.hpp"
#include "support/samples.hpp"
#include "support/views.hpp"

namespace test {

using kobalt::Status;
using Kokkos::ALL;
using Kokkos::subview;
using support::dense_at;
using support::on_host;

enum class Job : std::uint8_t { svd, values, eigh, polar };

/// Random matrices, and those of lower rank or with repeated values, of both orientations.
template <class T>
struct Rotations {
  static constexpr int count = 12;
  Job job;
  int m;
  int n;
  Kokkos::View<T***> a = decltype(a)("a", count, m, n);
  Kokkos::View<T***> x = decltype(x)("x", count, m, n);
  Kokkos::View<T***> y = decltype(y)("y", count, m, m);
  Kokkos::View<double**> s = decltype(s)("s", count, n);
  Kokkos::View<T**> work = decltype(work)("work", count, kobalt::svd_proper_workspace<T>(m, n));
  Kokkos::View<kobalt::Info*> info{"info", count};

  void fill() const {
    support::Sampler sampler(support::kind_of<T>, m);
    const auto host = Kokkos::create_mirror_view(a);
    for (int b = 0; b < count; ++b) {
      std::vector<double> values(std::min(m, n), 1);
      for (int k = 1; k <= b % 3 && k < std::min(m, n); ++k) values[k] = 0;
      Dense one = b < 6 ? sampler.random(m, n) : sampler.with_spectrum(m, n, values);
      for (int j = 0; b % 2 == 1 && j < n; ++j) one(0, j) *= -1;
      support::store_at(host, b, job == Job::eigh ? hermitian(one) : one);
    }
    Kokkos::deep_copy(a, host);
  }

  void run_batch() const {
    const Kokkos::DefaultExecutionSpace space;
    if constexpr (std::floating_point<T>) {
      if (job == Job::svd) kobalt::svd_proper(space, a, x, s, y, info);
      if (job == Job::values) kobalt::svd_proper(space, a, kobalt::none, s, kobalt::none, info);
      if (job == Job::eigh) kobalt::eigh_proper(space, a, s, x, info);
    }
    if (job == Job::polar) kobalt::polar(space, a, x, y, info, {.side = kobalt::Side::left});
  }

  template <class Caller>
  KOKKOS_FUNCTION void operator()(const Caller& caller, int b) const {
    const auto at = [&](const auto& all) { return subview(all, b, ALL, ALL); };
    const auto values = subview(s, b, ALL);
    const auto own = subview(work, b, ALL);
    kobalt::Info outcome{};
    if (job == Job::svd) outcome = kobalt::svd_proper(caller, at(a), at(x), values, at(y), own);
    if (job == Job::eigh) outcome = kobalt::eigh_proper(caller, at(a), values, at(x), own);
    if (job == Job::polar)
      outcome = kobalt::polar(caller, at(a), at(x), at(y), own, {.side = kobalt::Side::left});
    record(caller, info(b), outcome);
  }

  [[nodiscard]] testing::AssertionResult is_right(int b) const {
    const Dense given = dense_at(on_host(a), b);
    const Dense first = dense_at(on_host(x), b);
    const Dense second = dense_at(on_host(y), b);
    const Dense values = dense_at(on_host(s), b);
    const auto [e, d] = support::bounds_for(given, support::kind_of<T>);
    const auto is_rotation = [](const Dense& q) {
      return support::lapack_determinant(q).real() > 0.5;
    };
    Verdict verdict;
    verdict.holds(on_host(info)(b).status == Status::success, "it failed");
    if (job == Job::polar) {
      return verdict.product("P R", given, second, first, d)
          .orthonormal("R", m < n ? adjoint(first) : first, e)
          .near("P", second, adjoint(second), 0)
          .at_most("P's least eigenvalue, negated",
                   -support::lapack_eigenvalues(second)(0, 0).real(), d)
          .result();
    }
    if (job == Job::eigh) {
      return verdict.factors("V w V^T", given, first, values, adjoint(first), d)
          .orthonormal("V", first, e)
          .holds(is_rotation(first), "V is a reflection")
          .result();
    }
    Dense expected = support::lapack_singular_values(given);
    if (support::lapack_determinant(given).real() < 0) expected(n - 1, 0) *= -1;
    verdict.near("S", values, expected, d);
    if (job == Job::values) return verdict.result();
    return verdict.factors("U S Vh", given, first, values, second, d)
        .orthonormal("U", first, e)
        .orthonormal("Vh", second, e)
        .holds(is_rotation(first) && is_rotation(second), "U or Vh is a reflection")
        .result();
  }
};

template <class T>
void expect_rotations(Job job, int m, int n) {
  constexpr bool in_kernel = std::floating_point<T>;
  for (int level = 0; level < (in_kernel && job != Job::values ? 3 : 1); ++level) {
    const Rotations<T> call{job, m, n};
    call.fill();
    if (level == 0) call.run_batch();
    if constexpr (in_kernel) {
      if (level == 1) each_by_thread(call.count, call);
      if (level == 2) each_by_team(call.count, m, call);
    }
    for (int b = 0; b < call.count; ++b)
      ASSERT_TRUE(call.is_right(b)) << m << " x " << n << ", level " << level << ", matrix " << b;
  }
}

TEST(Rotations, ProperFactorsHaveDeterminantOne) {
  for (const Job job : {Job::svd, Job::values, Job::eigh}) {
    for (const int n : {1, 2, 3, 4, 7, 35}) expect_rotations<double>(job, n, n);
  }
}

TEST(Rotations, TheStretchMayStandOnTheLeft) {
  for (const auto& [m, n] : {std::pair{1, 1}, {2, 2}, {3, 3}, {4, 4}, {7, 3}, {3, 7}, {20, 20}}) {
    expect_rotations<double>(Job::polar, m, n);
    if constexpr (support::is_built(support::ScalarKind::complex128))
      expect_rotations<Kokkos::complex<double>>(Job::polar, m, n);
  }
}

}  // namespace test
