// One CPU thread on one large matrix, with SIMD along its rows or columns, and all the steps that
// such a worker has of its own. Whoever runs an algorithm on one includes this, so that every
// source sees the same ones.
#pragma once

#include "kobalt/algorithm/band_lu.hpp"
#include "kobalt/algorithm/graded_eigen.hpp"
#include "kobalt/algorithm/graded_svd.hpp"
#include "kobalt/call/candidates.hpp"
#include "kobalt/kernel/simd/pack_worker.hpp"
#include "kobalt/step/product.hpp"
#include "src/cpu/single/scratch.hpp"
#include "src/cpu/single/steps.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// One thread that keeps several partial sums, so that a long one does not wait on each addition.
struct ManySums : Thread {
  static constexpr int lanes() { return 8; }

  template <class T, class F>
  KOBALT_HOST_INLINE T sum(int n, const F& add) const {
    constexpr int most = lanes();
    T partial[most] = {};
    in_runs<most>(0, n, [&](int i, auto run) {
      unrolled<decltype(run)::value>([&](int t) { add(i + t, partial[t]); });
    });
    return Thread::sum<T>(most, [&](int t, T& total) { total += partial[t]; });
  }
};

/// Its copies of the operands lie by columns, or else by rows.
template <bool ByColumns>
struct SingleWorker : Thread {
  static constexpr bool column_oriented = ByColumns;
  static constexpr bool takes_blocks = true;
  /// Whether substitution and a band's LU must round as they do in a pack, though that is slower.
  bool as_packs = false;

  static ManySums inner() { return {}; }
};
using ColumnWorker = SingleWorker<true>;
using BlockedWorker = SingleWorker<false>;

/// Whether a reflector's sums in spans are short enough to be accurate. Along rows, a sum is not
/// shared among lanes, and in a narrow matrix its error would stand out.
template <Scalar T>
bool sums_stay_short(Matrix<T> a) {
  const bool along_rows = a.col_stride == 1 && a.rows / 4 <= larger(longest_plain_sum / 4, a.cols);
  return a.rows <= longest_reflector && (a.row_stride == 1 || along_rows);
}

template <bool C, Scalar T>
void copy_matrix(const SingleWorker<C>& /*worker*/, Matrix<const T> from, Matrix<T> to,
                 Entries which = Entries::all) {
  Blas<T>::copy(from, to, which);
}

template <bool C, class T>
  requires Scalar<std::remove_const_t<T>>
int largest_exponent(const SingleWorker<C>& /*worker*/, Matrix<T> a, Entries which = Entries::all) {
  return Blas<std::remove_const_t<T>>::largest_field(a.as_const(), which);
}

template <bool C, Scalar T>
void exchange_rows(const SingleWorker<C>& /*worker*/, Matrix<T> a, int k, const int& place) {
  if (place != k) Blas<T>::swap(a.row(k), a.row(place));
}

/// The algorithms' coefficients are all real.
template <bool C, Scalar T>
void multiply(const SingleWorker<C>& /*worker*/, const T& alpha, Matrix<T> a, Matrix<T> b,
              const T& beta, Matrix<T> c) {
  KOKKOS_ASSERT(im(alpha) == 0 && im(beta) == 0);
  Blas<T>::gemm(re(alpha), {a.as_const()}, {b.as_const()}, re(beta), c);
}

template <bool C, Scalar T>
void hermitian_product(const SingleWorker<C>& /*worker*/, Matrix<T> a, Matrix<T> b, Matrix<T> c) {
  Blas<T>::hermitian_product({a.as_const()}, {b.transposed().as_const()}, c);
}

// Elimination and substitution.

template <bool C, Scalar T>
void substitute(const SingleWorker<C>& worker, Matrix<const T> a, TriangleOf form, Matrix<T> b) {
  if (worker.as_packs) return Steps<T>::substitute_as_packs(a, form, b);
  a.rows < least_blocked ? substitute(Thread{}, a, form, b) : Steps<T>::substitute(a, form, b);
}

template <Scalar T>
Elimination<T> eliminate(const BlockedWorker& /*worker*/, Matrix<T> a, Matrix<T> b,
                         Vector<int> pivots, Float<T> favour = 0, bool on_diagonal = false) {
  return a.rows < least_blocked ? eliminate(Thread{}, a, b, pivots, favour, on_diagonal)
                                : Steps<T>::eliminate(a, b, pivots, favour, on_diagonal);
}

template <Scalar T>
bool factor_columns(const ColumnWorker& /*worker*/, Matrix<T> a) {
  return Steps<T>::factor_columns(a);
}

