// Householder QR with exchanges of rows and columns, whose errors are small in each row and in each
// column relative to its own size. Each step starts from the largest entry that is left.
// Powell and Reid, Proc. IFIP Congress (1968); Cox and Higham, Numerical Analysis 1997, Pitman.
// LAPACK's nearest counterpart is geqp3 on sorted rows, as gejsv calls it.
#pragma once

#include "kobalt/algorithm/householder_qr.hpp"
#include "kobalt/core/integers.hpp"
#include "kobalt/step/pivot.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The bits that a matrix of m rows must leave free at the top of the range.
KOBALT_INLINE int graded_headroom(int m) {
  int bits = 5;
  for (; m > 1; m /= 2) ++bits;
  return bits;
}

/// What a reflector adds to the entries of one column below its `top`: `factor` times the tail,
/// which has not been scaled. `down` goes to whichever can bear it, since either may be tiny.
template <Number T>
struct GradedUpdate {
  Mask<T> bears;  ///< the factor has `down` in it
  T factor;

  /// `sum` is the product of those entries with `down` times the tail. It updates `top`.
  template <class Top>
  KOBALT_INLINE GradedUpdate(const Reflector<T>& h, const Real<T>& down, const T& sum, Top&& top) {
    const T w = product(-conjugate(h.tau), mul_add(conjugate(h.scale), sum, top));
    top = top + w;
    const T weight = product(h.scale, w);
    bears = pivot_size(down * weight) > Real<T>(safe_square<T>);
    factor = select(bears, down * weight, weight);
  }
};

/// Applies the reflector of `down` times column k to the later ones, and notes the largest entry
/// that is left in each.
template <Worker W, Number T>
KOBALT_INLINE void reflect_graded(const W& worker, Matrix<T> a, int k, const Reflector<T>& h,
                                  const Real<T>& down, Vector<Real<T>> sizes) {
  using R = Real<T>;
  const Vector<T> tail = a.col(k).from(k + 1);
  for_each_from(worker, k + 1, a.cols, [&](int j) KOBALT_BODY {
    const Vector<T> below = a.col(j).from(k + 1);
    const T sum = long_sum < T,
            bound_of<W> == 0 > (Thread{}, tail.size, [&](int i, T& part) KOBALT_BODY {
                             part = mul_add(conjugate(down * tail[i]), below[i], part);
                           });
    const GradedUpdate<T> update(h, down, sum, a(k, j));
    const R on_tail = select(update.bears, R(1), down);
    R most(0);
    for (int i = 0; i < tail.size; ++i) {
      below[i] = mul_add(T(on_tail * tail[i]), update.factor, below[i]);
      most = larger(pivot_size(below[i]), most);
    }
    sizes[j] = most;
  });
}

/// P a P' = Q R in place, for a that is at least as tall as it is wide. Each reflector has its tau
/// on the diagonal.
template <Number T>
struct GradedQr {
  using R = Real<T>;
  Matrix<T> a;
  Indices<T> rows;     ///< the one that each step exchanged with its own,
  Indices<T> columns;  ///< and the same for columns, or none
  Vector<R> sizes;     ///< the largest entry that is left in each column, and at last R's diagonal

  template <Worker W>
  KOBALT_INLINE void factor(const W& worker) const {
    for_each_from(worker, 0, a.cols, [&](int j) KOBALT_BODY {
      R most(0);
      for (int i = 0; i < a.rows; ++i) most = larger(pivot_size(a(i, j)), most);
      sizes[j] = most;
    });
    worker.sync();
    in_order(worker, a.cols, [&](int k) KOBALT_BODY {
      const Index<T> column = place_of_largest(sizes, k);
      exchange_rows(worker, a.transposed(), k, column);
      worker.sync();
      const Index<T> row = find_pivot(worker, a.col(k), k);
      worker.sync();
      exchange_rows(worker, a, k, row);
      worker.once([&]() KOBALT_BODY {
        rows.set(k, row);
        if (columns.room.size > 0) columns.set(k, column);
      });
      worker.sync();
      step(worker, k);
    });
  }

 private:
  template <Worker W>
  KOBALT_INLINE void step(const W& worker, int k) const {
    constexpr bool may_be_long = bound_of<W> == 0;
    const Scaling<T> scaling(exponent_field(a(k, k)));
    const R down = scaling.down();
    const Vector<T> tail = a.col(k).from(k + 1);
    const R tail2 = long_sum<R, may_be_long>(
        worker.inner(), tail.size,
        [&](int i, R& sum) KOBALT_BODY { sum = add_abs2(down * tail[i], sum); });
    // A tail too small to be squared still matters to its own rows.
    const Reflector<T> h =
        make_reflector(down * a(k, k), tail2 + select(is_zero(a(k, k)), R(0), R(safe_square<T>)));
    reflect_graded(worker, a, k, h, down, sizes);
    worker.sync();
    worker.for_each(tail.size,
                    [&](int i) KOBALT_BODY { tail[i] = product(h.scale, T(down * tail[i])); });
    worker.once([&]() KOBALT_BODY {
      sizes[k] = h.beta * scaling.up();
      a(k, k) = h.tau;
    });
    worker.sync();
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
