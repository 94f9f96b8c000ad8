// A plain host matrix that holds any of the scalar types exactly, so that the code which makes
// inputs and judges results needs no templates.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace support {

using Complex = std::complex<double>;

enum class ScalarKind : std::uint8_t { float32, float64, complex64, complex128 };
inline constexpr std::array all_kinds{ScalarKind::float32, ScalarKind::float64,
                                      ScalarKind::complex64, ScalarKind::complex128};

/// Whether the CMake option KOBALT_SCALARS has this type.
constexpr bool is_built(ScalarKind kind) {
  return (KOBALT_SCALAR_MASK >> static_cast<int>(kind) & 1) != 0;
}
const char* name_of(ScalarKind kind);
bool is_complex(ScalarKind kind);
bool is_single(ScalarKind kind);

struct Limits {
  double epsilon;
  double denorm_min;
  double max;
};
Limits limits_of(ScalarKind kind);

struct Dense {
  int rows = 0;
  int cols = 0;
  std::vector<Complex> entries;       ///< row by row
  std::optional<std::uint64_t> seed;  ///< of the sampler that it came from

  Dense() = default;
  Dense(int m, int n, Complex fill = 0)
      : rows(m), cols(n), entries(static_cast<std::size_t>(m) * n, fill) {}

  Complex& operator()(int i, int j) { return entries[static_cast<std::size_t>(i) * cols + j]; }
  Complex operator()(int i, int j) const { return entries[static_cast<std::size_t>(i) * cols + j]; }
};

Dense identity(int n);
Dense transposed(const Dense& a);
Dense adjoint(const Dense& a);
/// With zeros below the diagonal.
Dense upper_triangle(Dense a);
Dense lower_triangle(const Dense& a);
/// The Hermitian matrix that has a's lower triangle.
Dense hermitian(Dense a);
/// The unit L and the U that getrf's format holds.
std::pair<Dense, Dense> lu_factors(const Dense& lu);
/// Column j is column `columns(j, 0) - first` of a, or NaN if a has none such.
Dense with_columns(const Dense& a, const Dense& columns, int first = 0);
/// Each entry times 2^exponent.
Dense scaled(Dense a, int exponent);
/// Each entry rounded to the scalar type.
Dense rounded(Dense a, ScalarKind kind);
double largest_part(const Dense& a);
bool same_bits(const Dense& a, const Dense& b);
bool all_nan(const Dense& a);
bool all_finite(const Dense& a);

}  // namespace support
