// Hermitian eigenproblems in the registers of a group of lanes. A + shift I is positive definite,
// so its left singular vectors are A's eigenvectors, and one-sided Jacobi finds them without a V.
#pragma once

#include "kobalt/algorithm/hermitian_eigen.hpp"
#include "kobalt/kernel/lane_jacobi.hpp"
#include "kobalt/step/grading.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// For n up to M, which is no more than N.
template <Scalar T, int M, int N, Lanes G>
class LaneEigen : LaneJacobi<T, M, N, 0, G> {
  using Base = LaneJacobi<T, M, N, 0, G>;
  using R = Real<T>;
  using Column = typename Base::Column;

 public:
  KOBALT_LANE explicit LaneEigen(const G& group) : Base(group) {}

  /// It leaves alone a matrix that `is_graded_hermitian` or has several small values, unless the
  /// cap is too low for the fallback.
  KOBALT_LANE Result<T> solve(Matrix<const T> a, Vector<R> w, Matrix<T> v,
                              const Stopping& stopping) {
    const int n = a.rows;
    const Scaling<T> scaling = this->template load<true>(a.shape(), [&](int i, int j) {
      T x = hermitian_entry(a, i, j);
      if (ComplexNumber<T> && i == j) set_nan_if(hermitian_field(a, i, i) == Format<R>::special, x);
      return x;
    });
    const bool hard =
        this->group_.any(this->spread_ >= graded_bits - 1) && !is_low_cap(stopping, n);
    if (!this->group_.stay(!hard)) return first_try<T>(false);
    const R shift = Base::shift_for(this->total2());
    this->each_column([&](Column& column, int j) {
      each<Base::a_rows>([&](int i) {
        if (this->row(i) == j && j < n) column.entry[i] += shift;
      });
    });
    // A cosine here stands for an error of that times the shift, which may be far above the 2-norm.
    const auto [sweeps, converged] = this->iterate(a.shape(), stopping, 2 + R(n) / 8);

    // Columns that only pad the matrix are zero, and sort last.
    constexpr R padding = -std::numeric_limits<R>::max();
    bool small = false;
    int close = 0;  // small values that are more than rounding errors
    this->each_column([&](Column& column, int) {
      const bool pads = !(column.norm2 > 0);
      const R factor = pads ? R(0) : roots(column.norm2).inverse;
      each<Base::a_rows>([&](int i) { column.entry[i] = factor * column.entry[i]; });
      column.norm2 = pads ? padding : square_root(column.norm2) - shift;
      small = small || Base::is_small(column.norm2, shift);
      close += static_cast<int>(Base::is_small(column.norm2, shift) &&
                                magnitude(column.norm2) > 32 * epsilon<T> * shift);
    });
    // The shift mixes the vectors of two such values, and no quotient mends that.
    const bool mixed = sum_across<1, Base::pairs>(this->group_, close) > 1 && !v.empty();
    if (!this->group_.stay(!mixed || is_low_cap(stopping, n))) return first_try<T>(false);
    const G all = this->group_;
    if (this->group_.stay(this->group_.any(small && scaling.finite())))
      take_quotients(a, scaling, shift);
    this->group_ = all;
    this->group_.sync();  // v may be in a's place.

    this->sort();
    int top = 0;
    this->each_column([&](Column& column, int) {
      column.place = column.place < n ? n - 1 - column.place : N;
      column.norm2 = column.place < n ? column.norm2 / Base::headroom : 0;
      top = larger(top, exponent_field(column.norm2));
    });
    const bool finite = scaling.can_restore(largest_across<1, G::width>(this->group_, top));
    this->each_column([&](Column& column, int) {
      if (column.place >= n) return;
      R value = column.norm2 * scaling.up();
      set_nan_if(!finite, value);
      if (this->part_ == 0) w[column.place] = value;
      this->store(column, 0, Base::a_rows, v, finite);
    });
    return {sweeps, converged, finite};
  }

 private:
  /// Replaces each small value, which is in its column's `norm2`, by the Rayleigh quotient.
  KOBALT_LANE void take_quotients(Matrix<const T> a, const Scaling<T>& scaling, R shift) {
    R quotients[2] = {};
    KOBALT_NO_UNROLL
    for (int j = 0; j < a.rows; ++j) {
      T sums[2] = {};
      T own[2] = {};
      each<Base::a_rows>([&](int i) {
        const int row = this->row(i);
        const T entry = row < a.rows ? scaling.down() * hermitian_entry(a, j, row) : T(0);
        each<2>([&](int t) {
          const T x = t == 0 ? this->x_.entry[i] : this->y_.entry[i];
          sums[t] = mul_add(entry, x, sums[t]);
          own[t] = row == j ? x : own[t];
        });
      });
      each<2>(
          [&](int t) { quotients[t] += re(product(conjugate(own[t]), this->over_rows(sums[t]))); });
    }
    each<2>([&](int t) {
      const R quotient = Base::headroom * this->over_rows(quotients[t]);
      R& value = t == 0 ? this->x_.norm2 : this->y_.norm2;
      value = Base::is_small(value, shift) ? quotient : value;
    });
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
