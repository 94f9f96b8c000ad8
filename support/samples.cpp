#include "support/samples.hpp"

#include <algorithm>
#include <cmath>

namespace support {

// The standard's distributions differ between libraries; its engines do not.
double Sampler::uniform() {
  return std::ldexp(static_cast<double>(engine_() >> 11) + 0.5, -52) - 1;
}

int Sampler::below(int n) { return static_cast<int>(engine_() % static_cast<std::uint64_t>(n)); }

Complex Sampler::entry() {
  const double real = uniform();
  return {real, is_complex(kind_) ? uniform() : 0.0};
}

Dense Sampler::random(int m, int n) {
  Dense a(m, n);
  a.seed = seed_;
  for (Complex& x : a.entries) x = entry();
  return rounded(a, kind_);
}

void Sampler::reflect_at_random(Dense& a) {
  std::vector<Complex> v(a.rows);
  double norm2 = 0;
  for (Complex& x : v) norm2 += std::norm(x = entry());
  for (int j = 0; j < a.cols; ++j) {
    Complex dot = 0;
    for (int i = 0; i < a.rows; ++i) dot += std::conj(v[i]) * a(i, j);
    dot *= 2 / norm2;
    for (int i = 0; i < a.rows; ++i) a(i, j) -= dot * v[i];
  }
}

Dense Sampler::with_spectrum(int m, int n, const std::vector<double>& values) {
  const int k = std::min(m, n);
  Dense a(m, n);
  a.seed = seed_;
  for (int i = 0; i < k; ++i) a(i, i) = values.at(i);
  for (int side = 0; side < 2; ++side) {
    for (int i = 0; i < k; ++i) reflect_at_random(a);
    a = transposed(a);
  }
  return rounded(a, kind_);
}

Dense Sampler::graded(int m, int n, double condition) {
  const int k = std::min(m, n);
  std::vector<double> values(k);
  for (int i = 0; i < k; ++i) values[i] = std::pow(condition, -i / std::max(k - 1.0, 1.0));
  return with_spectrum(m, n, values);
}

}  // namespace support