template <Scalar T>
Real<T> weighted_size(const BlockedWorker& /*worker*/, Vector<const T> line, const Real<T>& scale,
                      Vector<Real<T>> weights) {
  return Steps<T>::weighted_size(line, scale, weights);
}

template <Scalar T>
int find_residual(const BlockedWorker& /*worker*/, Matrix<const T> a, Vector<const T> b,
                  Vector<T> x, Vector<T> r) {
  if (a.rows < 2 * least_blocked) return find_residual(Thread{}, a, b, x, r);
  return Steps<T>::find_residuals(a, as_column(b), as_column(x), as_column(r))[0];
}

template <Scalar T>
auto settle_columns(const BlockedWorker& /*worker*/, const System<T>& given, Matrix<T> x,
                    Matrix<const T> lu, const TryVectors<T>& work) {
  return [settled = x.cols > 1 ? Steps<T>::settle_columns(given, x, lu, work)
                               : std::vector<bool>(1)](int j) -> bool { return settled[j]; };
}

// Bands.

template <Scalar T>
bool try_wide_band_lu(const ColumnWorker& worker, Matrix<T> a, Band band, Vector<int> pivots,
                      bool& regular) {
  if (band.lower < least_blocked_band) return false;
  regular = Steps<T>::eliminate_band(a, band, pivots, worker.as_packs);
  return true;
}

template <Scalar T>
bool try_wide_band_cholesky(const ColumnWorker& /*worker*/, Matrix<T> a, int width,
                            bool& definite) {
  if (width < least_blocked_band) return false;
  definite = Steps<T>::factor_band_columns(a, width);
  return true;
}

template <Scalar T>
bool try_wide_band_l(const ColumnWorker& /*worker*/, Matrix<const T> lu, int lower,
                     Vector<const int> pivots, Matrix<T> b) {
  if (lower < least_blocked_band) return false;
  Steps<T>::apply_band_l(lu, lower, pivots, b);
  return true;
}

template <Scalar T>
bool try_wide_band_triangle(const ColumnWorker& /*worker*/, Matrix<const T> a, TriangleOf form,
                            int width, Matrix<T> b) {
  if (width < least_blocked_band) return false;
  Steps<T>::substitute_band(a, form, width, b);
  return true;
}

// Reflectors and rotations.

template <Scalar T>
void reflect_left(const ColumnWorker& /*worker*/, Vector<const T> tail, T tau, Matrix<T> a) {
  Steps<T>::reflect_left(tail, tau, a);
}

template <Scalar T>
void householder_qr(const ColumnWorker& /*worker*/, Matrix<T> a, Vector<T> tau) {
  Steps<T>::householder_qr(a, tau);
}

template <Scalar T, class Taus>
void multiply_by_q(const ColumnWorker& /*worker*/, Matrix<const T> qr, const Taus& tau, Matrix<T> c,
                   QProduct how) {
  Steps<T>::multiply_by_q(qr, {tau.data, tau.size, tau.stride}, c, how);
}

template <Scalar T>
void tridiagonalise(const ColumnWorker& /*worker*/, Matrix<T> a, const Diagonals<Real<T>>& t) {
  Steps<T>::tridiagonalise(a, t);
}

template <Scalar T>
struct Rotator<ColumnWorker, T> : QueuedRotator<T> {
  using QueuedRotator<T>::QueuedRotator;
};

// The nonsymmetric eigenvalue problem.

/// A stretch of the chase stays within a window on the diagonal, and then goes to the rest at once.
template <Scalar T>
struct ChaseUpdates<ColumnWorker, T> {
  ChaseUpdates(Matrix<T> h, Matrix<T> q, int top, int right)
      : h_(h), q_(q), top_(top), right_(right) {}

  int last_near(int k) {
    if (count_ == stretch) flush();
    if (count_ == 0) start_ = k;
    return smaller(start_ + stretch + 1, right_);
  }
  int first_near() const { return start_; }
  void take(const ColumnWorker& /*worker*/, const ShortReflector<T>& reflector) {
    waiting_[count_++] = reflector;
  }
  void flush() {
    if (count_ == 0) return;
    const std::span<const ShortReflector<T>> chase(&waiting_[0], std::exchange(count_, 0));
    const int far = smaller(start_ + stretch + 1, right_) + 1;
    Steps<T>::reflect_short(chase, h_.block(0, far, h_.rows, right_ + 1 - far), true);
    Steps<T>::reflect_short(chase, h_.block(top_, 0, start_ - top_, h_.cols).transposed(), false);
    if (!q_.empty()) Steps<T>::reflect_short(chase, q_.transposed(), false);
  }

