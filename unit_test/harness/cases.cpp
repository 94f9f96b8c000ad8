#include "harness/cases.hpp"

#include <cmath>
#include <functional>

#include "support/accuracy.hpp"
#include "support/samples.hpp"

namespace test {

Matrices hard_matrices(ScalarKind kind, int m, int n, std::uint64_t seed) {
  support::Sampler sampler(kind, seed);
  const int k = std::min(m, n);
  const double eps = limits_of(kind).epsilon;
  Matrices all;
  const auto spectrum = [&](const std::function<double(int)>& value) {
    std::vector<double> values(k);
    for (int i = 0; i < k; ++i) values[i] = value(i);
    all.push_back(sampler.with_spectrum(m, n, values));
  };
  const auto entries = [&](const std::function<Complex(int, int, Complex)>& value) {
    Dense a = sampler.random(m, n);
    for (int i = 0; i < m; ++i) {
      for (int j = 0; j < n; ++j) a(i, j) = value(i, j, a(i, j));
    }
    all.push_back(rounded(a, kind));
  };
  const int row = sampler.below(m);
  const int col = sampler.below(n);
  const Dense base = sampler.random(m, n);

  spectrum([](int) { return 1.0; });
  spectrum([&](int i) { return 1 + i * eps; });
  spectrum([&](int i) { return 1 + i * 16 * eps; });
  spectrum([&](int i) { return 1 + i * std::sqrt(eps); });
  spectrum([](int i) { return i % 2 == 0 ? 1.0 : 0.5; });
  spectrum([&](int i) { return std::pow(eps, 0.5 * i / k); });
  spectrum([&](int i) { return std::pow(eps, 2.0 * i / k); });
  spectrum([](int i) { return i == 0 ? 1.0 : 0.0; });
  spectrum([&](int i) { return 2 * i < k ? 1.0 : 4 * eps; });
  spectrum([&](int i) { return i + 1 < k ? 1.0 + i : 0.0; });

  entries([](int, int, Complex x) { return x; });
  entries([](int, int, Complex) { return 0.0; });
  entries([](int i, int j, Complex) { return i == j ? -1.0 : -0.0; });
  entries([](int, int, Complex) { return 1.0; });
  entries([&](int i, int, Complex x) { return i == row ? -0.0 : x; });
  entries([&](int, int j, Complex x) { return j == col || j == 0 ? 0.0 : x; });
  entries([&](int i, int j, Complex) { return base(i / 2, j); });
  entries([&](int i, int j, Complex) { return base(i, j / 2); });
  entries([](int i, int j, Complex) { return i > j ? 1.0 : 0.0; });
  entries(
      [&](int i, int j, Complex x) { return j == i + 1 || (j == i && i != row % k) ? x : 0.0; });
  entries([&](int i, int j, Complex) { return j == i ? 1.0 : (j == i + 1 ? 5 * eps : 0.0); });
  entries([&](int i, int j, Complex) { return i + j == k - 1 ? 1.0 + i : 0.0; });
  entries([&](int, int, Complex x) { return std::round(0.7 * x.real()); });
  entries([&](int i, int j, Complex x) {
    return x * std::pow(eps, 2.0 * (m + n - i - j - 2) / (m + n));
  });
  entries([&](int, int j, Complex x) { return x * std::pow(eps, 12.0 * j / n); });
  entries([&](int, int, Complex x) { return x * std::pow(eps, sampler.below(12)); });
  entries([&](int i, int j, Complex x) { return i == row && j == col ? x : x * std::pow(eps, 3); });
  entries(
      [&](int, int, Complex x) { return std::round(2 * x.real()) * limits_of(kind).denorm_min; });
  return all;
}

Matrices random_matrices(ScalarKind kind, int m, int n, int count, std::uint64_t seed) {
  support::Sampler sampler(kind, seed);
  Matrices all(count);
  for (Dense& a : all) a = sampler.random(m, n);
  return all;
}

Dense dense(std::initializer_list<std::initializer_list<Complex>> rows) {
  Dense a;
  a.rows = static_cast<int>(rows.size());
  a.cols = static_cast<int>(rows.begin()->size());
  for (const auto& row : rows) a.entries.insert(a.entries.end(), row);
  return a;
}

// The product of two factors with a triangle each, so that each has full rank, in a random order.
KnownRanks integer_matrices(ScalarKind kind, int m, int n, int count, std::uint64_t seed) {
  support::Sampler sampler(kind, seed);
  const auto factor = [&](int rows, int rank) {
    Dense f(rows, rank);
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < std::min(i, rank); ++j)
        f(i, j) = Complex(sampler.below(9) - 4, is_complex(kind) ? sampler.below(9) - 4 : 0);
      if (i < rank) f(i, i) = 5 + sampler.below(27);
    }
    for (int i = 1; i < rows; ++i) {
      const int other = sampler.below(i + 1);
      for (int j = 0; j < rank; ++j) std::swap(f(i, j), f(other, j));
    }
    return f;
  };
  KnownRanks known;
  for (int b = 0; b < count; ++b) {
    known.ranks.push_back(1 + b % std::min(m, n));
    const Dense left = factor(m, known.ranks.back());
    known.a.push_back(support::product(left, transposed(factor(n, known.ranks.back()))));
    known.a.back().seed = seed;
  }
  return known;
}

Matrices across_the_range(const Dense& a, ScalarKind kind) {
  int norm = 0;
  std::frexp(support::frobenius_norm(a), &norm);
  const int top = is_single(kind) ? 127 : 1023;
  Matrices all{rounded(a, kind)};
  for (const int exponent : {top, top / 2 + 2, -top / 2 - 2, 4 - top, -top - 10, -top - 20}) {
    all.push_back(rounded(scaled(a, exponent - norm), kind));
  }
  return all;
}

Matrices poisoned(const Dense& a, ScalarKind kind) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const double inf = std::numeric_limits<double>::infinity();
  Matrices all(4, a);
  all[0].entries.front() = nan;
  all[1].entries.back() = inf;
  all[2].entries[a.entries.size() / 2] = -inf;
  all[3].entries.back() = is_complex(kind) ? Complex(1, nan) : Complex(-nan);
  return all;
}

}  // namespace test
