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

/// A column of LAPACK's singular values, in double precision, at any scale.
inline Dense lapack_singular_values(const Dense& a) {
  const int k = std::min(a.rows, a.cols);
  Dense values(k, 1);
  if (k == 0) return values;
  int exponent = 0;
  std::frexp(largest_part(a), &exponent);
  Dense copy = scaled(a, -exponent);
  std::vector<double> s(2 * static_cast<std::size_t>(k));
  // Read by columns, the copy is the transpose, whose values are the same.
  if (LAPACKE_zgesvd(LAPACK_COL_MAJOR, 'N', 'N', a.cols, a.rows, copy.entries.data(), a.cols,
                     s.data(), nullptr, 1, nullptr, 1, &s[k]) != 0) {
    throw std::runtime_error("LAPACKE_zgesvd failed");
  }
  std::copy_n(s.begin(), k, values.entries.begin());
  return scaled(values, exponent);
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
