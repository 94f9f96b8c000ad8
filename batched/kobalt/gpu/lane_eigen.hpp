// Hermitian eigenproblems in the registers of a group of lanes. A + shift I is positive definite,
// so its left singular vectors are A's eigenvectors, and one-sided Jacobi finds them without a V.
#pragma once

#include "kobalt/algorithm/eigen_batch.hpp"
#include "kobalt/gpu/svd_kernels.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

template <Scalar T, int N, int Parts, Lanes G>
class LaneEigen : LaneSvd<T, N, N, Parts, false, G> {
  using Base = LaneSvd<T, N, N, Parts, false, G>;
  using R = Real<T>;
  using Column = typename Base::Column;

 public:
  using Base::Base;

  KOBALT_LANE Info solve(Matrix<const T> a, Vector<R> w, Matrix<T> v, const Stopping& stopping) {
    const int n = a.rows;
    const Scaling<T> scaling = this->load(a.shape(), [&](int i, int j) {
      T x = hermitian_entry(a, i, j);
      // The imaginary part of the diagonal is dropped, but not a NaN or Inf in it.
      if (ComplexNumber<T> && i == j) set_nan_if(exponent_field(a(i, i)) == Format<R>::special, x);
      return x;
    });
    // The norm bounds every eigenvalue, and the margin keeps each column well above the floor.
    const R shift =
        larger(R(1.125) * square_root(this->total2()), Scaling<T>::least_norm * Base::headroom);
    each_column([&](Column& column, int j) {
      unrolled<Base::a_rows>([&](int i) {
        if (this->row(i) == j && j < n) column.entry[i] += shift;
      });
    });
    // A cosine here stands for an error of that times the shift, which may be far above the 2-norm.
    const auto [sweeps, converged] = this->iterate(a.shape(), stopping, 2 + R(n) / 8);

    this->sort();
    int top = 0;
    R values[2];
    each_column([&](Column& column, int j) {
      column.place = column.place < n ? n - 1 - column.place : N;
      values[j % 2] = column.place < n ? (square_root(column.norm2) - shift) / Base::headroom : 0;
      top = larger(top, exponent_field(values[j % 2]));
    });
    const bool finite = scaling.can_restore(largest_across<1, G::width>(this->group_, top));
    each_column([&](Column& column, int j) {
      if (column.place >= n) return;
      R value = values[j % 2] * scaling.up();
      set_nan_if(!finite, value);
      if (this->part_ == 0) w[column.place] = value;
      const R factor = roots(column.norm2).inverse;
      unrolled<Base::a_rows>([&](int i) { column.entry[i] = factor * column.entry[i]; });
      this->store(column, 0, Base::a_rows, v, finite);
    });
    return make_info(sweeps, converged, finite);
  }

 private:
  /// f(column, the index under which it was loaded)
  template <class F>
  KOBALT_LANE void each_column(const F& f) {
    f(this->x_, 2 * this->pair_);
    f(this->y_, 2 * this->pair_ + 1);
  }
};

template <Scalar T, int N>
struct LaneEigenKernel : JacobiLaunch<T, N, N, false> {
  using Base = JacobiLaunch<T, N, N, false>;
  EigenJob<T> job;

  Grid grid() const { return Base::grid(job.info.count); }

  __device__ void operator()(std::int64_t task, void* /*shared*/) const {
    Base::run(task, job.info, [&]<class Group>(const Group& group, std::int64_t b) {
      return LaneEigen<T, N, Base::parts, Group>(group).solve(
          matrix_at(job.a, b), vector_at(job.w, b), matrix_at(job.v, b), job.stopping);
    });
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
