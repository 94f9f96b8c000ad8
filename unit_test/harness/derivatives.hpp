// Every routine that takes derivatives, held against finite differences of its results in double.
#pragma once

#include <gtest/gtest.h>

#include <kobalt/kobalt.hpp>

#include "harness/launch.hpp"
#include "support/samples.hpp"

namespace test {

using support::Dense;

enum class Step : std::uint8_t {
  gemm,
  solve,
  inverse,
  determinant,
  lu,
  cholesky,
  trsm,
  banded,
  qr,
  expm,
  sqrt,  // These four stand in the order of `Function`.
  inverse_sqrt,
  log,
  exp,
  polar,
  left_proper_polar
};

/// A(t) = a + t slope. It is the first input of the step, and the second too.
struct Path {
  Step step;
  Dense a;
  Dense slope;
};

/// Slices 0 and 1 hold A, and whatever any slice holds afterwards is a result.
template <class T>
struct Steps {
  static constexpr int slices = 5;
  static constexpr int side = 5;
  static constexpr int hidden = 3;  ///< Sacado's last extent: two derivatives and the value

  template <class Data, class... Extents>
  static Kokkos::View<Data> make(Extents... extents) {
    if constexpr (std::is_reference_v<typename Kokkos::View<Data>::reference_type>) {
      return Kokkos::View<Data>("numbers", extents...);
    } else {
      return Kokkos::View<Data>("numbers", extents..., hidden);
    }
  }

  Step step;
  int m;
  int n;
  Kokkos::View<T***> all = make<T***>(slices, side, side);
  Kokkos::View<T*> work = make<T*>(
      std::max(kobalt::polar_workspace<T>(side, side), kobalt::expm_workspace<T>(side, side)));
  Kokkos::View<int*> pivots{"pivots", static_cast<std::size_t>(n)};
  Kokkos::View<kobalt::Info*> info{"info", 1};

  [[nodiscard]] KOKKOS_FUNCTION auto at(int which, int rows, int cols) const {
    return Kokkos::subview(all, which, Kokkos::pair(0, rows), Kokkos::pair(0, cols));
  }

  /// On A's three middle diagonals. Every thread copies them, before the first call's barrier.
  template <class Caller>
  KOKKOS_FUNCTION kobalt::Info banded(const Caller& caller) const {
    for (int t = 0; t < 3 * n; ++t) {
      const int j = t / 3;
      const int i = j + t % 3 - 1;
      if (i >= 0 && i < n) all(3, 2 + i - j, j) = all(0, i, j);
      if (i >= j && i < n) all(4, i - j, j) = all(0, i, j);
    }
    const auto row = [&](int r, int first, int last) {
      return Kokkos::subview(all, 3, r, Kokkos::pair(first, last));
    };
    const Kokkos::Array<kobalt::Info, 3> infos{
        kobalt::tridiagonal_solve(caller, row(3, 0, n - 1), row(2, 0, n), row(1, 1, n), at(1, n, n),
                                  at(2, n, n), work),
        kobalt::band_lu(caller, {1, 1}, at(3, 4, n), pivots),
        kobalt::band_cholesky(caller, at(4, 2, n))};
    kobalt::band_lu_solve(caller, {1, 1}, at(3, 4, n), pivots, at(1, n, n));
    kobalt::band_cholesky_solve(caller, at(4, 2, n), at(1, n, n));
    return infos[0].status != kobalt::Status::success
               ? infos[0]
               : infos[infos[1].status != kobalt::Status::success ? 1 : 2];
  }

