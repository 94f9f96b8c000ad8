// The determinant, as the product of the pivots of an LU, on a matrix that may be destroyed. As in
// linear_system.hpp, there is a first try and a method for any matrix.
// Golub and Van Loan, Matrix Computations, 4th edition, section 3.2.
// LAPACK has no counterpart; LINPACK's is gedi.
#pragma once

#include <numbers>

#include "kobalt/algorithm/equilibration.hpp"
#include "kobalt/algorithm/linear_system.hpp"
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

/// Each thread has its own. `places` and `on_diagonal` are as for `eliminate`.
template <Worker W, Number T>
KOBALT_INLINE PivotProduct<T> product_of_pivots(
    const W& worker, Matrix<T> a, [[maybe_unused]] Vector<Place<T, int>> places = {},
    [[maybe_unused]] const Mask<T>& on_diagonal = Mask<T>(false)) {
  Mask<T> odd(false);
  if constexpr (WithDerivatives<T>) {
    odd = eliminate_completely(worker, a);
  } else {
    odd = eliminate(worker, a, Matrix<T>{}, places, 0, on_diagonal).odd;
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

/// Whether the elimination has left the determinant most of its digits. The error is about epsilon
/// times the spectral radius of |(L U)^-1| |L| |U|, which no scaling changes. As in `refine`, two
/// probes estimate that. r and w are workspace.
template <Worker W, Number T>
KOBALT_INLINE Mask<T> has_stable_factors(const W& worker, Matrix<const T> lu, Vector<T> r,
                                         Vector<Real<T>> w) {
  using R = Real<T>;
  using I = Index<T>;
  const int n = lu.rows;
  const auto each = [&](const auto& f) KOBALT_BODY {
    worker.for_each(n, f);
    worker.sync();
  };
  each([&](int j) KOBALT_BODY { w[j] = Scaling<T>(exponent_field(lu(j, j))).down(); });
  KOBALT_NO_UNROLL
  for (int probe = 0; probe < 2; ++probe) {
    if (probe > 0) each([&](int j) KOBALT_BODY { w[j] = w[j] + pivot_size(r[j]); });
    each([&](int i) KOBALT_BODY {
      R sum(0);
      for (int j = i; j < n; ++j) sum = mul_add(pivot_size(lu(i, j)), R(w[j]), sum);
      r[i] = T(sum);
    });
    in_order(worker, n - 1, [&](int step) KOBALT_BODY {
      const int k = n - 2 - step;
      for_each_from(worker, k + 1, n, [&](int i) KOBALT_BODY {
        r[i] = T(mul_add(pivot_size(lu(i, k)), re(r[k]), re(r[i])));
      });
      worker.sync();
    });
    each([&](int i) KOBALT_BODY { r[i] = scattered<R>(i) * r[i]; });
    solve_with_factors(worker, lu, r);
  }
  const auto is_noise = [&](int i) KOBALT_BODY {
    return select(pivot_size(r[i]) < R(1 << suspect_bits<T>) * w[i], I(0), I(1));
  };
  return field_range<T>(worker, n, is_noise).most == I(0);
}

template <Worker W, Number T>
KOBALT_INLINE TriedDeterminant<T> try_determinant_in(const W& worker, Matrix<T> a,
                                                     Vector<Real<T>> factors, Vector<T> spare) {
  using R = Real<T>;
  using I = Index<T>;
  // Derivatives would overflow in lifted rows.
  const RowScaling<T> rows =
      WithDerivatives<T> ? RowScaling<T>{Mask<T>(true), Mask<T>(true)}
                         : choose_row_factors(worker, a.as_const(), factors, real_parts(spare));
  Mask<T> on_diagonal(false);
  if constexpr (SeeksLeadingDiagonal<W>)
    on_diagonal = has_leading_diagonal(worker, a.as_const(), !rows.level);
  I exponent(0);
  if (!KOBALT_LIKELY(!any_at_work(worker, !rows.uniform))) {
    const auto factor = [&](int i)
                            KOBALT_BODY { return select(rows.uniform, R(1), R(factors[i])); };
    worker.for_each(a.rows, [&](int i) KOBALT_BODY { scale_equation(a, {}, i, factor(i)); });
    in_order(worker, a.rows, [&](int i) KOBALT_BODY {
      exponent = exponent + exponent_field(factor(i)) - I(Format<Float<T>>::bias);
    });
    worker.sync();
  }
  // Threads that share the elimination may keep L only with its exchanges, and at a cost. They do
  // so where the rows or the diagonal foretell a second look.
  Mask<T> needs_l(true);
  PivotProduct<T> pivots;
  if constexpr (Sequential<W>) {
    pivots = product_of_pivots(worker, a, {}, on_diagonal);
  } else {
    const FieldRange<T> diagonal = diagonal_range(worker, a);
    needs_l = !rows.level || !is_in_range(diagonal) || !is_narrow(diagonal);
    worker.sync();
    pivots = any_at_work(worker, needs_l)
                 ? product_of_pivots(worker, a, as_pivots(spare), on_diagonal)
                 : product_of_pivots(worker, a);
  }
  pivots.finish(Mask<T>(false), exponent);
  const Mask<T> in_range = is_in_range(pivots.range);
  const Mask<T> suspect = has_suspect_pivot(worker, a, pivots.range);
  Mask<T> sure =
      has_steady_diagonal(worker, a.as_const(), on_diagonal) || !(suspect || on_diagonal);
  if constexpr (!WithDerivatives<T>) {
    if (!KOBALT_LIKELY(!any_at_work(worker, in_range && !sure && needs_l))) {
      const Mask<T> stable = has_stable_factors(worker, a.as_const(), spare, factors);
      sure = sure || (stable && needs_l);
    }
  }
  return {pivots, in_range && sure};
}

/// The first try, which scales the rows if they differ in size. It takes 2 n scalars of `arena`.
template <Worker W, Number T>
KOBALT_INLINE TriedDeterminant<T> try_determinant(const W& worker, Matrix<T> a,
                                                  [[maybe_unused]] Arena<T> arena) {
  if constexpr (constexpr int n = bound_of<W>; n > 0) {
    Real<T> factors[n];
    T spare[n];
    return try_determinant_in(worker, a, slice(factors), slice(spare));
  } else {
    const Vector<Real<T>> factors = real_parts(arena.vector(a.rows));
    return try_determinant_in(worker, a, factors, arena.vector(a.rows));
  }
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
