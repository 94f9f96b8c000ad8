// The least-squares solution of least norm, by a complete orthogonal decomposition: a pivoted QR
// finds the rank, and a QR of R's leading rows, transposed, takes out the null space.
// Golub and Van Loan, Matrix Computations, 4th edition, sections 5.4 and 5.5.
#pragma once

#include "kobalt/algorithm/pivoted_qr.hpp"
#include "kobalt/algorithm/qr.hpp"
#include "kobalt/algorithm/triangular.hpp"
#include "kobalt/step/shift.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Number T>
struct LstsqWorkspace {
  Matrix<T> a;
  Matrix<T> c;       ///< max(m, n) rows: first B, and at last X
  Matrix<T> direct;  ///< the solution of the matrices that have full rank
  Vector<T> tau;
  Vector<Real<T>> places;
  ColumnNorms<Real<T>> norms;

  KOBALT_INLINE static constexpr std::size_t size(Shape a, int nrhs) {
    const int k = smaller(a.rows, a.cols);
    return Arena<T>::matrix_size(a.rows, a.cols) +
           Arena<T>::matrix_size(larger(a.rows, a.cols), nrhs) + Arena<T>::matrix_size(k, nrhs) +
           2 * (static_cast<std::size_t>(k) + a.cols);
  }

  KOBALT_INLINE static LstsqWorkspace take(Arena<T> arena, Shape a, int nrhs) {
    const int k = smaller(a.rows, a.cols);
    return {arena.matrix(a.rows, a.cols),
            arena.matrix(larger(a.rows, a.cols), nrhs),
            arena.matrix(k, nrhs),
            arena.vector(k),
            real_parts(arena.vector(k)),
            {real_parts(arena.vector(a.cols)), real_parts(arena.vector(a.cols))}};
  }

  KOBALT_INLINE Matrix<T> b() const { return c.block(0, 0, a.rows, c.cols); }
  KOBALT_INLINE Matrix<T> x() const { return c.block(0, 0, a.cols, c.cols); }

  // One matrix's number may not count to every int, but it can hold the bits of one.
  KOBALT_INLINE void* bytes_of(int k) const {
    return __builtin_assume_aligned(static_cast<void*>(&places[k]), alignof(int));
  }
  KOBALT_INLINE void set_place(int k, const Index<T>& place) const {
    if constexpr (Packed<T>) {
      places[k] = place;
    } else {
      memcpy(bytes_of(k), &place, sizeof place);
    }
  }
  KOBALT_INLINE Index<T> place(int k) const {
    if constexpr (Packed<T>) {
      return places[k];
    } else {
      int place = 0;
      memcpy(&place, bytes_of(k), sizeof place);
      return place;
    }
  }
};

/// Scales each equation of r x = c by its pivot, which leaves the solutions as they are.
template <Worker W, Number T>
KOBALT_INLINE void level_equations(const W& worker, Matrix<T> r, Matrix<T> c) {
  worker.for_each(r.rows, [&](int i) {
    const Real<T> factor = Scaling<T>(exponent_field(r(i, i))).down();
    for (int j = i; j < r.cols; ++j) r(i, j) = factor * r(i, j);
    for (int j = 0; j < c.cols; ++j) c(i, j) = factor * c(i, j);
  });
  worker.sync();
}

/// Solves r x = c for the x of least norm, where r is upper trapezoidal and zero from row `rank`
/// on.
template <Worker W, Number T>
KOBALT_INLINE void solve_trapezoid(const W& worker, const LstsqWorkspace<T>& work, Matrix<T> r,
                                   const Index<T>& rank) {
  const Matrix<T> x = work.x();
  const Matrix<T> y = x.block(0, 0, r.rows, x.cols);
  const Matrix<const T> triangle = r.block(0, 0, r.rows, r.rows).as_const();
  const Mask<T> full = rank == Index<T>(r.cols);
  const bool any_full = any_at_work(worker, full);
  const bool any_deficient = any_at_work(worker, !full);
  // The full ones are solved first and aside, so that their bits do not depend on their neighbours.
  for (int pass = any_full ? 0 : 1; pass < (any_deficient ? 2 : 1); ++pass) {
    if (pass == 0) {
      copy_matrix(worker, y.as_const(), work.direct);
    } else {
      householder_qr(worker, r.transposed(), work.tau);
      worker.for_each(r.rows, [&](int i) { r(i, i) = select(Index<T>(i) < rank, r(i, i), T(1)); });
    }
    worker.sync();
    substitute(worker, triangle, {pass == 1}, pass == 0 ? work.direct : y);
  }
  if (any_deficient)
    product_with_q(worker, r.transposed().as_const(), work.tau, x, {true, QProduct::plain});
  if (any_full)
    for_each_entry(worker, x.shape(),
                   [&](int i, int j) { x(i, j) = select(full, work.direct(i, j), x(i, j)); });
  worker.sync();
}

/// From `input` and `work.b()` to `work.x()`. `input` may be `work.a`.
template <Worker W, Number T>
KOBALT_INLINE Outcome<T> least_squares(const W& worker, Matrix<const T> input,
                                       const LstsqWorkspace<T>& work, const RankOptions& options) {
  using I = Index<T>;
  const Matrix<T> a = work.a;
  const Matrix<T> x = work.x();
  const Scaling<T> of_a = copy_scaled(worker, input, a);
  const Shift<T> of_b = shift_into_range(worker, work.b(), solution_headroom<T>);
  const double rcond = rcond_for<T>(options, a.shape());
  const I rank =
      pivoted_steps(worker, a, work.tau, work.norms, {rcond, false}, [&](int k, const I& place) {
        work.set_place(k, place);
      }).rank;
  multiply_by_q(worker, a.as_const(), work.tau, work.b(), QProduct::adjoint);

  const Matrix<T> r = a.block(0, 0, work.tau.size, a.cols);
  worker.sync();
  for_each_entry(worker, r.shape(), [&](int i, int j) {
    r(i, j) = i > j ? T(0) : select(I(i) < rank, r(i, j), T(0));
  });
  for_each_entry(worker, x.shape(), [&](int i, int j) {
    x(i, j) = i >= r.rows ? T(0) : select(I(i) < rank, x(i, j), T(0));
  });
  worker.sync();
  if (counts_tiny_pivots<T>(rcond)) level_equations(worker, r, x);
  solve_trapezoid(worker, work, r, rank);
  for (int k = r.rows - 1; k >= 0; --k) {
    exchange_rows(worker, x, k, work.place(k));
    worker.sync();
  }

  shift_entries(worker, x, -of_a.exponent() - of_b.exponent);
  const Mask<T> x_finite = is_finite(worker, x);
  const Mask<T> finite = of_a.finite() && of_b.finite && x_finite;
  worker.sync();
  if (!all(finite)) fill_nan_if(worker, !finite, x);
  worker.sync();
  return {I(0), Mask<T>(true), finite, rank};
}

}  // namespace kobalt::impl::inline KOBALT_ABI
