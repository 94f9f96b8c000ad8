// The least-squares solution of least norm, by a complete orthogonal decomposition: a pivoted QR
// finds the rank, and a QR of R's leading rows, transposed, takes out the null space.
#pragma once

#include "kobalt/algorithm/pivoted_qr.hpp"
#include "kobalt/algorithm/qr.hpp"
#include "kobalt/algorithm/shift.hpp"
#include "kobalt/algorithm/triangular.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Number T>
struct LstsqRoom {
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

  KOBALT_INLINE static LstsqRoom take(Arena<T> arena, Shape a, int nrhs) {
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

  // A float cannot count to every int, but it can hold the bits of one.
  KOBALT_INLINE void set_place(int k, const Index<T>& place) const {
    if constexpr (std::same_as<Real<T>, float>) {
      places[k] = bits_as<float>(place);
    } else {
      places[k] = Real<T>(place);
    }
  }
  KOBALT_INLINE Index<T> place(int k) const {
    if constexpr (std::same_as<Real<T>, float>) {
      return bits_as<int>(places[k]);
    } else {
      return Index<T>(places[k]);
    }
  }
};

/// Solves r x = c for the x of least norm, where r is upper trapezoidal and zero from row `rank`
/// on.
template <Worker W, Number T>
KOBALT_INLINE void solve_trapezoid(const W& worker, const LstsqRoom<T>& room, Matrix<T> r,
                                   const Index<T>& rank) {
  const Matrix<T> x = room.x();
  const Matrix<T> y = x.block(0, 0, r.rows, x.cols);
  const Matrix<const T> triangle = r.block(0, 0, r.rows, r.rows).as_const();
  const Mask<T> full = rank == Index<T>(r.cols);
  const bool any_full = any_at_work(worker, full);
  const bool any_deficient = any_at_work(worker, !full);
  // The full ones are solved first and aside, so that their bits do not depend on their neighbours.
  for (int pass = any_full ? 0 : 1; pass < (any_deficient ? 2 : 1); ++pass) {
    if (pass == 0) {
      copy_matrix(worker, y.as_const(), room.direct);
    } else {
      householder_qr(worker, r.transposed(), room.tau);
      worker.for_each(r.rows, [&](int i) { r(i, i) = select(Index<T>(i) < rank, r(i, i), T(1)); });
    }
    worker.sync();
    substitute(worker, triangle, {pass == 1}, pass == 0 ? room.direct : y);
  }
  if (any_deficient)
    product_with_q(worker, r.transposed().as_const(), room.tau, x, {true, QProduct::plain});
  if (any_full)
    for_each_entry(worker, x.shape(),
                   [&](int i, int j) { x(i, j) = select(full, room.direct(i, j), x(i, j)); });
  worker.sync();
}

/// From `input` and `room.b()` to `room.x()`. `input` may be `room.a`.
template <Worker W, Number T>
KOBALT_INLINE Outcome<T> least_squares(const W& worker, Matrix<const T> input,
                                       const LstsqRoom<T>& room, const RankOptions& options) {
  using I = Index<T>;
  const Matrix<T> a = room.a;
  const Matrix<T> x = room.x();
  const Scaling<T> of_a = copy_scaled(worker, input, a);
  const Shift<T> of_b = leave_room(worker, room.b(), room_to_solve<T>);
  const I rank =
      pivoted_steps(worker, a, room.tau, room.norms, {rcond_for<T>(options, a.shape()), false},
                    [&](int k, const I& place) { room.set_place(k, place); })
          .rank;
  multiply_by_q(worker, a.as_const(), room.tau, room.b(), QProduct::adjoint);

  const Matrix<T> r = a.block(0, 0, room.tau.size, a.cols);
  worker.sync();
  for_each_entry(worker, r.shape(), [&](int i, int j) {
    r(i, j) = i > j ? T(0) : select(I(i) < rank, r(i, j), T(0));
  });
  for_each_entry(worker, x.shape(), [&](int i, int j) {
    x(i, j) = i >= r.rows ? T(0) : select(I(i) < rank, x(i, j), T(0));
  });
  worker.sync();
  solve_trapezoid(worker, room, r, rank);
  for (int k = r.rows - 1; k >= 0; --k) {
    exchange_rows(worker, x, k, room.place(k));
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
