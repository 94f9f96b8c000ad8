// Hermitian eigenproblems in the registers of a group of lanes. A + shift I is positive definite,
// so its left singular vectors are A's eigenvectors, and one-sided Jacobi finds them without a V.
#pragma once

#include "kobalt/algorithm/hermitian_eigen.hpp"
#include "kobalt/kernel/lane_jacobi.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// For n up to M, which is no more than N.
template <Scalar T, int M, int N, Lanes G>
class LaneEigen : LaneJacobi<T, M, N, 0, G> {
  using Base = LaneJacobi<T, M, N, 0, G>;
  using R = Real<T>;
  using Column = typename Base::Column;

 public:
  KOBALT_LANE explicit LaneEigen(const G& group) : Base(group) {}

  KOBALT_LANE Outcome<T> solve(Matrix<const T> a, Vector<R> w, Matrix<T> v,
                               const Stopping& stopping) {
    const int n = a.rows;
    const Scaling<T> scaling = this->load(a.shape(), [&](int i, int j) {
      T x = hermitian_entry(a, i, j);
      if (ComplexNumber<T> && i == j) set_nan_if(hermitian_field(a, i, i) == Format<R>::special, x);
      return x;
    });
    const R shift = Base::shift_for(this->total2());
    this->each_column([&](Column& column, int j) {
      each<Base::a_rows>([&](int i) {
        if (this->row(i) == j && j < n) column.entry[i] += shift;
      });
    });
    // A cosine here stands for an error of that times the shift, which may be far above the 2-norm.
    const auto [sweeps, converged] = this->iterate(a.shape(), stopping, 2 + R(n) / 8);

    this->sort();
    int top = 0;
    R values[2];
    this->each_column([&](Column& column, int j) {
      column.place = column.place < n ? n - 1 - column.place : N;
      values[j % 2] = column.place < n ? (square_root(column.norm2) - shift) / Base::headroom : 0;
      top = larger(top, exponent_field(values[j % 2]));
    });
    const bool finite = scaling.can_restore(largest_across<1, G::width>(this->group_, top));
    this->each_column([&](Column& column, int j) {
      if (column.place >= n) return;
      R value = values[j % 2] * scaling.up();
      set_nan_if(!finite, value);
      if (this->part_ == 0) w[column.place] = value;
      const R factor = roots(column.norm2).inverse;
      each<Base::a_rows>([&](int i) { column.entry[i] = factor * column.entry[i]; });
      this->store(column, 0, Base::a_rows, v, finite);
    });
    return {sweeps, converged, finite};
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
