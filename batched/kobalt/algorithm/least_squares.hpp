// The least-squares solution of least norm, by a complete orthogonal decomposition: a pivoted QR
// finds the rank, and a QR of R's leading rows, transposed, takes out the null space.
// Golub and Van Loan, Matrix Computations, 4th edition, sections 5.4 and 5.5.
// LAPACK's counterpart is gelsy.
#pragma once

#include "kobalt/algorithm/deflation.hpp"
#include "kobalt/algorithm/pivoted_qr.hpp"
#include "kobalt/algorithm/qr.hpp"
#include "kobalt/algorithm/triangular.hpp"
#include "kobalt/core/integers.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Number T>
struct LstsqWorkspace {
  Matrix<T> a;
  Matrix<T> c;       ///< max(m, n) rows: first B, and at last X
  Matrix<T> direct;  ///< the solution of the matrices that have full rank
  Vector<T> tau;
  Indices<T> places;
  Vector<T> spare;  ///< n: first the columns' norms, and then a null vector
  Vector<Real<T>> computed;

  KOBALT_INLINE static constexpr std::size_t size(Shape a, int nrhs) {
    const int k = smaller(a.rows, a.cols);
    return Arena<T>::matrix_size(a.rows, a.cols) +
           Arena<T>::matrix_size(larger(a.rows, a.cols), nrhs) + Arena<T>::matrix_size(k, nrhs) +
           2 * (static_cast<std::size_t>(k) + a.cols);
  }

  template <Worker W = Thread>
  KOBALT_INLINE static LstsqWorkspace take(Arena<T> arena, Shape a, int nrhs) {
    const int k = smaller(a.rows, a.cols);
    return {matrix_for<W>(arena, a),
            matrix_for<W>(arena, {larger(a.rows, a.cols), nrhs}),
            arena.matrix(k, nrhs),
            arena.vector(k),
            {arena.vector(k)},
            arena.vector(a.cols),
            real_parts(arena.vector(a.cols))};
  }

