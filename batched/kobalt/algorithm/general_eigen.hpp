// Eigenvalues and right eigenvectors of any square matrix, from its Schur form.
// Golub and Van Loan, Matrix Computations, 4th edition, sections 7.5 and 7.6.
#pragma once

#include "kobalt/algorithm/schur.hpp"
#include "kobalt/algorithm/schur_vector.hpp"
#include "kobalt/step/product.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The eigenvalues in the order of the Schur form, and as it is scaled.
template <Number T>
struct Spectrum {
  using R = Real<T>;
  Vector<R> real;
  Vector<R> imaginary;

  KOBALT_INLINE void read(Matrix<T> t, int j) const {
    real[j] = re(t(j, j));
    imaginary[j] = im(t(j, j));
    if constexpr (RealNumber<T>) {
      const Mask<T> second = ends_pair(t, j);
      const int before = larger(j - 1, 0);
      const int after = smaller(j + 1, t.rows - 1);
      const R height = square_root(magnitude(select(second, t(before, j), t(j, after)))) *
                       square_root(magnitude(select(second, t(j, before), t(after, j))));
      imaginary[j] = select(second, -height, select(ends_pair(t, j + 1), height, R(0)));
    }
  }

  /// Where the j-th belongs. They are compared as `up` times themselves, which may round.
  KOBALT_INLINE R place_of(int j, const R& up) const {
    const R x = up * real[j];
    const R y = up * imaginary[j];
    R place(0);
    for (int i = 0; i < real.size; ++i) {
      const R other = up * imaginary[i];
      const Mask<T> lower = i < j ? !(y < other) : other < y;
      place = select(up * real[i] < x || (up * real[i] == x && lower), place + R(1), place);
    }
    return place;
  }
};

/// Leaves the vectors of A in t, in its order. A real matrix's pair shares two columns, for the
/// real and the imaginary part. v is workspace.
template <Worker W, Number T>
KOBALT_INLINE void vectors_from_schur(const W& worker, Matrix<T> t, Matrix<T> q,
                                      const Spectrum<T>& values, const Real<T>& norm,
                                      Matrix<ComplexOf<T>> v) {
  using R = Real<T>;
  using C = ComplexOf<T>;
  const R rounding = R(epsilon<T>) * norm;
  const GapDivisor<C> divide{rounding, R(2 * square_root(Float<T>(t.rows))) * rounding};
  constexpr int spread = 2 / parts<T>;
  const Matrix<T> x{reinterpret_cast<T*>(v.data), v.rows, v.cols, spread * v.row_stride,
                    spread * v.col_stride};
  worker.for_each(t.rows, [&](int j) {
    const R height = values.imaginary[j];
    schur_vector(t, j, C(values.real[j], RealNumber<T> ? magnitude(height) : height), divide,
                 v.col(j));
    if constexpr (RealNumber<T>) {
      for (int i = 0; i <= j; ++i) x(i, j) = select(height < R(0), im(v(i, j)), re(v(i, j)));
    }
  });
  worker.sync();
  multiply(worker, T(1), q, x, T(0), t);
}

/// Column `source` of what `vectors_from_schur` left, at unit length.
template <Number T>
KOBALT_INLINE void gather_vector(Matrix<T> held, const Index<T>& source, const Real<T>& height,
                                 Vector<ComplexOf<T>> v) {
  using R = Real<T>;
  using I = Index<T>;
  for (int i = 0; i < v.size; ++i) {
    if constexpr (RealNumber<T>) {
      const R first = pick(held.row(i), select(height < R(0), source - I(1), source));
      const R second = pick(held.row(i), select(height > R(0), source + I(1), source));
      v[i] = ComplexOf<T>(first, select(height == R(0), R(0), negate_if(height < R(0), second)));
    } else {
      v[i] = pick(held.row(i), source);
    }
  }
  const R unit = roots(squared_norm(Thread{}, v)).inverse;
  for (int i = 0; i < v.size; ++i) v[i] = unit * v[i];
}

/// Scalars of `arena` that `general_eigen` takes.
template <class T>
KOBALT_INLINE constexpr std::size_t general_eigen_size(int n, bool with_vectors) {
  return (with_vectors ? Arena<T>::matrix_size(n, n) : 0) + 3 * static_cast<std::size_t>(n);
}

/// t is n x n workspace, and may be `input`. An empty v is not computed. The caller synchronises
/// afterwards.
template <Worker W, Number T>
KOBALT_INLINE Outcome<T> general_eigen(const W& worker, Matrix<const T> input, Matrix<T> t,
                                       Arena<T> arena, Vector<ComplexOf<T>> w,
                                       Matrix<ComplexOf<T>> v, const Stopping& stopping) {
  using R = Real<T>;
  using I = Index<T>;
  const int n = w.size;
  if (n == 0) return direct_outcome<T>(Mask<T>(true));
  const Matrix<T> q = matrix_for<W>(arena, v.shape());
  const Vector<T> spare = arena.vector(n);
  const Spectrum<T> values{real_parts(arena.vector(n)), real_parts(arena.vector(n))};
  ScaledSchur<T> schur = scaled_schur(worker, input, t, q, spare, !v.empty(), stopping);
  worker.for_each(highest(schur.unreduced) - 1, [&](int k) {
    t(k + 1, k) = select(I(k + 1) < schur.unreduced, T(0), t(k + 1, k));
  });
  worker.sync();
  worker.for_each(n, [&](int j) { values.read(t, j); });
  worker.sync();
  if (!v.empty()) vectors_from_schur(worker, t, q, values, schur.norm, v);

  I top(0);
  for (int j = 0; j < n; ++j)
    top = larger(top, exponent_field(ComplexOf<T>(values.real[j], values.imaginary[j])));
  const Mask<T> finite = schur.scaling.can_restore(top);
  const R up = select(finite, schur.scaling.up(), R(0));
  const Vector<R> places = real_parts(spare);
  worker.for_each(n, [&](int j) { places[j] = values.place_of(j, up); });
  worker.sync();
  worker.for_each(n, [&](int k) {
    I source(0);
    for (int j = 1; j < n; ++j) source = select(places[j] == number_of<R>(I(k)), I(j), source);
    const R height = pick(values.imaginary, source);
    w[k] = up * ComplexOf<T>(pick(values.real, source), height);
    set_nan_if(!finite, w[k]);
    if (v.empty()) return;
    gather_vector(t, source, height, v.col(k));
    if (!all(finite)) fill_nan_if(Thread{}, !finite, as_column(v.col(k)));
  });
  schur.outcome.finite = finite;
  return schur.outcome;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
