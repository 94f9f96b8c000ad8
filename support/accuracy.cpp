#include "support/accuracy.hpp"

#include <algorithm>
#include <cmath>

namespace support {
namespace {

/// Complex arithmetic without the library's recovery of infinities, which is slow and hides NaN.
struct Sum {
  Wide re = 0;
  Wide im = 0;

  void add(Complex a, Complex b, Wide weight = 1) {
    const Wide x = weight * a.real();
    const Wide y = weight * a.imag();
    re += x * b.real() - y * b.imag();
    im += x * b.imag() + y * b.real();
  }
  [[nodiscard]] Wide abs2() const { return re * re + im * im; }
};

Sum minus(Complex x) { return {-x.real(), -x.imag()}; }

}  // namespace

Wide worse(Wide a, Wide b) { return std::isnan(b) || b > a ? b : a; }

Wide frobenius_norm(const Dense& a) {
  Wide squares = 0;
  for (const Complex x : a.entries) squares += minus(x).abs2();
  return std::sqrt(squares);
}

Bounds bounds_for(const Dense& a, ScalarKind kind) {
  const Limits limits = limits_of(kind);
  const Wide e = Wide{10} * std::max(a.rows, a.cols) * limits.epsilon;
  return {e, e * frobenius_norm(a) + static_cast<Wide>(a.entries.size()) * limits.denorm_min};
}

Wide largest_difference(const Dense& a, const Dense& b) {
  if (a.rows != b.rows || a.cols != b.cols) return NAN;
  Wide worst = 0;
  for (std::size_t i = 0; i < a.entries.size(); ++i) {
    Sum difference = minus(a.entries[i]);
    difference.add(b.entries[i], 1);
    worst = worse(worst, difference.abs2());
  }
  return std::sqrt(worst);
}

Wide residual(const Dense& a, const Dense& left, const Dense& weights, const Dense& right) {
  const Dense columns = transposed(right);
  Wide squares = 0;
  for (int i = 0; i < a.rows; ++i) {
    for (int j = 0; j < a.cols; ++j) {
      Sum entry = minus(a(i, j));
      for (int k = 0; k < weights.rows; ++k)
        entry.add(left(i, k), columns(j, k), weights(k, 0).real());
      squares += entry.abs2();
    }
  }
  return std::sqrt(squares);
}

Wide orthogonality_error(const Dense& q) {
  const Dense columns = transposed(q);
  Wide worst = 0;
  for (int i = 0; i < q.cols; ++i) {
    for (int j = 0; j <= i; ++j) {
      Sum entry = minus(i == j ? 1 : 0);
      for (int k = 0; k < q.rows; ++k) entry.add(std::conj(columns(i, k)), columns(j, k));
      worst = worse(worst, entry.abs2());
    }
  }
  return std::sqrt(worst);
}

Dense product(const Dense& a, const Dense& b) {
  const Dense columns = transposed(b);
  Dense c(a.rows, b.cols);
  for (int i = 0; i < c.rows; ++i) {
    for (int j = 0; j < c.cols; ++j) {
      Sum entry;
      for (int k = 0; k < a.cols; ++k) entry.add(a(i, k), columns(j, k));
      c(i, j) = {static_cast<double>(entry.re), static_cast<double>(entry.im)};
    }
  }
  return c;
}

}  // namespace support
