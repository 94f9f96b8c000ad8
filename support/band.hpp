// Band matrices for the tests and benchmarks, in LAPACK's storage.
#pragma once

#include "support/accuracy.hpp"

namespace support {

struct BandMatrix {
  int lower;
  int upper;
  Dense diagonals;  ///< entry (i, j) of the matrix is entry (upper + i - j, j) of this

  [[nodiscard]] int size() const { return diagonals.cols; }
  [[nodiscard]] Complex operator()(int i, int j) const { return diagonals(upper + i - j, j); }
  Complex& operator()(int i, int j) { return diagonals(upper + i - j, j); }
  /// f(i, j) for each entry of the band.
  template <class F>
  void each(const F& f) const {
    for (int j = 0; j < size(); ++j) {
      for (int i = std::max(j - upper, 0); i < std::min(j + lower + 1, size()); ++i) f(i, j);
    }
  }

  /// The diagonals from `above` the main one to the lowest, with `unused` wherever A has no entry.
  [[nodiscard]] Dense storage(int above, Complex unused) const;
  /// The one so far above the main one, as a column.
  [[nodiscard]] Dense diagonal(int above) const;
};

BandMatrix band_of(const Dense& a, int lower, int upper);
/// Entries in (-1, 1).
BandMatrix random_band(ScalarKind kind, int n, int lower, int upper, std::uint64_t seed);
/// Hermitian, and diagonally dominant.
BandMatrix definite_band(ScalarKind kind, int n, int width, std::uint64_t seed);
/// |A X - B|_F as a multiple of what is promised, with the band's width in the place of n.
Wide relative_residual(const BandMatrix& a, const Dense& b, const Dense& x, ScalarKind kind);

}  // namespace support
