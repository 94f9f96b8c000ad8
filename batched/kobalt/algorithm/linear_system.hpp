// Square systems, inverses and determinants, by LU on a matrix that may be destroyed.
// Golub and Van Loan, Matrix Computations, 4th edition, sections 3.2 and 3.4.
#pragma once

#include "kobalt/algorithm/lu.hpp"
#include "kobalt/algorithm/triangular.hpp"
#include "kobalt/step/shift.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// x holds B, and becomes A^-1 B. The caller synchronises afterwards.
template <Worker W, Number T>
KOBALT_INLINE Outcome<T> solve_system(const W& worker, Matrix<T> a, Matrix<T> x) {
  const Shift<T> of_a = shift_into_range(worker, a, growth_headroom);
  const Shift<T> of_b = shift_into_range(worker, x, solution_headroom<T>);
  const Mask<T> regular = eliminate(worker, a, x, {}).regular;
  substitute(worker, a.as_const(), {false}, x);
  shift_entries(worker, x, of_a.exponent - of_b.exponent);
  // A pivot that overflowed would leave zeros in x, and any other overflow NaN or Inf.
  const Mask<T> pivots_finite = is_finite(worker, as_column(a.diagonal()));
  const Mask<T> x_finite = is_finite(worker, x);
  const Mask<T> finite = of_a.finite && of_b.finite && (!regular || (pivots_finite && x_finite));
  worker.sync();
  if (!all(finite && regular)) fill_nan_if(worker, !(finite && regular), x);
  return direct_outcome<T>(finite, regular, Status::singular);
}

/// The product of the pivots. It keeps its exponent apart, so that only its end can overflow.
template <Number T>
class PivotProduct {
 public:
  /// Takes in a pivot of the matrix that was shifted by `shift`.
  KOBALT_INLINE void multiply(const T& pivot, const Shift<T>& shift) {
    fraction_ = fraction_of(product(fraction_, fraction_of(pivot)));
    exponent_ = exponent_ - shift.exponent;
  }

  /// `odd` is the parity of the exchanges.
  KOBALT_INLINE Outcome<T> conclude(const Mask<T>& odd, const Shift<T>& shift,
                                    T& determinant) const {
    determinant = times_power_of_two(select(odd, -fraction_, fraction_), exponent_);
    const Mask<T> finite =
        shift.finite && exponent_field(determinant) < Index<T>(Format<Float<T>>::special);
    set_nan_if(!finite, determinant);
    return direct_outcome<T>(finite);
  }

 private:
  KOBALT_INLINE T fraction_of(const T& x) {
    const Scaling<T> scaling(exponent_field(x));
    exponent_ = exponent_ + scaling.exponent();
    return scaling.down() * x;
  }

  T fraction_{1};
  Index<T> exponent_{0};
};

/// `determinant` is each thread's own.
template <Worker W, Number T>
KOBALT_INLINE Outcome<T> find_determinant(const W& worker, Matrix<T> a, T& determinant) {
  const Shift<T> shift = shift_into_range(worker, a, growth_headroom);
  const Mask<T> odd = eliminate(worker, a, Matrix<T>{}, {}).odd;
  PivotProduct<T> pivots;
  in_order(worker, a.rows, [&](int k) { pivots.multiply(a(k, k), shift); });
  return pivots.conclude(odd, shift, determinant);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
