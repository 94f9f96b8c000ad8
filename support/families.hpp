// Seeded families of matrices as applications have them: in physical units, and with structure.
#pragma once

#include "support/samples.hpp"

namespace support {

enum class Family : std::uint8_t {
  random,
  row_units,
  column_units,
  both_units,
  one_column,  ///< dominant, with one column far smaller than the others
  descending_rows,
  descending_columns,
  ascending_columns,
  descending,  ///< along the diagonal
  ascending,
  penalty,  ///< a stiffness, with a few huge diagonal entries
  blocks,   ///< reducible, with blocks of different scale, and the unknowns shuffled
  triangular,
  bidiagonal,
  companion,
  clustered,
  ill_conditioned,
  jacobian,  ///< D B D^-1, for unknowns in different units
  kinetics,  ///< I - h J, for a sparse network whose rates differ
  rod,       ///< a three-point stencil, with layers of different conductivity
  sparse_units,
  radial_basis,  ///< a stencil of cubes and polynomials, at a small spacing
  fit            ///< the powers of points far from 0
};

inline constexpr int family_count = static_cast<int>(Family::fit) + 1;

const char* name_of(Family family);

/// A member of the family, whose sizes span up to about 1 / epsilon. Some have only square members,
/// and then give the leading part of one.
Dense draw(Family family, Sampler& sampler, int m, int n);

bool has_hermitian_members(Family family);

/// A Hermitian member, which is `definite` or may be either.
Dense draw_hermitian(Family family, Sampler& sampler, int n, bool definite);

}  // namespace support
