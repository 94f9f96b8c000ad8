// Eigenvalues and right eigenvectors of any square matrix, from its Schur form.
// As LAPACK's geev: Golub and Van Loan, Matrix Computations, 4th edition, sections 7.5 and 7.6.
#pragma once

#include "kobalt/algorithm/inverse_iteration.hpp"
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

  /// Where the j-th belongs.
  KOBALT_INLINE R place_of(int j) const {
    const R x = real[j];
    const R y = imaginary[j];
    R place(0);
    for (int i = 0; i < real.size; ++i) {
      const R other = imaginary[i];
      const Mask<T> lower = i < j ? !(y < other) : other < y;
      place = select(real[i] < x || (real[i] == x && lower), place + R(1), place);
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
  const R root(square_root(Float<T>(t.rows)));
  constexpr int spread = 2 / parts<T>;
  const Matrix<T> x{reinterpret_cast<T*>(v.data), v.rows, v.cols, spread * v.row_stride,
                    spread * v.col_stride};
  // The substitutions run along t's rows.
  Matrix<T> rows = t;
  if constexpr (ColumnOriented<W>) rows = transpose_in_place(worker, t);
  const std::conditional_t<Sequential<W>, decltype(worker.inner()), Thread> thread{};
  worker.for_each(t.rows, [&](int j) {
    const R height = values.imaginary[j];
    const R rounding = R(epsilon<T>) * larger(norm, magnitude(values.real[j]) + magnitude(height));
    const GapDivisor<C> divide{rounding, R(2) * root * rounding};
    schur_vector(thread, rows, j, C(values.real[j], RealNumber<T> ? magnitude(height) : height),
                 divide, v.col(j));
    if constexpr (RealNumber<T>) {
      for (int i = 0; i <= j; ++i) x(i, j) = select(height < R(0), im(v(i, j)), re(v(i, j)));
    }
  });
  worker.sync();
  multiply(worker, T(1), q, x, T(0), t);
}

/// Column `source` of what `vectors_from_schur` left, at unit length. Where it is `balanced`, entry
/// i is first multiplied by 2^`exponents[i]`.
template <Number T>
KOBALT_INLINE void gather_vector(Matrix<T> held, const Index<T>& source, const Real<T>& height,
                                 const Mask<T>& balanced, Vector<Real<T>> exponents,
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
  if (any(balanced)) {
    I top(-1 << 20);
    for (int i = 0; i < v.size; ++i)
      top =
          select(is_zero(v[i]), top, larger(top, exponent_field(v[i]) + as_exponent(exponents[i])));
    top = top - I(Format<Float<T>>::bias);
    for (int i = 0; i < v.size; ++i)
      v[i] = times_power_of_two(v[i], select(balanced, as_exponent(exponents[i]) - top, I(0)));
  }
  const R unit = roots(squared_norm(Thread{}, v)).inverse;
  for (int i = 0; i < v.size; ++i) v[i] = unit * v[i];
}

/// Scalars of `arena` that `general_eigen` takes.
template <class T>
KOBALT_INLINE constexpr std::size_t general_eigen_size(int n, bool with_vectors) {
  return (with_vectors ? Arena<T>::matrix_size(n, n) : 0) + 5 * static_cast<std::size_t>(n);
}

/// t is n x n workspace, and with an empty v may be `input`. The caller synchronises
/// afterwards.
template <Worker W, Number T>
KOBALT_INLINE Result<T> general_eigen(const W& worker, Matrix<const T> input, Matrix<T> t,
                                      Arena<T> arena, Vector<ComplexOf<T>> w,
                                      Matrix<ComplexOf<T>> v, const Stopping& stopping) {
  using R = Real<T>;
  using I = Index<T>;
  const int n = w.size;
  if (n == 0) return direct_result<T>(Mask<T>(true));
  const Matrix<T> q = matrix_for<W>(arena, v.shape());
  const Vector<T> spare = arena.vector(n);
  const Vector<T> second = arena.vector(n);
  const Spectrum<T> values{real_parts(second), real_parts(arena.vector(n))};
  const SchurWorkspace<T> notes{spare, second, {arena.vector(n)}, real_parts(arena.vector(n))};
  ScaledSchur<T> schur = scaled_schur(worker, input, t, q, notes, !v.empty(), stopping);
  worker.for_each(highest(schur.unreduced) - 1, [&](int k) {
    t(k + 1, k) = select(I(k + 1) < schur.unreduced, T(0), t(k + 1, k));
  });
  worker.sync();
  worker.for_each(n, [&](int j) { values.read(t, j); });
  worker.sync();
  if (!v.empty()) vectors_from_schur(worker, t, q, values, schur.fine_norm, v);

  I top(0);
  for (int j = 0; j < n; ++j)
    top = larger(top, exponent_field(ComplexOf<T>(values.real[j], values.imaginary[j])));
  const Mask<T> finite = can_restore(schur, top);
  // They are ordered as they will be stored, which may round.
  const I exponent = select(finite, schur.exponent, I(0));
  const Vector<R> places = real_parts(spare);
  worker.sync();
  worker.for_each(n, [&](int j) {
    w[j] = ComplexOf<T>(values.imaginary[j]);  // whose sign must outlast an underflow
    values.real[j] = times_power_of_two(values.real[j], exponent);
    values.imaginary[j] = times_power_of_two(values.imaginary[j], exponent);
  });
  worker.sync();
  worker.for_each(n, [&](int j) { places[j] = values.place_of(j); });
  worker.sync();
  const auto source_of = [&](int k) KOBALT_BODY {
    I source(0);
    for (int j = 1; j < n; ++j) source = select(places[j] == number_of<R>(I(k)), I(j), source);
    return source;
  };
  worker.for_each(v.cols, [&](int k) {
    const I source = source_of(k);
    gather_vector(t, source, pick(real_parts(w), source), schur.balanced, notes.exponents,
                  v.col(k));
  });
  worker.sync();
  worker.for_each(n, [&](int k) {
    const I source = source_of(k);
    w[k] = ComplexOf<T>(pick(values.real, source), pick(values.imaginary, source));
  });
  worker.sync();
  undo_isolation(worker, schur.active, notes.places, v);
  if (!v.empty() && any_at_work(worker, schur.balanced)) {
    mend_eigenvectors(worker, input, w, v, schur.balanced && schur.outcome.succeeded && finite,
                      {t, second, q, {as_column(spare), as_column(notes.places.room)}, R(0)},
                      notes.exponents);
  }
  if (!all(finite)) {
    fill_nan_if(worker, !finite, as_column(w));
    fill_nan_if(worker, !finite, v);
  }
  schur.outcome.finite = finite;
  return schur.outcome;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
