// The solvers' routines and forms, and inputs that suit them.
#pragma once

#include "solvers/run.hpp"
#include "support/accuracy.hpp"

namespace test::solver_calls {

using enum Routine;
using kobalt::Status;

inline constexpr std::array with_info{lu,    cholesky, solve, inverse, determinant, slogdet,
                                      rcond, lstsq,    pinv,  polar,   eigh,        eigh_values};
inline constexpr std::array all_routines{lu,    lu_solve, cholesky,    cholesky_solve, trsm,
                                         solve, inverse,  determinant, slogdet,        rcond,
                                         lstsq, pinv,     polar,       eigh,           eigh_values};

inline bool takes(Routine routine, int m, int n) {
  return m == n || routine == lu || routine == lstsq || routine == pinv || routine == polar;
}

/// Over successive turns, each routine meets each of its forms.
inline SolverCall varied(const Config& config, Routine routine, int m, int n, int turn) {
  SolverCall call{routine, std::array{1, 3, 11}.at(turn / 2 % 3), turn % 2 == 1};
  call.aliased = turn / 3 % 2 == 1 && (routine == solve || routine == lstsq || routine == inverse ||
                                       (routine == pinv && m == n));
  call.polar.proper = m == n && !is_complex(config.kind) && turn % 2 == 0;
  if (routine == lu_solve && turn / 4 % 2 == 1) call.flip = Flip::adjoint;
  if (routine != trsm) return call;
  call.side = static_cast<kobalt::Side>(turn / 2 % 2);
  call.triangle = static_cast<kobalt::Triangle>(turn / 4 % 2);
  call.diagonal = static_cast<kobalt::Diagonal>(turn / 8 % 2);
  call.flip = static_cast<Flip>(turn / 16 % 3);
  if (!config.is_batch() && call.flip == Flip::transposed) call.flip = Flip::adjoint;
  return call;
}

/// Makes matrices suit the routine, with NaN wherever it must not look.
inline Matrices suited(Matrices all, ScalarKind kind, const SolverCall& call) {
  const bool definite = call.routine == cholesky || call.routine == cholesky_solve;
  for (Dense& a : all) {
    if (definite) {
      const auto seed = a.seed;
      a = support::product(a, adjoint(a));
      a.seed = seed;
    }
    const bool lower = call.routine != trsm ||
                       (call.triangle == kobalt::Triangle::lower) == (call.flip == Flip::none);
    for (int i = 0; (definite || call.routine == trsm || call.routine >= eigh) && i < a.rows; ++i) {
      for (int j = i + 1; j < a.cols; ++j) (lower ? a(i, j) : a(j, i)) = j % 2 == 0 ? NAN : -0.0;
      if (definite) a(i, i) = a(i, i).real() * (1 + 0x1p-10);
      if (call.routine == trsm)
        a(i, i) = call.diagonal == kobalt::Diagonal::unit ? NAN : a(i, i) + 2.0;
    }
    a = rounded(a, kind);
  }
  return all;
}

inline bool same_bits(const SolverResult& x, const SolverResult& y) {
  const bool lost = x.info.status == Status::non_finite;  // The bits of a NaN are not promised.
  return x.info.status == y.info.status && x.info.rank == y.info.rank &&
         x.info.sweeps == y.info.sweeps &&
         (lost || (same_bits(x.a, y.a) && same_bits(x.x, y.x) && same_bits(x.p, y.p) &&
                   same_bits(x.w, y.w) && same_bits(x.pivots, y.pivots)));
}

}  // namespace test::solver_calls
