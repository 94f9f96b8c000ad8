#include "support/dense.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace support {

const char* name_of(ScalarKind kind) {
  constexpr std::array names{"float32", "float64", "complex64", "complex128"};
  return names.at(static_cast<std::size_t>(kind));
}

bool is_complex(ScalarKind kind) {
  return kind == ScalarKind::complex64 || kind == ScalarKind::complex128;
}

bool is_single(ScalarKind kind) {
  return kind == ScalarKind::float32 || kind == ScalarKind::complex64;
}

Limits limits_of(ScalarKind kind) {
  using F = std::numeric_limits<float>;
  using D = std::numeric_limits<double>;
  return is_single(kind) ? Limits{F::epsilon(), F::denorm_min(), F::max()}
                         : Limits{D::epsilon(), D::denorm_min(), D::max()};
}

Dense identity(int n) {
  Dense a(n, n);
  for (int i = 0; i < n; ++i) a(i, i) = 1;
  return a;
}

Dense transposed(const Dense& a) {
  Dense t(a.cols, a.rows);
  t.seed = a.seed;
  for (int i = 0; i < a.rows; ++i) {
    for (int j = 0; j < a.cols; ++j) t(j, i) = a(i, j);
  }
  return t;
}

Dense adjoint(const Dense& a) {
  Dense t = transposed(a);
  for (Complex& x : t.entries) x = std::conj(x);
  return t;
}

Dense upper_triangle(Dense a) {
  for (int i = 0; i < a.rows; ++i) {
    for (int j = 0; j < std::min(i, a.cols); ++j) a(i, j) = 0;
  }
  return a;
}

Dense lower_triangle(const Dense& a) { return transposed(upper_triangle(transposed(a))); }

Dense hermitian(Dense a) {
  for (int i = 0; i < a.rows; ++i) {
    a(i, i) = a(i, i).real() + 0 * a(i, i).imag();  // which keeps a NaN there
    for (int j = 0; j < i; ++j) a(j, i) = std::conj(a(i, j));
  }
  return a;
}

std::pair<Dense, Dense> lu_factors(const Dense& lu) {
  const int k = std::min(lu.rows, lu.cols);
  Dense l(lu.rows, k);
  Dense u(k, lu.cols);
  for (int i = 0; i < lu.rows; ++i) {
    for (int j = 0; j < lu.cols; ++j) (i > j ? l(i, j) : u(i, j)) = lu(i, j);
    if (i < k) l(i, i) = 1;
  }
  return {l, u};
}

Dense with_columns(const Dense& a, const Dense& columns, int first) {
  Dense picked(a.rows, columns.rows, NAN);
  for (int j = 0; j < picked.cols; ++j) {
    const int from = static_cast<int>(columns(j, 0).real()) - first;
    for (int i = 0; i < a.rows && from >= 0 && from < a.cols; ++i) picked(i, j) = a(i, from);
  }
  return picked;
}

Dense scaled(Dense a, int exponent) {
  for (Complex& x : a.entries) x = {std::ldexp(x.real(), exponent), std::ldexp(x.imag(), exponent)};
  return a;
}

Dense rounded(Dense a, ScalarKind kind) {
  const auto round = [&](double x) {
    // Volatile, because GCC 12 drops a vectorised round trip through float.
    const volatile auto single = static_cast<float>(x);
    return is_single(kind) ? static_cast<double>(single) : x;
  };
  for (Complex& x : a.entries) x = {round(x.real()), is_complex(kind) ? round(x.imag()) : 0.0};
  return a;
}

double largest_part(const Dense& a) {
  double most = 0;
  for (const Complex x : a.entries) most = std::max({most, std::abs(x.real()), std::abs(x.imag())});
  return most;
}

bool same_bits(const Dense& a, const Dense& b) {
  const auto bits = [](Complex x) {
    return std::pair{std::bit_cast<std::uint64_t>(x.real()),
                     std::bit_cast<std::uint64_t>(x.imag())};
  };
  return a.rows == b.rows && std::ranges::equal(a.entries, b.entries, {}, bits, bits);
}

bool all_nan(const Dense& a) {
  return std::ranges::all_of(a.entries, [](Complex x) { return std::isnan(x.real()); });
}

bool all_finite(const Dense& a) {
  return std::ranges::all_of(
      a.entries, [](Complex x) { return std::isfinite(x.real()) && std::isfinite(x.imag()); });
}

}  // namespace support
