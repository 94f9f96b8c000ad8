// Calling any of the solvers, `eigh` or `polar` in any configuration, and judging what comes back.
#pragma once

#include <kobalt/core/types.hpp>

#include "harness/config.hpp"

namespace test {

enum class Routine : std::uint8_t {
  lu,
  lu_solve,
  cholesky,
  cholesky_solve,
  trsm,
  solve,
  inverse,
  determinant,
  slogdet,
  rcond,
  lstsq,
  pinv,
  polar,
  eigh,
  eigh_values
};
const char* name_of(Routine routine);

struct SolverCall {
  Routine routine;
  int nrhs = 2;
  bool as_vectors =
      false;             ///< B and X are passed with rank 1; an in-kernel `solve` also overwrites A
  bool aliased = false;  ///< X is B, or else A
  kobalt::Side side = kobalt::Side::left;
  kobalt::Triangle triangle = kobalt::Triangle::lower;
  kobalt::Diagonal diagonal = kobalt::Diagonal::non_unit;
  Flip flip = Flip::none;  ///< in a kernel, `transposed` is not tried
  kobalt::RankOptions rank{};
  kobalt::SolveOptions solve{};
  kobalt::PolarOptions polar{};
  kobalt::IterationOptions iteration{};
  int missing_work = 0;

  /// That of `lu_solve`.
  [[nodiscard]] KOKKOS_FUNCTION kobalt::Op op() const {
    return flip == Flip::adjoint ? kobalt::Op::adjoint : kobalt::Op::none;
  }
  [[nodiscard]] bool substitutes() const {
    return routine == Routine::lu_solve || routine == Routine::cholesky_solve ||
           routine == Routine::trsm;
  }
};

/// `trsm` is always called with this alpha.
inline constexpr double trsm_alpha = -2;

struct SolverInputs {
  Matrices a, b, pivots;
};

struct SolverResult {
  Dense a;  ///< as the call left it
  Dense x;  ///< X, B, R, V, d or the sign
  Dense p;
  Dense w;  ///< or log_abs or r
  Dense pivots;
  kobalt::Info info;
};
using SolverResults = std::vector<SolverResult>;

template <class T, class B = Build<>>
SolverResults run_solver_as(const Config& config, const SolverInputs& inputs,
                            const SolverCall& call);
SolverResults run_solver(const Config& config, const SolverInputs& inputs, const SolverCall& call);

/// Right-hand sides in the range of each matrix, where the routine has any.
SolverInputs with_right_sides(const Matrices& a, ScalarKind kind, const SolverCall& call);
/// Whether the result is within the promised bounds, or the failure that the input calls for.
testing::AssertionResult is_solved(const SolverResult& result, const Dense& a, const Dense& b,
                                   ScalarKind kind, const SolverCall& call);
/// Runs the call and judges each result. `lu_solve` and `cholesky_solve` get the factors of `a`.
void expect_solved(const Config& config, const Matrices& a, const SolverCall& call);

}  // namespace test
