// The operands of `trsm`, `lu_solve` and `cholesky_solve`: their rules, and the in-kernel call.
#pragma once

#include "kobalt/algorithm/triangular.hpp"
#include "kobalt/core/operand.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

KOBALT_INLINE bool is_valid(Side side, Triangle triangle, Diagonal diagonal) {
  return (side == Side::left || side == Side::right) &&
         (triangle == Triangle::lower || triangle == Triangle::upper) &&
         (diagonal == Diagonal::unit || diagonal == Diagonal::non_unit);
}

/// `b` is B as the caller passed it.
KOBALT_INLINE Misfit substitution_misfit(const char* name, Shape a, Shape b,
                                         bool from_right = false) {
  if ((from_right ? b.cols : b.rows) == a.rows) return square_misfit(name, a);
  return {"B", b, from_right ? "n wide" : "n tall", name, a};
}

/// The in-kernel call. `b` is B as the caller passed it.
template <Worker W, Scalar T>
KOBALT_FLATTEN void substitute_in_kernel(const char* routine, const char* name, const W& worker,
                                         const Substitutions<T>& plan, Matrix<const T> a,
                                         Vector<const int> pivots, Matrix<T> b,
                                         bool from_right = false) {
  worker.sync();
  require_fit(routine, substitution_misfit(name, a.shape(), b.shape(), from_right));
  require_data(routine, name, a);
  require_data(routine, "pivots", as_column(pivots));
  require_data(routine, "B", b);
  plan.run(worker, a, pivots, from_right ? b.transposed() : b);
  worker.sync();
}

}  // namespace kobalt::impl::inline KOBALT_ABI
