#include "support/spectral.hpp"

#include <algorithm>
#include <cmath>

namespace support {
namespace {

using WideComplex = std::complex<Wide>;
using WideSquare = std::vector<WideComplex>;

/// |A v - w B v| for column j.
Wide column_residual(const Dense& a, const Dense& b, const Dense& w, const Dense& v, int j) {
  Wide squares = 0;
  for (int i = 0; i < a.rows; ++i) {
    WideComplex sum = 0;
    for (int k = 0; k < a.cols; ++k) {
      sum += (WideComplex(a(i, k)) - WideComplex(w(j, 0)) * WideComplex(b(i, k))) *
             WideComplex(v(k, j));
    }
    squares += std::norm(sum);
  }
  return std::sqrt(squares);
}

Wide column_length(const Dense& v, int j) {
  Wide squares = 0;
  for (int i = 0; i < v.rows; ++i) squares += std::norm(WideComplex(v(i, j)));
  return std::sqrt(squares);
}

WideSquare times(const WideSquare& a, const WideSquare& b, int n) {
  WideSquare c(a.size());
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) {
      WideComplex sum = 0;
      for (int k = 0; k < n; ++k) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
  }
  return c;
}

}  // namespace

Wide eigenpair_error(const Dense& a, const Dense& w, const Dense& v, ScalarKind kind) {
  const auto [e, d] = bounds_for(a, kind);
  const Dense one = identity(a.rows);
  Wide worst = 0;
  for (int j = 0; j < a.cols; ++j) {
    worst = worse(worst, column_residual(a, one, w, v, j) / d);
    worst = worse(worst, std::abs(column_length(v, j) - 1) / e);
  }
  return worst;
}

Wide pencil_error(const Dense& a, const Dense& b, const Dense& w, const Dense& v, ScalarKind kind) {
  const Wide condition = frobenius_norm(b) * std::pow(frobenius_norm(v), 2) / a.rows;
  const Bounds of_a = bounds_for(a, kind);
  const Wide of_b = bounds_for(b, kind).d;
  Wide worst = 0;
  for (int j = 0; j < a.cols; ++j) {
    const Wide bound = condition * column_length(v, j) * (of_a.d + std::abs(w(j, 0)) * of_b);
    worst = worse(worst, column_residual(a, b, w, v, j) / bound);
  }
  const Dense gram = product(adjoint(v), product(b, v));
  return worse(worst, largest_difference(gram, identity(a.rows)) / (condition * of_a.e));
}

Dense exponential(const Dense& a) {
  const int n = a.rows;
  const int squarings = std::max(std::ilogb(frobenius_norm(a) + 1e-30L) + 2, 0);
  WideSquare small(a.entries.begin(), a.entries.end());
  for (WideComplex& x : small) x = std::ldexp(Wide{1}, -squarings) * x;
  WideSquare sum(small.size());
  for (int term = 18; term > 0; --term) {
    sum = times(small, sum, n);
    for (WideComplex& x : sum) x /= term;
    for (int i = 0; i < n; ++i) sum[i * n + i] += 1;
  }
  for (int turn = 0; turn < squarings; ++turn) sum = times(sum, sum, n);
  Dense x(n, n);
  std::ranges::transform(sum, x.entries.begin(), [](WideComplex z) { return Complex(z); });
  return x;
}

Wide relative_error(const Dense& x, const Dense& exact) {
  Dense gap = x;
  for (std::size_t t = 0; t < gap.entries.size(); ++t) gap.entries[t] -= exact.entries[t];
  const Wide error = frobenius_norm(gap);
  return error == 0 ? 0 : error / frobenius_norm(exact);
}

Dense definite_from(const Dense& a, ScalarKind kind) {
  Dense b = product(adjoint(a), a);
  for (int i = 0; i < b.rows; ++i) b(i, i) += 1;
  return rounded(hermitian(b), kind);
}

}  // namespace support
