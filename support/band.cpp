#include "support/band.hpp"

#include "support/samples.hpp"

namespace support {

Dense BandMatrix::storage(int above, Complex unused) const {
  Dense ab(above + lower + 1, size(), unused);
  each([&](int i, int j) {
    if (j - i <= above) ab(above + i - j, j) = (*this)(i, j);
  });
  return ab;
}

Dense BandMatrix::diagonal(int above) const {
  Dense column(std::max(size() - std::abs(above), 0), 1);
  each([&](int i, int j) {
    if (j - i == above) column(std::min(i, j), 0) = (*this)(i, j);
  });
  return column;
}

BandMatrix band_of(const Dense& a, int lower, int upper) {
  BandMatrix band{lower, upper, Dense(lower + upper + 1, a.cols)};
  band.each([&](int i, int j) { band(i, j) = a(i, j); });
  return band;
}

BandMatrix random_band(ScalarKind kind, int n, int lower, int upper, std::uint64_t seed) {
  return {lower, upper, Sampler(kind, seed).random(lower + upper + 1, n)};
}

BandMatrix definite_band(ScalarKind kind, int n, int width, std::uint64_t seed) {
  BandMatrix a = random_band(kind, n, width, width, seed);
  a.each([&](int i, int j) {
    if (i <= j) a(i, j) = i == j ? a(i, j).real() + 3 * width + 2 : std::conj(a(j, i));
  });
  a.diagonals = rounded(a.diagonals, kind);
  return a;
}

Wide relative_residual(const BandMatrix& a, const Dense& b, const Dense& x, ScalarKind kind) {
  using Number = std::complex<Wide>;
  std::vector<Number> rest(b.entries.begin(), b.entries.end());
  Wide squares = 0;
  a.each([&](int i, int j) {
    squares += std::norm(Number(a(i, j)));
    for (int c = 0; c < b.cols; ++c) rest[i * b.cols + c] -= Number(a(i, j)) * Number(x(j, c));
  });
  Wide error = 0;
  for (const Number& entry : rest) error += std::norm(entry);
  const Wide n = std::min(a.size(), a.lower + a.upper + 1);
  const Limits limits = limits_of(kind);
  const Wide d = 10 * n * limits.epsilon * std::sqrt(squares) + n * a.size() * limits.denorm_min;
  return error == 0 ? 0 : std::sqrt(error) / (d * frobenius_norm(x));
}

}  // namespace support
