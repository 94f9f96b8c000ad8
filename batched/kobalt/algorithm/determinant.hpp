// The determinant, as the product of the pivots of an LU, on a matrix that may be destroyed. As in
// linear_system.hpp, there is a first try and a method for any matrix.
// Golub and Van Loan, Matrix Computations, 4th edition, section 3.2.
#pragma once

#include <numbers>

#include "kobalt/algorithm/equilibration.hpp"
#include "kobalt/algorithm/lu.hpp"
#include "kobalt/step/row_scaling.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// It keeps its exponent apart, so that only its end can overflow.
template <Number T>
class PivotProduct {
  using R = Real<T>;

 public:
  PivotRange<T> range;

  KOBALT_INLINE void multiply(const T& pivot) {
    range.take(exponent_field(pivot));
    fraction_ = fraction_of(product(fraction_, fraction_of(pivot)));
  }
  /// `odd` is the parity of the exchanges, and `exponent` that of the factor on the determinant by
  /// which the matrix was scaled.
  KOBALT_INLINE void finish(const Mask<T>& odd, const Index<T>& exponent) {
    fraction_ = select(odd, -fraction_, fraction_);
    exponent_ = exponent_ - exponent;
  }

  KOBALT_INLINE T value() const { return times_power_of_two(fraction_, exponent_); }
  /// Of modulus 1, or else 0.
  KOBALT_INLINE T sign() const {
    return Divisor<T>(T(select(is_zero(fraction_), R(1), modulus())))(fraction_);
  }
  KOBALT_INLINE R log_abs() const {
    return mul_add(number_of<R>(exponent_), R(std::numbers::ln2_v<Float<T>>), logarithm(modulus()));
  }

 private:
  KOBALT_INLINE R modulus() const {
    return ComplexNumber<T> ? square_root(abs2(fraction_)) : magnitude(re(fraction_));
  }
  KOBALT_INLINE T fraction_of(const T& x) {
    if constexpr (WithDerivatives<T>) {  // Those of a zero would overflow.
      if (is_zero(x)) return x;
    }
    const Scaling<T> scaling(exponent_field(x));
    exponent_ = exponent_ + scaling.exponent();
    return scaling.down() * x;
  }

  T fraction_{1};
  Index<T> exponent_{0};
};

/// Elimination with complete pivoting, and the parity of its exchanges. A singular matrix's zero
/// pivot then comes last, where its derivative is all that there is to the determinant's.
template <Worker W, WithDerivatives T>
KOBALT_INLINE bool eliminate_completely(const W& worker, Matrix<T> a) {
  bool odd = false;
  for (int k = 0; k < a.rows; ++k) {
    int row = k;
    int col = k;
    Float<T> best = 0;
    for_each_entry(Thread{}, a.from(k, k).shape(), [&](int i, int j) {
      const Float<T> size = magnitude(value_of<T>(a(k + i, k + j)));
      if (size > best) best = size, row = k + i, col = k + j;
    });
    odd = odd != ((row != k) != (col != k));
    worker.sync();
    exchange_rows(worker, a, k, row);
    worker.sync();
    exchange_rows(worker, a.transposed(), k, col);
    worker.sync();
    lu_step(worker, a, Matrix<T>{}, k);
  }
  return odd;
}

/// Each thread has its own. It stands if its range is narrow.
template <Worker W, Number T>
KOBALT_INLINE PivotProduct<T> try_determinant(const W& worker, Matrix<T> a, int exponent = 0) {
  Mask<T> odd(false);
  if constexpr (WithDerivatives<T>) {
    odd = eliminate_completely(worker, a);
  } else {
    odd = eliminate(worker, a, Matrix<T>{}, {}).odd;
  }
  PivotProduct<T> pivots;
  in_order(worker, a.rows, [&](int k) KOBALT_BODY { pivots.multiply(a(k, k)); });
  pivots.finish(odd, Index<T>(exponent));
  return pivots;
}

/// It stands if the top of its range is finite. `spare` is as for `solve_system`.
template <Worker W, KernelScalar T>
KOBALT_INLINE PivotProduct<T> find_determinant(const W& worker, Matrix<T> a, Vector<T> spare) {
  using F = Format<Float<T>>;
  const int top = largest_exponent(worker, a);
  const int least = diagonal_range(worker, a).least;
  const bool ordinary =
      top - least <= diagonal_slack<T> && least > F::bias / 2 && top < F::special - growth_headroom;
  worker.sync();
  int exponent = 0;
  if (!ordinary && top < F::special) {
    // The first entry carries the exponent to the other threads, and is then put back.
    T first(0);
    worker.once([&] {
      const int total = equilibrate(a, Matrix<T>{}, spare);
      first = a(0, 0);
      StoredInteger<int>(bytes_of(a.row(0)).data).set(total);
    });
    worker.sync();
    exponent = StoredInteger<int>(bytes_of(a.row(0)).data).get();
    worker.sync();
    worker.once([&] { a(0, 0) = first; });
    worker.sync();
  }
  PivotProduct<T> pivots = try_determinant(worker, a, exponent);
  if (top == F::special) pivots.range.take(top);
  return pivots;
}

/// One copy of it serves all small sizes.
template <KernelScalar T>
KOBALT_RARE PivotProduct<T> find_small_determinant(Matrix<T> a) {
  return find_determinant(Thread{}, a, {});
}

}  // namespace kobalt::impl::inline KOBALT_ABI
