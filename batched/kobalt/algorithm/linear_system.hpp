// Square systems, inverses and determinants, by LU on a matrix that may be destroyed.
#pragma once

#include "kobalt/algorithm/lu.hpp"
#include "kobalt/algorithm/shift.hpp"
#include "kobalt/algorithm/triangular.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// x holds B, and becomes A^-1 B. The caller synchronises afterwards.
template <int Bound = 0, Worker W, Number T>
KOBALT_INLINE Outcome<T> solve_system(const W& worker, Matrix<T> a, Matrix<T> x) {
  const Shift<T> of_a = leave_room(worker, a, room_to_grow);
  const Shift<T> of_b = leave_room(worker, x, room_to_solve<T>);
  const Mask<T> regular = eliminate<Bound>(worker, a, x, {}).regular;
  substitute<Bound>(worker, a.as_const(), {false}, x);
  shift_entries(worker, x, of_a.exponent - of_b.exponent);
  // A pivot that overflowed would leave zeros in x, and any other overflow NaN or Inf.
  const Mask<T> pivots_finite = is_finite(worker, as_column(a.diagonal()));
  const Mask<T> x_finite = is_finite(worker, x);
  const Mask<T> finite = of_a.finite && of_b.finite && (!regular || (pivots_finite && x_finite));
  worker.sync();
  if (!all(finite && regular)) fill_nan_if(worker, !(finite && regular), x);
  return direct_outcome<T>(finite, regular, Status::singular);
}

/// Every thread gets the result. The product keeps its exponent apart, so that only its end can
/// overflow.
template <int Bound = 0, Worker W, Number T>
KOBALT_INLINE Outcome<T> find_determinant(const W& worker, Matrix<T> a, T& determinant) {
  using I = Index<T>;
  const Shift<T> shift = leave_room(worker, a, room_to_grow);
  T fraction = select(eliminate<Bound>(worker, a, Matrix<T>{}, {}).odd, T(-1), T(1));
  I exponent(0);
  const auto fraction_of = [&](const T& x) {
    const Scaling<T> scaling(exponent_field(x));
    exponent = exponent + scaling.exponent();
    return scaling.down() * x;
  };
  in_order<Bound>(a.rows, [&](int k) {
    fraction = fraction_of(product(fraction, fraction_of(a(k, k))));
    exponent = exponent - shift.exponent;
  });
  T result = times_power_of_two(fraction, exponent);
  const Mask<T> finite = shift.finite && exponent_field(result) < I(Format<Float<T>>::special);
  set_nan_if(!finite, result);
  determinant = result;
  return direct_outcome<T>(finite);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
