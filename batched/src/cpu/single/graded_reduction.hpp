// The QR iteration in the place of Jacobi's method, behind a pivoted triangular factorisation. The
// pivots descend, and reflectors then nearly always keep the large columns out of the small. Two
// checks say whether they did: on the reflectors, and on the product of the values. If either
// fails, Jacobi's method has the last word, and the iteration can only give it a head start.
// LAPACK's nearest counterpart is gesvdq, which makes neither check.
#pragma once

#include <cmath>
#include <concepts>

#include "kobalt/algorithm/bidiagonal_svd.hpp"
#include "kobalt/step/grading.hpp"
#include "src/cpu/single/scratch.hpp"
#include "src/cpu/single/workers.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// An entry of e is negligible beside its two neighbours on the diagonal, and not beside the norm.
template <RealNumber R>
struct LocallyNegligible : Negligible<R> {
  static LocallyNegligible in(const Diagonals<R>& /*b*/, const Stopping& stopping) {
    return {{stopping.tolerance<R>(3), 0}};
  }
  KOBALT_HOST_INLINE bool couples(const Diagonals<R>& b, int i) const {
    return magnitude(b.e[i]) > this->e * smaller(magnitude(b.d[i]), magnitude(b.d[i + 1]));
  }
};

/// Whether each of them `keeps_grading`. Reflector k mixes the lines from k on.
template <Scalar T>
bool keep_grading(Matrix<const T> reflectors, Vector<Real<T>> sizes) {
  for (int k = 0; k < sizes.size; ++k) {
    if (!keeps_grading(reflectors.col(k).first(sizes.size).from(k),
                       [&](int i) { return abs2<double>(sizes[k + i]); }))
      return false;
  }
  return true;
}

/// The length of each column of a triangle whose row i has the squared weight `weight2(i)`.
template <Scalar T, std::invocable<int> Weight2>
void find_column_lengths(Matrix<T> x, const Weight2& weight2, Vector<Real<T>> lengths) {
  for (int j = 0; j < x.cols; ++j) lengths[j] = 0;
  for (int i = 0; i < x.rows; ++i) {
    const Real<T> of_row = weight2(i);
    for (int j = i; j < x.cols; ++j) lengths[j] += of_row * abs2(x(i, j));
    lengths[i] = std::sqrt(lengths[i]);
  }
}

/// The lists of a reduction of order n, and the range and the accuracy that its values must keep.
/// Its shifts raise them to that `power`.
template <std::floating_point R>
class Reduction {
  Scratch<R> lists_;
  int power_;

 public:
  Vector<R> sizes = lists_.row(0);  ///< of the lines that its reflectors mix
  Vector<R> pivots = lists_.row(1);
  Diagonals<R> diagonals{lists_.row(2), lists_.row(3)};

  Reduction(int n, int power) : lists_({4, n}, true), power_(power) {}

  /// The power of two that takes a positive norm as high as the shifts allow.
  R highest_scale(R norm) const {
    return std::ldexp(R(1), (Format<R>::bias - 12) / power_ - std::ilogb(norm));
  }

  /// Whether every value is large enough for those powers of it, and of what it neglects.
  bool clear_of_underflow(Vector<R> values) const {
    const R least = std::pow(safe_square<R> / epsilon<R>, R(1) / power_);
    for (int i = 0; i < values.size; ++i) {
      if (!(magnitude(values[i]) > least)) return false;
    }
    return true;
  }

  /// Whether the iteration has left values whose product is that of the pivots. Each of its n^2
  /// rotations adds a little to the error of that.
  bool accepts(const Result<>& outcome, const Stopping& stopping) const {
    if (!outcome.succeeded || !clear_of_underflow(diagonals.d)) return false;
    double ratio = 1;
    for (int i = 0; i < pivots.size; ++i) ratio *= double{diagonals.d[i]} / pivots[i];
    return std::abs(ratio - 1) <= stopping.tolerance<R>(256 + abs2(R(pivots.size)) / 4);
  }
};

/// u = u q.
template <Scalar T>
void multiply_in_place(Matrix<T> u, Matrix<const T> q) {
  if (u.empty()) return;
  const Scratch<T> old(u.shape(), lies_by_rows(u));
  Blas<T>::copy(u.as_const(), old);
  Blas<T>::gemm(1, {old.as_const()}, {q}, 0, u);
}

/// Combines the weighted rows of x by their left singular vectors q, which are accurate only beside
/// the largest row. Any unitary q keeps the values, so it is enough that no row takes in much more
/// than its own size. Jacobi's method then has a sweep or two left to make.
template <Scalar T>
void precondition_rows(Matrix<T> x, Vector<Real<T>> weights, Vector<Real<T>> sizes, Matrix<T> q,
                       Matrix<T> u) {
  const int n = x.rows;
  for (int i = 0; i < n; ++i) {
    const double taken2 = Thread{}.sum<double>(
        n, [&](int j, double& sum) { sum += abs2(q(j, i)) * abs2<double>(sizes[j]); });
    if (!(taken2 <= abs2(most_graded_growth * sizes[i]))) return;
  }
  // After a step of Newton and Schulz, q is unitary in its small entries too.
  const Scratch<T> other({n, n}, true);
  Blas<T>::gemm(-0.5, {q.transposed().as_const(), true}, {q.as_const()}, 0, other);
  for (int i = 0; i < n; ++i) other(i, i) += Real<T>(1.5);
  multiply_in_place(q, other.as_const());

  multiply_in_place(u, q.as_const());
  for_each_entry(Thread{}, x.shape(), [&](int i, int j) { other(i, j) = weights[i] * x(i, j); });
  Blas<T>::gemm(1, {q.transposed().as_const(), true}, {other.as_const()}, 0, x);
  for (int i = 0; i < n; ++i) {
    const Real<T> inverse = 1 / weights[i];
    for (int j = 0; j < n; ++j) x(i, j) *= inverse;
  }
}

