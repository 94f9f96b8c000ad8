// The plain types of the public interface. Structs only ever gain trailing members.
#pragma once

#include <Kokkos_Macros.hpp>
#include <cstddef>

namespace kobalt {

/// What happened to one matrix.
enum class Status : int {  // NOLINT(performance-enum-size): the size is part of the interface
  success = 0,
  not_converged,
  non_finite,
  singular,
  not_positive_definite,
  invalid_argument
};

struct [[nodiscard]] Info {
  Status status;
  int sweeps;  ///< Jacobi passes over all pairs, or QR steps over min(m, n), rounded up
  int rank;    ///< -1 where the routine finds none
};

// NOLINTBEGIN(performance-enum-size): the sizes are part of the interface
enum class Side { left, right };
enum class Op { none, adjoint };
enum class Triangle { lower, upper };
enum class Diagonal { unit, non_unit };
enum class Function { sqrt, inverse_sqrt, log, exp };
// NOLINTEND(performance-enum-size)

struct IterationOptions {
  double tolerance = 0;  ///< relative; 0 asks for full accuracy
  int max_sweeps = 0;    ///< 0 asks for a cap that convergence does not reach
};

struct RankOptions {
  double rcond = -1;  ///< relative to the largest value; negative asks for just above rounding
  bool scale_columns = false;  ///< rank is judged with each column at about unit length
};

struct SolveOptions {
  bool allow_near_singular = false;  ///< only a pivot that is exactly zero counts as singular
};

struct PolarOptions {
  bool proper = false;      ///< for a real square matrix: det R = +1
  Side side = Side::right;  ///< of P: for `left`, A = P R
};

/// The numbers of diagonals below and above the main one.
struct Band {
  int lower;
  int upper;
};

struct Shape {
  int rows;
  int cols;

  KOKKOS_INLINE_FUNCTION friend constexpr bool operator==(Shape a, Shape b) {
    return a.rows == b.rows && a.cols == b.cols;
  }
};

/// A workspace query reduced over many matrices, in scalars.
struct WorkspaceSize {
  std::size_t total;
  std::size_t largest;
};

/// As a first argument: the calling thread does the work alone, and never synchronises.
struct ThisThread {};

/// Stands in for an output that is not wanted. It is an enumerator, not an object, so that device
/// code can bind a reference to it.
enum None : unsigned char { none };

}  // namespace kobalt