  KOBALT_INLINE Matrix<T> b() const { return c.block(0, 0, a.rows, c.cols); }
  KOBALT_INLINE Matrix<T> x() const { return c.block(0, 0, a.cols, c.cols); }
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

/// Solves r x = c for the x of least norm, where r is upper trapezoidal and zero from row
/// `pivots.rank` on. Returns its rank, which is lower where the pivots hide a tiny value.
template <Worker W, Number T>
KOBALT_INLINE Index<T> solve_trapezoid(const W& worker, const LstsqWorkspace<T>& work, Matrix<T> r,
                                       const Pivots<T>& pivots, const Pivoting& pivoting) {
  const Matrix<T> x = work.x();
  const Matrix<T> y = x.block(0, 0, r.rows, x.cols);
  const Matrix<T> triangle = r.block(0, 0, r.rows, r.rows);
  const Mask<T> full = pivots.rank == Index<T>(r.cols);
  const bool any_full = any_at_work(worker, full);
  const bool any_deficient = any_at_work(worker, !full);
  using R = Real<T>;
  const R rcond(static_cast<Float<T>>(pivoting.rcond));
  R threshold = rcond * pivots.largest;
  const Mask<T> suspect =
      Mask<T>(16 * pivoting.rcond >= epsilon<T>) && may_hide_a_value(r, pivots.rank, threshold);
  if (pivoting.by_columns &&
      any_at_work(worker, suspect)) {  // It must be tiny beside every column.
    const R inverse2 = largest_for_all<R>(worker, r.rows, [&](int j, R& most) KOBALT_BODY {
      const R norm2 = select(Index<T>(j) < pivots.rank, column_norm2(r, j, r.rows), R(1));
      most = larger(most, R(1) / norm2);
    });
    threshold = smaller(threshold, R(4) * rcond / square_root(inverse2));
    // Nor may it be one that small rows account for, which a pivot then shows.
    const R last =
        magnitude(re(pick(r.diagonal(), larger(pivots.rank - Index<T>(1), Index<T>(0)))));
    threshold = smaller(threshold, last / R(4 * r.rows));
  }
  Index<T> rank = pivots.rank;
  // The full ones are solved first and aside, so that their bits do not depend on their neighbours.
  for (int pass = any_full ? 0 : 1; pass < (any_deficient ? 2 : 1); ++pass) {
    const bool lower = pass == 1;
    worker.sync();
    if (lower) {
      householder_qr(worker, r.transposed(), work.tau);
      worker.for_each(r.rows,
                      [&](int i) { r(i, i) = select(Index<T>(i) < pivots.rank, r(i, i), T(1)); });
    } else {
      copy_matrix(worker, y.as_const(), work.direct);
    }
    worker.sync();
    const Mask<T> searched = suspect && (lower ? !full : full);
    if (any_at_work(worker, searched)) {
      const Index<T> first = lower ? Index<T>(r.rows) - pivots.rank : Index<T>(0);
      rank = rank - Deflation<T>{lower ? reversed(triangle, true) : triangle,
                                 lower ? reversed(y, false) : work.direct,
                                 work.spare.first(r.rows),
                                 first,
                                 pivots.largest,
                                 threshold}
                        .run(worker, searched);
    }
    substitute(worker, triangle.as_const(), {lower}, lower ? y : work.direct);
  }
  if (any_deficient)
    product_with_q(worker, r.transposed().as_const(), work.tau, x, {true, QProduct::plain});
  if (any_full)
    for_each_entry(worker, x.shape(),
                   [&](int i, int j) { x(i, j) = select(full, work.direct(i, j), x(i, j)); });
  worker.sync();
  return rank;
}

/// With many sides, the first rows of Q^H B cost far less as a product with the first columns of Q.
/// B is then only read, and the place for its copy holds those columns and the order of its rows.
template <Number T>
struct Projection {
  static constexpr int strip = 8;  ///< the rows of the product that a thread takes at once
  Matrix<const T> b;               ///< or none
  const LstsqWorkspace<T>& work;

  /// A thread of a host would do better along the rows of B.
  template <Worker W>
  static constexpr bool suits = GpuTeam<W> && Scalar<T>;
  KOBALT_INLINE static bool repays(Shape a, int sides) {
    const bool countable = a.rows < 1 << 24 && sides < (1 << 30) / larger(a.cols, 1);
    return a.cols > 0 && a.rows / 2 >= a.cols && sides / 2 >= larger(a.cols, 16) && countable;
  }

  /// The row of B that has come to each place, as a number.
  KOBALT_INLINE Matrix<T> rows() const { return work.b().from(0, b.cols - 1); }
  KOBALT_INLINE Matrix<T> q(int columns) const { return work.c.block(0, 0, b.rows, columns); }
  KOBALT_INLINE int strips() const { return divide_up(work.a.cols, strip); }

  template <Worker W>
  KOBALT_INLINE void start(const W& worker) const {
    worker.for_each(b.rows, [&](int i) { rows()(i, 0) = T(static_cast<Float<T>>(i)); });
    set_identity(worker, q(strips() * strip));
  }

