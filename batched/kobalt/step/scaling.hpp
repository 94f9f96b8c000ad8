// Scaling a matrix by one exact power of two, so that no square overflows or matters when it
// underflows. The same pass finds NaN and Inf.
// LAPACK's drivers do the like with lange and lascl.
#pragma once

#include "kobalt/core/bits.hpp"
#include "kobalt/worker/loops.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Brings the largest entry into [1, 4). A matrix of subnormals stays below 1, where epsilon stands
/// for denorm_min: so thresholds take a scaled norm to be at least `least_norm`.
template <Number T>
class Scaling {
  using R = Real<T>;
  using I = Index<T>;
  using F = Format<Float<T>>;

 public:
  static constexpr Float<T> least_norm = 0.25;

  /// `top` is the largest exponent field in the matrix.
  KOBALT_INLINE explicit Scaling(const I& top)
      : finite_(top < I(F::special)), field_(larger(smaller(top, I(F::special - 2)), I(1))) {}

  KOBALT_INLINE Mask<T> finite() const { return finite_; }
  KOBALT_INLINE R down() const {
    return power_of_two(I(2 * F::bias) - field_, std::type_identity<R>{});
  }
  KOBALT_INLINE R up() const { return power_of_two(field_, std::type_identity<R>{}); }

  /// That of `up()`.
  KOBALT_INLINE I exponent() const { return field_ - I(F::bias); }

  /// A scaled entry. A matrix with NaN or Inf goes on as zeros, so no iteration ever meets them.
  KOBALT_INLINE T apply(const T& x) const { return select(finite_, down() * x, T(0)); }

  /// An absolute tolerance in scaled units, kept finite.
  KOBALT_INLINE double tolerance(double absolute) const {
    constexpr double above_any_entry = 1 << 30;
    const std::type_identity<Float<T>> plain;
    return absolute / above_any_entry < power_of_two(field_, plain)
               ? absolute * power_of_two(2 * F::bias - field_, plain)
               : above_any_entry;
  }

  /// Whether a result with this exponent field stays finite when it is scaled back.
  KOBALT_INLINE Mask<T> can_restore(const I& field) const {
    return finite_ && field + field_ < I(F::special + F::bias);
  }

 private:
  Mask<T> finite_;
  I field_;
};

/// The largest `field(i, j)` over those entries of a matrix.
template <Number T, Worker W, class Field>
KOBALT_INLINE Index<T> largest_field_of(const W& worker, Shape a, Entries which,
                                        const Field& field) {
  using I = Index<T>;
  // The diagonal stands in for what lies above it, so that no load waits for a branch.
  [[maybe_unused]] const auto field_near = [&](int i, int j) KOBALT_BODY {
    return field(i, which == Entries::all ? j : smaller(i, j));
  };
  if constexpr (requires { worker.largest_field(0); }) {
    int top = 0;
    for_each_entry(worker, a, [&](int i, int j) { top = larger(top, field_near(i, j)); });
    return worker.largest_field(top);
  } else {
    if constexpr (Scalar<std::remove_const_t<T>> && requires { largest_by_votes(worker, 0); }) {
      // Past this size, the votes cost less than for each of a team's threads to read it all.
      if (std::int64_t{a.rows} * a.cols > 1024) {
        constexpr int at_once = 8;
        int top = 0;
        for_each_entry(worker, {divide_up(a.rows, at_once), a.cols}, [&](int part, int j) {
          unrolled<at_once>([&](int t) {
            top = larger(top, field_near(smaller(part * at_once + t, a.rows - 1), j));
          });
        });
        return largest_by_votes(worker, top);
      }
    }
    return worker.inner().template largest<I>(a.rows, [&](int i, I& top) {
      for (int j = 0; j < (which == Entries::all ? a.cols : i + 1); ++j)
        top = larger(top, field(i, j));
    });
  }
}

template <Worker W, Number T>
KOBALT_INLINE Index<T> largest_exponent(const W& worker, Matrix<T> a,
                                        Entries which = Entries::all) {
  if constexpr (Packed<T>) {  // The conversion to an index is most of the cost, so it comes last.
    Real<T> top(0);
    const auto raise = [&](int i, int j) KOBALT_BODY { top = larger(top, leading_power(a(i, j))); };
    for_each_entry(std::conditional_t<Sequential<W>, W, Thread>{}, a.shape(), which, raise);
    return exponent_field(top);
  } else {
    return largest_field_of<T>(worker, a.shape(), which,
                               [&](int i, int j) KOBALT_BODY { return exponent_field(a(i, j)); });
  }
}

template <Worker W, Number T>
KOBALT_INLINE Mask<T> is_finite(const W& worker, Matrix<T> a, Entries which = Entries::all) {
  return largest_exponent(worker, a, which) < Index<T>(Format<Float<T>>::special);
}

/// Writes the scaled `from` to `to`, which may be the same matrix.
template <Worker W, Number T>
KOBALT_INLINE Scaling<T> copy_scaled(const W& worker, Matrix<const T> from, Matrix<T> to) {
  if (goes_by_columns<W>(to)) {
    from = from.transposed();
    to = to.transposed();
  }
  const Scaling<T> scaling(largest_exponent(worker, from));
  worker.sync();
  for_each_entry(worker, to.shape(), [&](int i, int j) { to(i, j) = scaling.apply(from(i, j)); });
  worker.sync();
  return scaling;
}

/// The power of two whose square brings a number with this exponent field to about 1.
template <RealNumber R>
KOBALT_INLINE R half_scale(const Index<R>& field) {
  return power_of_two((Index<R>(3 * Format<Float<R>>::bias) - field) / Index<R>(2),
                      std::type_identity<R>{});
}

template <RealNumber R>
KOBALT_INLINE Mask<R> is_extreme_field(const Index<R>& field) {
  constexpr int bias = Format<Float<R>>::bias;
  return field < Index<R>(bias - bias / 4) || field > Index<R>(bias + bias / 4);
}

/// Whether a column with this squared norm must be scaled before it is squared again.
template <RealNumber R>
KOBALT_INLINE Mask<R> is_extreme(const R& norm2) {
  return is_extreme_field<R>(exponent_field(norm2));
}

/// Scales an extreme column by a power of two, and returns the factor that undoes it.
template <class Inner, Number T>
KOBALT_INLINE Real<T> scale_if_extreme(const Inner& inner, Vector<T> column) {
  using I = Index<T>;
  const Mask<T> extreme = is_extreme(squared_norm(inner, column));
  if (!any(extreme)) return Real<T>(1);
  const I top = inner.template largest<I>(
      column.size, [&](int i, I& most) { most = larger(most, exponent_field(column[i])); });
  const Scaling<T> scaling(select(extreme, top, I(Format<Float<T>>::bias)));
  inner.for_each(column.size, [&](int i) { column[i] = scaling.down() * column[i]; });
  return scaling.up();
}

template <Worker W, Number T>
KOBALT_INLINE void fill_nan_if(const W& worker, const Mask<T>& mask, Matrix<T> a) {
  for_each_entry(worker, a.shape(), [&](int i, int j) { set_nan_if(mask, a(i, j)); });
}

}  // namespace kobalt::impl::inline KOBALT_ABI
