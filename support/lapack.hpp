// LAPACKE, with the standard library's complex types.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <stdexcept>

#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <lapacke.h>

#include "support/accuracy.hpp"

namespace support {

/// OpenBLAS' complex gemv reads one stride past the end of a row, so its matrices need room there.
inline Dense with_slack(Dense a) {
  a.entries.resize(a.entries.size() + 4 * static_cast<std::size_t>(a.rows + a.cols));
  return a;
}

/// A column of LAPACK's singular values, in double precision, at any scale.
inline Dense lapack_singular_values(const Dense& a) {
  const int k = std::min(a.rows, a.cols);
  Dense values(k, 1);
  if (k == 0) return values;
  int exponent = 0;
  std::frexp(largest_part(a), &exponent);
  Dense copy = with_slack(scaled(a, -exponent));
  std::vector<double> s(2 * static_cast<std::size_t>(k));
  // Read by columns, the copy is the transpose, whose values are the same.
  if (LAPACKE_zgesvd(LAPACK_COL_MAJOR, 'N', 'N', a.cols, a.rows, copy.entries.data(), a.cols,
                     s.data(), nullptr, 1, nullptr, 1, &s[k]) != 0) {
    throw std::runtime_error("LAPACKE_zgesvd failed");
  }
  std::copy_n(s.begin(), k, values.entries.begin());
  return scaled(values, exponent);
}

/// A column of the eigenvalues of a Hermitian matrix, likewise.
inline Dense lapack_eigenvalues(const Dense& a) {
  int exponent = 0;
  std::frexp(largest_part(a), &exponent);
  Dense copy = with_slack(scaled(a, -exponent));
  std::vector<double> w(a.rows);
  if (a.rows > 0 &&
      LAPACKE_zheev(LAPACK_COL_MAJOR, 'N', 'U', a.rows, copy.entries.data(), a.rows, w.data()) != 0)
    throw std::runtime_error("LAPACKE_zheev failed");
  Dense values(a.rows, 1);
  std::ranges::copy(w, values.entries.begin());
  return scaled(values, exponent);
}

/// The factors of a square matrix, and a column of pivots from 0.
inline std::pair<Dense, Dense> lapack_lu(Dense a) {
  std::vector<lapack_int> places(a.rows);
  if (a.rows > 0)
    LAPACKE_zgetrf(LAPACK_ROW_MAJOR, a.rows, a.rows, a.entries.data(), a.rows, places.data());
  Dense pivots(a.rows, 1);
  for (int k = 0; k < a.rows; ++k) pivots(k, 0) = places[k] - 1;
  return {a, pivots};
}

inline std::complex<Wide> lapack_determinant(const Dense& a) {
  int exponent = 0;
  std::frexp(largest_part(a), &exponent);
  Dense unit = scaled(a, -exponent);
  for (Complex& x : unit.entries)
    x = std::abs(x) < 1e-150 ? 0 : x;  // Its reciprocal pivots would overflow.
  const auto [lu, pivots] = lapack_lu(unit);
  std::complex<Wide> result = 1;
  for (int k = 0; k < a.rows; ++k)
    result *= std::complex<Wide>(lu(k, k)) *
              std::ldexp(Wide{pivots(k, 0).real() == k ? 1.0 : -1.0}, exponent);
  return result;
}

/// The solution of least norm, by gelsd.
inline Dense lapack_least_squares(const Dense& a, Dense b, double rcond) {
  b.rows = std::max(a.rows, a.cols);
  b.entries.resize(static_cast<std::size_t>(b.rows) * b.cols);
  Dense columns = with_slack(transposed(a));
  Dense x = with_slack(transposed(b));
  std::vector<double> s(a.cols);
  lapack_int rank = 0;
  if (!a.entries.empty() &&
      LAPACKE_zgelsd(LAPACK_COL_MAJOR, a.rows, a.cols, b.cols, columns.entries.data(), a.rows,
                     x.entries.data(), b.rows, s.data(), rcond, &rank) != 0)
    throw std::runtime_error("LAPACKE_zgelsd failed");
  Dense solution(a.cols, b.cols);
  for (int i = 0; i < a.cols; ++i) {
    for (int j = 0; j < b.cols; ++j) solution(i, j) = x(j, i);
  }
  return solution;
}

inline double one_norm(const Dense& a) {
  return LAPACKE_zlange(LAPACK_ROW_MAJOR, '1', a.rows, a.cols, a.entries.data(), a.cols);
}

/// 1 / (|A|_1 |A^-1|_1), or 0 for a zero pivot or an inverse that overflows.
inline Wide lapack_rcond(const Dense& a) {
  Dense lu = with_slack(a);
  Dense inverse = with_slack(identity(a.rows));
  std::vector<lapack_int> places(a.rows);
  if (LAPACKE_zgesv(LAPACK_ROW_MAJOR, a.rows, a.rows, lu.entries.data(), a.rows, places.data(),
                    inverse.entries.data(), a.rows) != 0 ||
      !all_finite(inverse))
    return 0;
  return 1 / (one_norm(a) * one_norm(inverse));
}

/// The first `cols` columns of Q, as LAPACK makes them from reflectors in geqrf's format.
inline Dense lapack_q(const Dense& qr, const Dense& tau, int cols) {
  Dense q(qr.rows, cols);
  for (int i = 0; i < q.rows; ++i) {
    for (int j = 0; j < std::min(i, tau.rows); ++j) q(i, j) = qr(i, j);
  }
  if (!q.entries.empty() && LAPACKE_zungqr(LAPACK_ROW_MAJOR, q.rows, cols, tau.rows,
                                           q.entries.data(), cols, tau.entries.data()) != 0) {
    return {q.rows, cols, NAN};  // It refuses NaN.
  }
  return q;
}

}  // namespace support