  template <class Caller>
  KOKKOS_FUNCTION void operator()(const Caller& caller, int /*b*/) const {
    using kobalt::Side;
    const auto a = at(0, m, n);
    const auto b = at(1, m, n);
    const auto x = at(2, m, n);
    const auto tau = Kokkos::subview(all, 3, 0, Kokkos::pair(0, m < n ? m : n));
    kobalt::Info outcome{};
    switch (step) {
      case Step::gemm:
        kobalt::gemm(caller, 2, a, kobalt::transposed(b), 0, at(2, m, m));
        break;
      case Step::solve:
        kobalt::gemm(caller, 1, a, kobalt::transposed(b), 0, at(3, m, m));
        outcome = kobalt::solve(caller, a, at(3, m, m), x, work);
        break;
      case Step::inverse:
        outcome = kobalt::inverse(caller, a, x, work);
        break;
      case Step::determinant:
        outcome = kobalt::determinant(caller, a, all(2, 0, 0), work);
        break;
      case Step::lu:
        outcome = kobalt::lu(caller, a, pivots);
        kobalt::lu_solve(caller, kobalt::Op::adjoint, a, pivots, b);
        break;
      case Step::cholesky:
        outcome = kobalt::cholesky(caller, a);
        kobalt::cholesky_solve(caller, a, b);
        break;
      case Step::trsm:
        kobalt::trsm(caller, Side::right, kobalt::Triangle::upper, kobalt::Diagonal::non_unit, 3, a,
                     b);
        break;
      case Step::banded:
        outcome = banded(caller);
        break;
      case Step::qr:
        kobalt::qr(caller, a, tau, work);
        kobalt::apply_q(caller, Side::left, kobalt::Op::none, a, tau, b, work);
        break;
      case Step::expm:
        outcome = kobalt::expm(caller, a, x, work);
        break;
      case Step::sqrt:
      case Step::inverse_sqrt:
      case Step::log:
      case Step::exp:
        outcome = kobalt::hermitian_function(
            caller,
            static_cast<kobalt::Function>(static_cast<int>(step) - static_cast<int>(Step::sqrt)), a,
            x, work);
        break;
      default:
        const bool left = step == Step::left_proper_polar;
        outcome = kobalt::polar(caller, a, x, left ? at(3, m, m) : at(3, n, n), work,
                                {left && m == n, left ? Side::left : Side::right});
    }
    record(caller, info(0), outcome);
  }
};

/// All slices, on the host. `entry(value, slope)` makes a T, and `launch(steps)` runs them.
template <class T, class Entry, class Launch>
auto take_step(const Path& path, const Entry& entry, const Launch& launch) {
  const Steps<T> steps{path.step, path.a.rows, path.a.cols};
  auto host = Kokkos::create_mirror(steps.all);
  for (int t = 0; t < 2 * path.a.rows * path.a.cols; ++t) {
    const int i = t / 2 / path.a.cols;
    const int j = t / 2 % path.a.cols;
    host(t % 2, i, j) = entry(path.a(i, j).real(), path.slope(i, j).real());
  }
  Kokkos::deep_copy(steps.all, host);
  launch(steps);
  Kokkos::deep_copy(host, steps.all);
  EXPECT_EQ(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, steps.info)(0).status,
            kobalt::Status::success);
  return host;
}

/// Random matrices, and those whose zeros or repeated values let a plain number skip steps.
inline std::vector<Path> paths() {
  support::Sampler sampler(support::ScalarKind::float64, 16);
  std::vector<Path> all;
  const auto add = [&](Step step, const Dense& a) {
    all.push_back({step, a, sampler.random(a.rows, a.cols)});
  };
  for (const int n : {1, 2, 3, 4, 5}) {
    Dense dominant = sampler.random(n, n);
    for (int i = 0; i < n; ++i) dominant(i, i) += n + 1;
    for (int step = 0; step <= static_cast<int>(Step::left_proper_polar); ++step) {
      add(static_cast<Step>(step), support::identity(n));
      add(static_cast<Step>(step), dominant);
      add(static_cast<Step>(step), upper_triangle(dominant));
    }
    std::vector<double> values{3, 2, 1.5, 1, 0.5};
    values.resize(n);
    for (const Step step :
         {Step::inverse, Step::lu, Step::qr, Step::polar, Step::left_proper_polar})
      add(step, sampler.with_spectrum(n, n, values));
    add(Step::expm, Dense(n, n));
    add(Step::expm, sampler.random(n, n));
    // Singular, with the dependent column first, in the middle, or twice.
    Dense singular = sampler.random(n, n);
    for (int i = 0; i < n; ++i) singular(i, 0) = 0;
    add(Step::determinant, singular);
    for (int i = 0; n > 1 && i < n; ++i) singular(i, 0) = singular(i, 1) / 3.0;
    add(Step::determinant, singular);
    add(Step::determinant, Dense(n, n, 1));
  }
  for (const Step step : {Step::gemm, Step::qr, Step::polar, Step::left_proper_polar}) {
    add(step, sampler.with_spectrum(5, 3, {2, 2, 1}));
    add(step, sampler.with_spectrum(2, 4, {2, 1}));
  }
  return all;
}

/// `parts(x)` gives the value and the slope of an entry.
template <class T, class Entry, class Parts, class Launch>
void expect_right_derivatives(const Entry& entry, const Parts& parts, const Launch& launch) {
  constexpr double h = 1e-6;
  for (const Path& path : paths()) {
    SCOPED_TRACE(testing::Message() << "step " << static_cast<int>(path.step) << ", " << path.a.rows
                                    << " x " << path.a.cols << ", from " << path.a(0, 0));
    const auto plain = [&](double t) {
      return take_step<double>(
          path, [=](double value, double slope) { return value + t * slope; },
          [](const Steps<double>& steps) { each_by_thread(1, steps); });
    };
    const auto before = plain(-h);
    const auto after = plain(h);
    const auto found = take_step<T>(path, entry, launch);
    for (int t = 0; t < Steps<T>::slices * Steps<T>::side * Steps<T>::side; ++t) {
      const int s = t % Steps<T>::slices;
      const int i = t / Steps<T>::slices % Steps<T>::side;
      const int j = t / Steps<T>::slices / Steps<T>::side;
      const auto [value, slope] = parts(found(s, i, j));
      const double size = 1 + std::abs(value) + std::abs(slope);
      ASSERT_NEAR(value, (before(s, i, j) + after(s, i, j)) / 2, 1e-9 * size)
          << s << ' ' << i << ' ' << j;
      ASSERT_NEAR(slope, (after(s, i, j) - before(s, i, j)) / (2 * h), 1e-7 * size)
          << s << ' ' << i << ' ' << j;
    }
  }
}

}  // namespace test
