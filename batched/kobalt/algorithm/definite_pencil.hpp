// A V = B V diag(w) for a Hermitian A and a positive definite B = L L^H: the steps before and after
// the eigenvalue problem of L^-1 A L^-H.
// Golub and Van Loan, Matrix Computations, 4th edition, section 8.7.2.
// LAPACK's counterpart is hegv, and for the first step hegst.
#pragma once

#include "kobalt/algorithm/cholesky.hpp"
#include "kobalt/algorithm/hermitian_eigen.hpp"
#include "kobalt/algorithm/triangular.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The powers of two whose squares bring A and B to about 1.
template <Number T>
struct PencilScale {
  Real<T> of_a;
  Real<T> of_b;
  Mask<T> finite;

  template <Worker W>
  KOBALT_INLINE static PencilScale of(const W& worker, Matrix<const T> a, Matrix<const T> b) {
    const Index<T> in_a = largest_hermitian_field(worker, a);
    const Index<T> in_b = largest_hermitian_field(worker, b);
    return {half_scale<Real<T>>(in_a), half_scale<Real<T>>(in_b),
            larger(in_a, in_b) < Index<T>(Format<Float<T>>::special)};
  }
};

/// `substitute`, a few columns at a time on a thread, where they stay in its cache, and otherwise a
/// column a lane. With `upper_only`, it leaves out most of what lies below b's diagonal.
template <Worker W, Number T>
KOBALT_INLINE void substitute_by_strips(const W& worker, Matrix<T> l, TriangleOf form, Matrix<T> b,
                                        bool upper_only) {
  if constexpr (Sequential<W>) {
    constexpr int width = TakesBlocks<W> ? 64 : 8;
    const int strips = b.empty() ? 0 : (b.cols - 1) / width + 1;
    in_order<(bound_of<W> > 0 ? 1 : 0)>(strips, [&](int strip) KOBALT_BODY {
      const int first = strip * width;
      const int end = smaller(first + width, b.cols);
      const int rows = upper_only ? end : b.rows;
      substitute(worker, l.block(0, 0, rows, rows).as_const(), form,
                 b.block(0, first, rows, end - first));
    });
  } else {
    const Matrix<const T> triangle = (form.transposed ? l.transposed() : l).as_const();
    worker.for_each(b.cols, [&](int j) KOBALT_BODY {
      const int rows = upper_only ? smaller((j | 3) + 1, b.rows) : b.rows;
      substitute_column<4>(triangle, form, b.col(j).first(rows));
    });
    worker.sync();
  }
}

/// Fills the lower triangle of c, which may be a. l is left with L's rows divided by their diagonal
/// entries, whose reciprocals take their places, so that no substitution divides. Where B is not
/// definite, l ends in a zero, and c is of no use.
template <Worker W, Number T>
KOBALT_INLINE void reduce_pencil(const W& worker, const PencilScale<T>& scale, Matrix<const T> a,
                                 Matrix<const T> b, Matrix<T> c, Matrix<T> l) {
  using R = Real<T>;
  for_each_entry(worker, l.shape(), Entries::lower,
                 [&](int i, int j) KOBALT_BODY { l(i, j) = scale.of_b * (scale.of_b * b(i, j)); });
  worker.sync();
  factor_columns(worker, l);
  worker.for_each(l.rows, [&](int i) KOBALT_BODY {
    const R root = re(l(i, i));
    const R inverse = select(root > R(0), R(1), R(0)) / one_for_zero(root);
    in_order(worker, i, [&](int j) KOBALT_BODY { l(i, j) = inverse * l(i, j); });
    l(i, i) = T(inverse);
  });
  worker.sync();
  for_each_entry(worker, c.shape(), Entries::lower, [&](int i, int j) KOBALT_BODY {
    const T x =
        re(l(i, i)) * (re(l(j, j)) * (scale.of_a * (scale.of_a * hermitian_entry(a, i, j))));
    c(j, i) = conjugate(x);
    c(i, j) = x;
  });
  worker.sync();
  in_order<(bound_of<W> > 0 ? 2 : 0)>(2, [&](int side) KOBALT_BODY {
    substitute_by_strips(worker, l, {true, true, false, side == 1}, side == 0 ? c : c.transposed(),
                         side == 1);
  });
}

/// Turns the eigenvalues and vectors of c into the pencil's. v may be empty. The caller
/// synchronises afterwards.
template <Worker W, Number T>
KOBALT_INLINE Result<T> restore_pencil(const W& worker, const PencilScale<T>& scale,
                                       Result<T> outcome, Matrix<T> l, Vector<Real<T>> w,
                                       Matrix<T> v) {
  using R = Real<T>;
  if (l.empty()) return outcome;
  const Mask<T> definite = re(l(l.rows - 1, l.rows - 1)) > R(0);
  substitute_by_strips(worker, l, {false, true, true, true}, v, false);
  const R ratio = scale.of_b / scale.of_a;
  worker.for_each(w.size, [&](int i) KOBALT_BODY { w[i] = ratio * (ratio * w[i]); });
  for_each_entry(worker, v.shape(),
                 [&](int i, int j) KOBALT_BODY { v(i, j) = scale.of_b * (re(l(i, i)) * v(i, j)); });
  worker.sync();
  const Mask<T> w_finite = is_finite(worker, as_column(w));
  const Mask<T> v_finite = is_finite(worker, v);
  worker.sync();
  outcome = if_definite<T>(outcome, definite, scale.finite, outcome.finite && w_finite && v_finite);
  if (const Mask<T> failed = !(definite && outcome.finite); any(failed)) {
    fill_nan_if(worker, failed, as_column(w));
    fill_nan_if(worker, failed, v);
  }
  return outcome;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
