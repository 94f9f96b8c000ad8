// A cell of the survey is one batch call: its routine, scalar type, shape, layout and length.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "support/samples.hpp"

namespace perf::survey {

using support::Dense;
using support::ScalarKind;

/// What a routine's A must be.
enum class Form : std::uint8_t {
  any,
  tall,
  square,
  similar,  ///< square, with the same units for its rows as for its columns
  hermitian,
  definite,
  factors,     ///< a dominant diagonal, so that either triangle is well-conditioned
  reflectors,  ///< tall, with tau in Y
  band,        ///< this and the next two have m unknowns, and n diagonals on each side
  lower_band,
  tridiagonal
};

enum class Routine : std::uint8_t {
  gemm,
  lu,
  lu_solve,
  solve,
  inverse,
  slogdet,
  rcond,
  cholesky,
  cholesky_solve,
  trsm,
  trsm_right,
  qr,
  qr_pivoted,
  form_q,
  apply_q,
  lstsq,
  svd,
  svd_values,
  pinv,
  polar,
  eigh,
  eigh_values,
  eigh_generalized,
  sqrt,
  eig,
  schur,
  expm,
  band_lu,
  band_lu_solve,
  band_cholesky,
  band_cholesky_solve,
  tridiagonal_solve
};

struct Subject {
  Routine routine;
  const char* name;
  Form form;
  bool has_sides = false;
};

std::span<const Subject> subjects();

struct Cell : Subject {
  ScalarKind kind = ScalarKind::float64;
  int m = 0;
  int n = 0;
  int sides = 1;
  bool layout_left = false;
  bool mixed_units = false;
  std::int64_t count = 0;

  [[nodiscard]] bool is_banded() const { return form >= Form::band; }
};

/// The options that draw this cell alone, less their names.
std::string name_of(const Cell& cell);

/// One problem's operands, in the order in which a routine has them. One that it lacks is empty.
struct Operands {
  Dense a, b;
  Dense x, y;  ///< matrices of results, or tau
  Dense w;     ///< real numbers
  Dense pivots;
  Dense values, vectors;  ///< of `eig`, which are complex for any A
};

/// Inputs for the cell, and zeros in the shapes of its outputs.
Operands draw_operands(const Cell& cell, support::Sampler& sampler);

/// The error of `found`, as a multiple of the promised bound. Products of factors are compared on
/// one random vector, so that a large matrix takes no longer to judge than to read.
double error_of(const Cell& cell, const Operands& given, const Operands& found);

}  // namespace perf::survey
