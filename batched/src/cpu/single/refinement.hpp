// The second look at a square system's solution, for all of its columns at once.
// LAPACK's counterpart is gerfs, which takes them one by one.
#pragma once

#include "src/cpu/single/scratch.hpp"
#include "src/cpu/single/steps.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T>
KOBALT_HOST_KERNEL Real<T> Steps<T>::weighted_size(Vector<const T> line, R scale,
                                                   Vector<R> weights) {
  constexpr int chains = 8;
  R sums[chains] = {};
  const auto add = [&](Vector<const T> x) KOBALT_BODY {
    in_runs<chains>(0, x.size, [&](int i, auto run) KOBALT_BODY {
      unrolled<decltype(run)::value>([&](int t) KOBALT_BODY {
        sums[t] = mul_add(scale * pivot_size(x[i + t]), weights[i + t], sums[t]);
      });
    });
  };
  add(line);
  return Thread{}.sum<R>(chains, [&](int t, R& total) KOBALT_BODY { total += sums[t]; });
}

/// `to` lies as a does.
template <Scalar T>
KOBALT_HOST_KERNEL void copy_sizes(Matrix<const T> a, Matrix<Real<T>> to) {
  if (to.col_stride != 1) {
    a = a.transposed();
    to = to.transposed();
  }
  for (int i = 0; i < a.rows; ++i) {
    const Vector<const T> line = a.row(i);
    Real<T>* const sizes = to.row(i).data;
    for (int j = 0; j < a.cols; ++j) sizes[j] = pivot_size(line[j]);
  }
}

template <Scalar T>
std::vector<int> Steps<T>::find_residuals(Matrix<const T> a, Matrix<const T> b, Matrix<T> x,
                                          Matrix<T> r) {
  const Scratch<R> of_a(a.shape(), lies_by_rows(a));
  const Scratch<R> of_x(x.shape(), x.cols > 1);
  const Scratch<R> sizes(x.shape(), x.cols > 1);
  copy_sizes(a, of_a.matrix());
  copy_sizes(x.as_const(), of_x.matrix());
  copy_sizes(b, sizes.matrix());
  Blas<R>::gemm(1, {of_a.as_const()}, {of_x.as_const()}, 1, sizes);
  Blas<T>::copy(b, r);
  Blas<T>::gemm(-1, {a}, {x.as_const()}, 1, r);
  std::vector<int> excess(x.cols);
  for_each_entry(Thread{}, r.shape(), [&](int i, int j) KOBALT_BODY {
    excess[j] = larger(excess[j], weigh_residual(r(i, j), sizes(i, j)));
  });
  return excess;
}

template <Scalar T>
std::vector<bool> Steps<T>::settle_columns(const System<T>& given, Matrix<T> x, Matrix<const T> lu,
                                           const TryVectors<T>& work) {
  const Scratch<T> r(x.shape(), true);
  const std::vector<int> excess = find_residuals(given.a, given.b, x, r);
  std::vector<bool> settled(x.cols);
  bool steps = false;
  const Scratch<R> wanted(x.cols);
  for (int j = 0; j < x.cols; ++j) {
    settled[j] = excess[j] <= unconfirmed_excess;
    wanted[j] = settled[j] && excess[j] > unrefined_excess ? 1 : 0;
    steps = steps || wanted[j] > 0;
  }
  if (!steps) return settled;
  for (int i = 0; i < x.rows; ++i) scale_equation(r.matrix(), {}, i, R(work.factors[i]));
  for (int k = 0; k < x.rows; ++k) Blas<T>::swap(r.row(k), r.row(work.pivots[k]));
  substitute(lu, {true, true}, r);
  substitute(lu, {false}, r);
  for_each_entry(Thread{}, x.shape(),
                 [&](int i, int j) KOBALT_BODY { x(i, j) += wanted[j] > 0 ? r(i, j) : T(0); });
  return settled;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
