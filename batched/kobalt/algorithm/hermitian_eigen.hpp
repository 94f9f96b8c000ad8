// Eigenvalues and vectors of a Hermitian matrix: tridiagonalise, iterate, sort.
// The symmetric QR algorithm: Golub and Van Loan, Matrix Computations, 4th edition, section 8.3.
// LAPACK's counterpart is heev: hetd2, ungtr and steqr.
#pragma once

#include "kobalt/algorithm/householder_qr.hpp"
#include "kobalt/algorithm/tridiagonal_step.hpp"
#include "kobalt/step/stopping.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Entry (i, j) of the Hermitian matrix that has a's lower triangle.
template <Number T>
KOBALT_INLINE T hermitian_entry(Matrix<const T> a, int i, int j) {
  const T& x = a(larger(i, j), smaller(i, j));
  return i == j ? T(re(x)) : (i > j ? x : conjugate(x));
}

/// Its exponent field, for j <= i. The diagonal's imaginary part counts only if it is NaN or Inf.
template <Number T>
KOBALT_INLINE Index<T> hermitian_field(Matrix<const T> a, int i, int j) {
  Index<T> field = exponent_field(a(i, j));
  if (RealNumber<T> || i != j) return field;
  return select(field < Index<T>(Format<Float<T>>::special), exponent_field(re(a(i, j))), field);
}

template <Worker W, Number T>
KOBALT_INLINE Index<T> largest_hermitian_field(const W& worker, Matrix<const T> a) {
  return largest_field_of<T>(worker, a.shape(), Entries::lower,
                             [&](int i, int j) KOBALT_BODY { return hermitian_field(a, i, j); });
}

/// Writes all of that matrix, scaled, to `to`, which may be `from`. Returns its largest exponent
/// field.
template <Worker W, Number T>
KOBALT_INLINE Index<T> copy_hermitian(const W& worker, Matrix<const T> from, Matrix<T> to) {
  const Index<T> top = largest_hermitian_field(worker, from);
  const Scaling<T> scaling(top);
  worker.sync();
  for_each_entry(worker, to.shape(), Entries::lower, [&](int i, int j) {
    const T x = scaling.apply(hermitian_entry(from, i, j));
    to(j, i) = conjugate(x);
    to(i, j) = x;
  });
  worker.sync();
  return top;
}

/// The reflectors stay in a.from(1, 0), with tau on its diagonal.
template <Worker W, Number T>
KOBALT_INLINE void tridiagonalise(const W& worker, Matrix<T> a, const Diagonals<Real<T>>& t) {
  for (int k = 0; k + 1 < a.rows; ++k) {
    const Vector<T> column = a.col(k).from(k + 1);
    const T tau = reduce_column(worker, column, [&](const Real<T>& beta, const T& own) {
      t.e[k] = beta;
      column[0] = own;
    });
    reflect_both_sides(worker, column.from(1), tau, a.from(k + 1, k + 1), a.from(k + 1, k + 1));
  }
  worker.for_each(a.rows, [&](int k) { t.d[k] = re(a(k, k)); });
  worker.sync();
}

/// The values replace t's diagonal, in no order. The rotations take the place of `spent`, whose
/// reflectors have been expanded into v.
template <template <RealNumber> class Small = Negligible, Worker W, Number T>
KOBALT_INLINE Result<T> diagonalise_hermitian(const W& worker, Matrix<T> spent,
                                              const Diagonals<Real<T>>& t, Matrix<T> v,
                                              const Stopping& stopping) {
  const VectorSide<T> vectors{v, {real_parts(spent.row(0)), real_parts(spent.row(spent.rows - 1))}};
  return implicit_qr<TridiagonalSteps>(worker, t, vectors, {}, Small<Real<T>>::in(t, stopping), 0,
                                       stopping.max_steps);
}

/// `a` is n x n workspace, and may be `input`; `work` has n entries. An empty v is not computed.
/// The caller synchronises afterwards.
template <Worker W, Number T>
KOBALT_INLINE Result<T> hermitian_eigen(const W& worker, Matrix<const T> input, Matrix<T> a,
                                        Vector<T> work, Vector<Real<T>> w, Matrix<T> v,
                                        const Stopping& stopping) {
  using R = Real<T>;
  if (w.size == 0) return direct_result<T>(Mask<T>(true));
  const Scaling<T> scaling(copy_hermitian(worker, input, a));
  const Diagonals<R> t{w, real_parts(work)};
  tridiagonalise(worker, a, t);
  const Matrix<T> held = expand_vectors(worker, a.from(1, 0).as_const(), 1, v);
  Result<T> outcome = diagonalise_hermitian(worker, a, t, held, stopping);
  sort_ascending(worker, w, held);
  restore_layout(worker, held, v);
  outcome.finite = restore_scale(worker, scaling, w, v, Matrix<T>{});
  return outcome;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