  /// Leaves the product in `work.x()`, for B times 2^exponent.
  template <Worker W>
  KOBALT_INLINE void finish(const W& worker, int exponent) const {
    using Column = Run<T, strip>;
    const Matrix<T> y = work.direct;
    const Real<T> factor = times_power_of_two(Real<T>(1), exponent);
    for_each_entry(worker, {strips(), b.cols}, [&](int part, int j) {
      Column sums = zero_run<T, strip>();
      // The loads of a few terms are in flight at once.
      const int chunks = divide_up(b.rows, strip);
      add_terms<true>(0, chunks, sums, zero_run<T, strip>(), [&](int chunk, Column& total) {
        const int top = chunk * strip;
        const Column terms = Column::of([&](int t) {
          return b(static_cast<int>(re(rows()(smaller(top + t, b.rows - 1), 0))), j);
        });
        Column own = zero_run<T, strip>();
        in_order<strip>(b.rows - top, [&](int t) {
          own.add(factor * conjugate(terms[t]),
                  Column::load(&work.c(top + t, part * strip), work.c.col_stride));
        });
        total = total + own;
      });
      in_order<strip>(y.rows - part * strip,
                      [&](int t) { y(part * strip + t, j) = conjugate(sums[t]); });
    });
    worker.sync();
    copy_matrix(worker, y.as_const(), work.x());
  }
};

/// From `input` and B to `work.x()`. `input` may be `work.a`. B is in `work.b()`, unless it is
/// given here for a `Projection`.
template <Worker W, Number T>
KOBALT_INLINE Result<T> least_squares(const W& worker, Matrix<const T> input, Matrix<const T> b,
                                      const LstsqWorkspace<T>& work, const RankOptions& options) {
  using I = Index<T>;
  const Matrix<T> a = work.a;
  const Matrix<T> x = work.x();
  const ColumnNorms<Real<T>> norms{real_parts(work.spare), work.computed, options.scale_columns};
  const Scaling<T> of_a = norms.take_in(worker, input, a);
  const Projection<T> projection{b, work};
  constexpr bool may_project = Projection<T>::template suits<W>;
  const bool projects = may_project && !b.empty();
  const Shift<T> of_b =
      find_shift(worker, projects ? b : work.b().as_const(), solution_headroom<T>);
  worker.sync();
  if (!projects) shift_entries(worker, work.b(), of_b.exponent);
  if constexpr (may_project) {
    if (projects) projection.start(worker);
  }
  const Pivoting pivoting = Pivoting::of<T>(options, a.shape());
  const Pivots<T> pivots = pivoted_steps(
      worker, a, work.tau, norms, pivoting,
      [&](int k, const I& place) { work.places.set(k, place); },
      projects ? projection.rows() : work.b());
  multiply_by_q(worker, a.as_const(), work.tau, projects ? projection.q(a.cols) : work.b(),
                projects ? QProduct::formed : QProduct::adjoint);
  if constexpr (may_project) {
    if (projects) projection.finish(worker, of_b.exponent);
  }

  const Matrix<T> r = a.block(0, 0, work.tau.size, a.cols);
  worker.sync();
  for_each_entry(worker, r.shape(), [&](int i, int j) {
    r(i, j) = i > j ? T(0) : select(I(i) < pivots.rank, r(i, j), T(0));
  });
  for_each_entry(worker, x.shape(), [&](int i, int j) {
    x(i, j) = i >= r.rows ? T(0) : select(I(i) < pivots.rank, x(i, j), T(0));
  });
  worker.sync();
  if (counts_tiny_pivots<T>(pivoting.rcond)) level_equations(worker, r, x);
  const I rank = solve_trapezoid(worker, work, r, pivots, pivoting);
  const I exponent = -of_a.exponent() - of_b.exponent;
  if (norms.scaled) {
    for_each_entry(worker, x.shape(), [&](int i, int j) {
      x(i, j) = times_power_of_two(x(i, j), exponent + exponent_of_square(norms.computed[i]));
    });
  }
  shift_entries(worker, x, norms.scaled ? I(0) : exponent);
  for (int k = r.rows - 1; k >= 0; --k) {
    exchange_rows(worker, x, k, work.places[k]);
    worker.sync();
  }

  const Mask<T> x_finite = is_finite(worker, x);
  const Mask<T> finite = of_a.finite() && of_b.finite && x_finite;
  worker.sync();
  if (!all(finite)) fill_nan_if(worker, !finite, x);
  worker.sync();
  return {I(0), Mask<T>(true), finite, rank};
}

}  // namespace kobalt::impl::inline KOBALT_ABI