template <Scalar T>
bool Steps<T>::try_bidiagonal_qr(Matrix<T> x, Vector<R> weights, Matrix<T> u, bool wants_rows,
                                 const Stopping& stopping, Result<>& outcome) {
  const ColumnWorker worker;
  const int n = x.rows;
  const Reduction<R> own(n, 4);
  for (int i = 0; i < n; ++i)
    own.sizes[i] = weights[i] * std::sqrt(squared_norm(ManySums{}, x.row(i)));
  const R up = own.highest_scale(std::sqrt(squared_norm(Thread{}, own.sizes)));
  for (int i = 0; i < n; ++i) {
    weights[i] *= up;
    own.pivots[i] = weights[i] * magnitude(re(x(i, i)));
  }
  if (!own.clear_of_underflow(own.pivots)) return false;

  const Scratch<T> columns({n, n}, false);
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < n; ++i) columns(i, j) = weights[j] * x(j, i);
  }
  bidiagonalise(worker, columns.matrix(), own.diagonals);
  const Matrix<const T> from_right = reflectors_of(columns.matrix(), 1).as_const();
  bool graded = keep_grading(from_right, own.sizes.from(1));
  if (graded && wants_rows) {  // Their small entries come from the other side.
    const Scratch<R> lengths(n);
    find_column_lengths(x, [&](int i) { return abs2(weights[i]); }, lengths.row(0));
    graded = keep_grading(columns.as_const(), lengths.row(0));
  }
  const Scratch<T> left(graded && wants_rows ? x.shape() : Shape{0, 0}, false);
  const Scratch<T> right(graded && u.empty() ? Shape{0, 0} : x.shape(), false);
  const SvdFactors<T> found{expand_vectors(worker, columns.as_const(), 0, left.matrix()),
                            own.diagonals.d, expand_vectors(worker, from_right, 1, right.matrix())};
  outcome =
      diagonalise<LocallyNegligible>(worker, columns.matrix(), own.diagonals.e, found, stopping);
  if (!graded || !own.accepts(outcome, stopping)) {
    if (outcome.succeeded && !found.v.empty()) precondition_rows(x, weights, own.sizes, found.v, u);
    return false;
  }

  for (int i = 0; i < n; ++i) {
    const R length = own.diagonals.d[i] / weights[i];
    for (int j = 0; j < n; ++j) x(i, j) = length * (wants_rows ? found.u(j, i) : T(i == j));
  }
  multiply_in_place(u, found.v.as_const());
  return true;
}

template <Scalar T>
bool Steps<T>::try_tridiagonal_qr(Matrix<T> x, Vector<R> weights, bool wants_rows,
                                  const Stopping& stopping, Result<>& outcome) {
  const ColumnWorker worker;
  const int n = x.rows;
  const Reduction<R> own(n, 2);
  const Scaling<R> coarse(exponent_field(weights[0]));
  const R first = re(x(0, 0));
  for (int i = 0; i < n; ++i) own.pivots[i] = coarse.down() * weights[i];
  find_column_lengths(x, [&](int i) { return magnitude(own.pivots[i]); }, own.sizes);
  const R up = own.highest_scale(squared_norm(Thread{}, own.sizes));
  const Scratch<T> weighted({n, n}, true);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) weighted(i, j) = (up * own.pivots[i]) * x(i, j);
    own.pivots[i] *= up * first * first;
  }
  if (!own.clear_of_underflow(own.pivots)) return false;

  const Scratch<T> a({n, n}, true);
  Blas<T>::hermitian_product({x.transposed().as_const(), true}, {weighted.as_const()}, a);
  tridiagonalise(a, own.diagonals);
  const Matrix<const T> reflectors = a.from(1, 0).as_const();
  if (!keep_grading(reflectors, own.sizes.from(1))) return false;
  const Scratch<T> room(wants_rows ? x.shape() : Shape{0, 0}, false);
  const Matrix<T> v = expand_vectors(worker, reflectors, 1, room.matrix());
  outcome =
      diagonalise_hermitian<LocallyNegligible>(worker, a.matrix(), own.diagonals, v, stopping);
  if (!own.accepts(outcome, stopping)) return false;

  for (int i = 0; i < n; ++i) {
    weights[i] = coarse.up() * (own.diagonals.d[i] / (up * first * first));
    for (int j = 0; j < n; ++j) x(i, j) = first * (wants_rows ? conjugate(v(j, i)) : T(i == j));
  }
  return true;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
