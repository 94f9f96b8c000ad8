// Square systems, by LU on a matrix that may be destroyed.
// Golub and Van Loan, Matrix Computations, 4th edition, sections 3.2 and 3.4.
//
// `try_system` is for a copy of the problem: it does least, and succeeds only where nothing is in
// doubt. `solve_system` takes any matrix.
#pragma once

#include "kobalt/algorithm/equilibration.hpp"
#include "kobalt/algorithm/lu.hpp"
#include "kobalt/algorithm/noise_pivot.hpp"
#include "kobalt/algorithm/triangular.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// What is known of B.
enum class KnownSides : bool { any, identity };

/// `eliminate`, once each equation is lifted to the common level. It need not keep L.
template <Worker W, Number T>
KOBALT_INLINE void eliminate_lifted(const W& worker, Matrix<T> a, Matrix<T> b, KnownSides sides) {
  const auto lift = [&](int i) KOBALT_BODY {
    const Real<T> factor = lift_for<T>(largest_field_in(a.row(i)));
    scale_equation(a, sides == KnownSides::any ? b : Matrix<T>{}, i, factor);
    if (sides == KnownSides::identity) b(i, i) = T(factor);
  };
  if constexpr (Sequential<W>) {
    in_order(worker, a.rows, lift);
  } else {
    worker.for_each(a.rows, lift);
  }
  worker.sync();
  eliminate(worker, a, b, {});
}

/// x holds B, and becomes A^-1 B. The caller synchronises afterwards.
template <Worker W, Number T>
KOBALT_INLINE Outcome<T> try_system(const W& worker, Matrix<T> a, Matrix<T> x, KnownSides sides) {
  eliminate_lifted(worker, a, x, sides);
  substitute(worker, a.as_const(), {false}, x);
  PivotRange<T> pivots = diagonal_range(worker, a);
  pivots.take(Index<T>(common_level<T>));
  const Mask<T> x_finite = is_finite(worker, x);
  return first_try<T>(pivots.is_narrow() && x_finite);
}

/// The same. `spare` has `notes_size` scalars, or none.
template <Worker W, KernelScalar T>
KOBALT_INLINE Report solve_system(const W& worker, Matrix<T> a, Matrix<T> x, Vector<T> spare,
                                  const SolveOptions& options) {
  using F = Format<Float<T>>;
  const int level = level_ordinary_equations(worker, a, x);
  const bool ordinary = level > 0;
  bool finite = ordinary || (is_finite(worker, a) && is_finite(worker, x));
  bool regular = true;
  if (finite) {
    if (!ordinary) {
      worker.sync();
      worker.once([&] { equilibrate(a, x, spare); });
      worker.sync();
    }
    regular = eliminate(worker, a, x, {}, ordinary ? 0 : assigned_favour).regular;
    substitute(worker, a.as_const(), {false}, x);
    PivotRange<T> pivots = diagonal_range(worker, a);
    // A pivot that overflowed would leave zeros in x, and any other overflow NaN or Inf.
    const bool pivots_finite = pivots.most < F::special;
    pivots.take(level);
    if (regular && pivots_finite && !options.allow_near_singular &&
        !(ordinary && pivots.is_narrow()))
      regular =
          !is_zero(found_once(worker, a.row(0), [&] { return T(has_noise_pivot(a) ? 0 : 1); }));
    finite = !regular || (pivots_finite && is_finite(worker, x));
  }
  worker.sync();
  if (!finite || !regular) fill_nan_if(worker, true, x);
  return direct_outcome<T>(finite, regular, Status::singular);
}

/// For a worker whose barriers take in other matrices: the first try, and then only the verdict on
/// what that leaves in doubt. It says whether x is the solution, and not NaN.
template <Worker W, Scalar T>
KOBALT_INLINE bool solve_in_step(const W& worker, Matrix<T> a, Matrix<T> x) {
  const bool sure = try_system(worker, a, x, KnownSides::any).converged;
  worker.sync();
  worker.once([&] {
    if (!sure && !(is_finite(Thread{}, a) && is_finite(Thread{}, x) && !has_noise_pivot(a)))
      fill_nan_if(Thread{}, true, x);
  });
  worker.sync();
  const bool solved = is_finite(worker, x);
  worker.sync();
  return solved;
}

/// One copy of it serves all small sizes.
template <KernelScalar T>
KOBALT_RARE Report solve_small_system(Matrix<T> a, Matrix<T> x, SolveOptions options) {
  return solve_system(Thread{}, a, x, {}, options);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
