// The determinant, as the product of the pivots of an LU, on a matrix that may be destroyed. As in
// linear_system.hpp, there is a first try and a method for any matrix.
// Golub and Van Loan, Matrix Computations, 4th edition, section 3.2.
#pragma once

#include <numbers>

#include "kobalt/algorithm/equilibration.hpp"
#include "kobalt/algorithm/lu.hpp"
#include "kobalt/step/leading_diagonal.hpp"
#include "kobalt/step/row_scaling.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// It keeps its exponent apart, so that only its end can overflow.
template <Number T>
class PivotProduct {
  using R = Real<T>;

 public:
  FieldRange<T> range;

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

/// Each thread has its own. `on_diagonal` is as for `eliminate`, where the worker seeks that.
template <Worker W, Number T>
KOBALT_INLINE PivotProduct<T> product_of_pivots(
    const W& worker, Matrix<T> a, [[maybe_unused]] const Mask<T>& on_diagonal = Mask<T>(false)) {
  Mask<T> odd(false);
  if constexpr (WithDerivatives<T>) {
    odd = eliminate_completely(worker, a);
  } else if constexpr (SeeksLeadingDiagonal<W>) {
    odd = eliminate(worker, a, Matrix<T>{}, {}, 0, on_diagonal).odd;
  } else {
    odd = eliminate(worker, a, Matrix<T>{}, {}).odd;
  }
  PivotProduct<T> pivots;
  in_order(worker, a.rows, [&](int k) KOBALT_BODY { pivots.multiply(a(k, k)); });
  pivots.finish(odd, Index<T>(0));
  return pivots;
}

template <Number T>
struct TriedDeterminant {
  PivotProduct<T> pivots;
  Mask<T> sure;
};

/// The first try, which scales the rows if they differ in size. It takes 2 n scalars of `arena`.
template <Worker W, Number T>
KOBALT_INLINE TriedDeterminant<T> try_determinant(const W& worker, Matrix<T> a,
                                                  [[maybe_unused]] Arena<T> arena) {
  using R = Real<T>;
  using I = Index<T>;
  Mask<T> on_diagonal(false);
  const auto scale_rows = [&](Vector<R> factors, Vector<R> weights) KOBALT_BODY {
    // Derivatives would overflow in lifted rows.
    const RowScaling<T> rows = WithDerivatives<T>
                                   ? RowScaling<T>{Mask<T>(true), Mask<T>(true)}
                                   : choose_row_factors(worker, a.as_const(), factors, weights);
    if constexpr (SeeksLeadingDiagonal<W>)
      on_diagonal = has_leading_diagonal(a.as_const(), !rows.level);
    I exponent(0);
    if (KOBALT_LIKELY(!any_at_work(worker, !rows.uniform))) return exponent;
    const auto factor = [&](int i)
                            KOBALT_BODY { return select(rows.uniform, R(1), R(factors[i])); };
    worker.for_each(a.rows, [&](int i) KOBALT_BODY { scale_equation(a, {}, i, factor(i)); });
    in_order(worker, a.rows, [&](int i) KOBALT_BODY {
      exponent = exponent + exponent_field(factor(i)) - I(Format<Float<T>>::bias);
    });
    worker.sync();
    return exponent;
  };
  I exponent(0);
  if constexpr (constexpr int n = bound_of<W>; n > 0) {
    R factors[n];
    R weights[n];
    exponent = scale_rows(slice(factors), slice(weights));
  } else {
    exponent = scale_rows(real_parts(arena.vector(a.rows)), real_parts(arena.vector(a.rows)));
  }
  PivotProduct<T> pivots = product_of_pivots(worker, a, on_diagonal);
  pivots.finish(Mask<T>(false), exponent);
  const Mask<T> suspect = has_suspect_pivot(worker, a, pivots.range);
  const Mask<T> steady = has_steady_diagonal(a.as_const(), on_diagonal);
  return {pivots, is_in_range(pivots.range) && (steady || !(suspect || on_diagonal))};
}

/// It stands if the top of its range is finite. `notes` is as for `solve_system`.
template <Worker W, KernelScalar T>
KOBALT_INLINE PivotProduct<T> find_determinant(const W& worker, Matrix<T> a, Vector<T> notes) {
  using F = Format<Float<T>>;
  const int top = largest_exponent(worker, a);
  const int least = diagonal_range(worker, a).least;
  const bool ordinary =
      top - least <= diagonal_slack<T> && least > F::bias / 2 && top < F::special - growth_headroom;
  worker.sync();
  Equilibrated scaled{};
  if (!ordinary && top < F::special && notes.size > 0) {
    scaled = equilibrate(worker, a, Matrix<T>{}, {bytes_of(notes), a.rows});
  } else if (!ordinary && top < F::special && a.rows > 0) {
    // The first entry carries the result to the other threads, and is then put back.
    const StoredInteger<int> posted(bytes_of(a.row(0)).data);
    T first(0);
    worker.once([&] {
      const Equilibrated own = equilibrate_alone(a, Matrix<T>{});
      first = a(0, 0);
      posted.set(2 * own.exponent + static_cast<int>(own.odd));
    });
    worker.sync();
    scaled = {posted.get() >> 1, (posted.get() & 1) != 0};
    worker.sync();
    worker.once([&] { a(0, 0) = first; });
    worker.sync();
  }
  PivotProduct<T> pivots = product_of_pivots(worker, a);
  pivots.finish(scaled.odd, scaled.exponent);
  if (top == F::special) pivots.range.take(top);
  return pivots;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