 private:
  static constexpr int stretch = 14;  // They reach 16 rows.
  Matrix<T> h_;
  Matrix<T> q_;
  int top_;
  int right_;
  int start_ = 0;
  int count_ = 0;
  ShortReflector<T> waiting_[stretch];
};

template <Scalar T>
void find_eigen_residuals(const ColumnWorker& /*worker*/, Matrix<const T> a, const Real<T>& down,
                          Vector<ComplexOf<T>> w, Matrix<ComplexOf<T>> v,
                          Vector<Real<T>> residuals) {
  Steps<T>::find_eigen_residuals(a, down, w, v, residuals);
}

// The careful SVD and `eigh`.

/// The share of a thread that has whole rows, and those contiguous, as are the columns of u.
struct RowsInSpans : WholeRows {};

inline RowsInSpans share_of(const ColumnWorker& /*worker*/) { return {}; }

template <Scalar T>
T overlap_of(Matrix<T> x, int p, int q, const RowsInSpans& /*share*/) {
  KOKKOS_ASSERT(x.col_stride == 1);
  return Steps<T>::overlap(x.row(p).data, x.row(q).data, x.cols);
}

template <Scalar T, class Weights>
void rotate_rows(const GradedRows<T, Weights>& rows, int p, int q,
                 const GradedRotation<T>& rotation, const RowsInSpans& /*share*/) {
  if (!rotation.needed) return;
  const auto [c, s] = rotation.plain;
  Steps<T>::rotate(c, rotation.to_x, rotation.to_y, rows.x.row(p).data, rows.x.row(q).data,
                   rows.x.cols);
  if (!rows.u.empty())
    Steps<T>::rotate(c, s, -conjugate(s), rows.u.col(p).data, rows.u.col(q).data, rows.u.rows);
}

template <Scalar T>
void reflect_graded(const ColumnWorker& /*worker*/, Matrix<T> a, int k, const Reflector<T>& h,
                    const Real<T>& down, Vector<Real<T>> sizes) {
  sums_stay_short(a) ? Steps<T>::reflect_graded(a.from(k, k), h, down, sizes.from(k))
                     : reflect_graded(Thread{}, a, k, h, down, sizes);
}

template <Scalar T>
void eliminate_graded(const ColumnWorker& /*worker*/, Matrix<T> a, int k, const Real<T>& inverse,
                      Vector<Real<T>> sizes) {
  Steps<T>::eliminate_graded(a.from(k, k), inverse, sizes.from(k));
}

template <Scalar T>
bool try_qr_iteration(const RowsOfR<T>& rows, bool wants_rows, const Stopping& stopping,
                      Result<>& outcome) {
  for (int i = 0; i < rows.x.rows; ++i)
    rows.lengths[i] = std::ldexp(Real<T>(1), rows.weights[i] - rows.weights[0]);
  return Steps<T>::try_bidiagonal_qr(rows.x, rows.lengths, rows.u, wants_rows, stopping, outcome);
}

template <Scalar T>
bool try_qr_iteration(const GradedRows<T, RowPivots<Real<T>>>& rows, bool wants_rows,
                      const Stopping& stopping, Result<>& outcome) {
  if (rows.weights[0] == 0) return false;
  for (int i = 0; i < rows.x.rows; ++i) {
    const Real<T> ratio = rows.weights[i] / rows.weights[0];
    if (ratio < 0)
      return Steps<T>::try_tridiagonal_qr(rows.x, rows.weights, wants_rows, stopping, outcome);
    rows.lengths[i] = std::sqrt(ratio);
  }
  return Steps<T>::try_bidiagonal_qr(rows.x, rows.lengths, {}, wants_rows, stopping, outcome);
}

template <Scalar T, class Weights>
Result<> orthogonalise_triangle(const ColumnWorker& worker, const GradedRows<T, Weights>& rows,
                                bool wants_rows, const Stopping& stopping) {
  constexpr int least_reduced = 32;  // Below that, Jacobi's method costs little more.
  Result<> outcome{};
  if (rows.x.rows >= least_reduced && try_qr_iteration(rows, wants_rows, stopping, outcome))
    return outcome;
  return orthogonalise_rows(worker, rows, stopping);
}

/// Its workspace is turned so that the rows are contiguous. That is right even if it is the input.
template <Scalar T>
KOBALT_HOST_KERNEL Result<> graded_eigen(const ColumnWorker& worker, Matrix<const T> input,
                                         Matrix<T> a, Vector<T> work, Vector<Real<T>> w,
                                         Matrix<T> v, const Stopping& stopping) {
  return graded_eigen<ColumnWorker, T>(worker, input, a.col_stride == 1 ? a : a.transposed(), work,
                                       w, v, stopping);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
