// A group of lanes with a few rows each, and substitution in their registers.
#pragma once

#include "kobalt/algorithm/triangular.hpp"
#include "kobalt/kernel/pivot_divisor.hpp"
#include "kobalt/step/row_scaling.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// A group of lanes for extents up to `Most`, with at most one right-hand side. Each lane has every
/// `width`-th row.
template <Lanes G, int Most>
struct RowWorker : LaneWorker<G> {
  template <class F>
  KOBALT_LANE void for_each(int n, const F& f) const {
    share_out<Most>(this->group, n, f);
  }
  template <class F>
  KOBALT_LANE void each_entry(Shape shape, const F& f) const {
    if (shape.cols == 1) return for_each(shape.rows, [&](int i) { f(i, 0); });
#ifdef __CUDA_ARCH__  // nvcc would unroll it much further, and Clang cannot.
#pragma unroll 2
#endif
    for (int i = 0; i < shape.rows; ++i) for_each(shape.cols, [&](int j) { f(i, j); });
  }
};

/// Unrolled, since every solve pays for it.
template <Lanes G, int Most, Scalar T>
KOBALT_LANE FieldRange<T> row_tops(const RowWorker<G, Most>& worker, Matrix<const T> a) {
  return field_range<T>(worker, a.rows, [&](int i) {
    int top = 0;
    each<Most>([&](int j) { top = larger(top, j < a.cols ? exponent_field(a(i, j)) : 0); });
    return top;
  });
}

template <Lanes G, int Most, Scalar T>
KOBALT_LANE void substitute(const RowWorker<G, Most>& worker, Matrix<const T> a, TriangleOf form,
                            Matrix<T> column) {
  if (form.transposed) a = a.transposed();
  const G& group = worker.group;
  Vector<T> b = column.col(0);
  constexpr int held = (Most + G::width - 1) / G::width;
  constexpr int width = G::width;
  const int last = b.size - 1;
  if (last < 0) return;
  if (!form.lower) {  // In reverse order, it is lower.
    a = {&a(last, last), a.rows, a.cols, -a.row_stride, -a.col_stride};
    b = {&b[last], b.size, -b.stride};
  }
  const auto row = [&](int r) { return smaller(r * width + group.lane(), last); };
  const auto entry = [&](int r, int j) { return conjugate_if(form.conjugated, a(row(r), j)); };
  T x[held];
  PivotDivisor<T> divide[held];
  each<held>([&](int r) {
    x[r] = b[row(r)];
    if (!form.unit) divide[r] = PivotDivisor<T>(entry(r, row(r)));
  });
  group.sync();
  each<Most>([&](int k) {
    if (k > last) return;
    const int own = k / width;
    const T solved = group.from(k % width, form.unit ? x[own] : divide[own](x[own]));
    if (group.lane() == 0) b[k] = solved;
    each<held>([&](int r) {  // What this does to rows up to k is never read.
      if (r >= own) x[r] = mul_add(-entry(r, k), solved, x[r]);
    });
  });
  group.sync();
}

}  // namespace kobalt::impl::inline KOBALT_ABI
