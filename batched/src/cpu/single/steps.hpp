// The steps of the algorithms on one large matrix, most of them in blocks whose updates are
// products. Each does what the step of its name in kobalt/ does. steps.cpp compiles them for each
// scalar type, from the headers beside it.
#pragma once

#include <span>
#include <vector>

#include "kobalt/algorithm/francis_step.hpp"
#include "kobalt/algorithm/graded_jacobi.hpp"
#include "kobalt/algorithm/hermitian_eigen.hpp"
#include "kobalt/algorithm/linear_system.hpp"
#include "kobalt/step/band.hpp"
#include "src/cpu/single/blas.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The most entries of a reflector that is applied by itself in spans.
inline constexpr int longest_reflector = 4096;

template <Scalar T>
struct Steps {
  using R = Real<T>;

  // substitution.hpp
  static void substitute(Matrix<const T> a, TriangleOf form, Matrix<T> b);
  /// The same, rounded as in a pack, which is slower with few right-hand sides.
  static void substitute_as_packs(Matrix<const T> a, TriangleOf form, Matrix<T> b);

  // lu.hpp, for an a and a b with contiguous rows. With a b, a must be square.
  static Elimination<T> eliminate(Matrix<T> a, Matrix<T> b, Vector<int> pivots, R favour,
                                  bool on_diagonal);

  // cholesky.hpp, for contiguous columns. It writes above the diagonal too.
  static bool factor_columns(Matrix<T> a);

  // refinement.hpp
  static R weighted_size(Vector<const T> line, R scale, Vector<R> weights);
  /// `find_residual` for each column.
  static std::vector<int> find_residuals(Matrix<const T> a, Matrix<const T> b, Matrix<T> x,
                                         Matrix<T> r);
  static std::vector<bool> settle_columns(const System<T>& given, Matrix<T> x, Matrix<const T> lu,
                                          const TryVectors<T>& work);

  // band.hpp, for `unbanded` matrices with contiguous columns.
  static bool eliminate_band(Matrix<T> a, Band band, Vector<int> pivots, bool as_packs);
  static bool factor_band_columns(Matrix<T> a, int width);
  static void apply_band_l(Matrix<const T> lu, int lower, Vector<const int> pivots, Matrix<T> b);
  static void substitute_band(Matrix<const T> a, TriangleOf form, int width, Matrix<T> b);

  // reflectors.hpp, for matrices with contiguous rows or columns.
  static void reflect_left(Vector<const T> tail, T tau, Matrix<T> a);
  static void householder_qr(Matrix<T> a, Vector<T> tau);
  static void multiply_by_q(Matrix<const T> qr, Vector<const T> tau, Matrix<T> c, QProduct how);

  // tridiagonalise.hpp
  static void tridiagonalise(Matrix<T> a, const Diagonals<R>& t);

  // nonsymmetric.hpp
  /// Applies a stretch of a chase to all columns of a.
  static void reflect_short(std::span<const ShortReflector<T>> chase, Matrix<T> a, bool conjugated);
  static void find_eigen_residuals(Matrix<const T> a, R down, Vector<ComplexOf<T>> w,
                                   Matrix<ComplexOf<T>> v, Vector<R> residuals);

  // graded.hpp. The first two take contiguous vectors.
  static T overlap(const T* x, const T* y, int n);
  static void rotate(R c, T to_x, T to_y, T* x, T* y, int n);
  static void reflect_graded(Matrix<T> a, const Reflector<T>& h, R down, Vector<R> sizes);
  static void eliminate_graded(Matrix<T> a, R inverse, Vector<R> sizes);

  // graded_reduction.hpp. Each says whether it has made the rows of x orthogonal. If not, the
  // first may have brought them nearer to that.
  /// The rows' `weights`, of which the first is 1, are lost.
  static bool try_bidiagonal_qr(Matrix<T> x, Vector<R> weights, Matrix<T> u, bool wants_rows,
                                const Stopping& stopping, Result<>& outcome);
  /// For `RowPivots` of any sign, which it brings up to date. All of x's diagonal is one number.
  static bool try_tridiagonal_qr(Matrix<T> x, Vector<R> weights, bool wants_rows,
                                 const Stopping& stopping, Result<>& outcome);
};

}  // namespace kobalt::impl::inline KOBALT_ABI
