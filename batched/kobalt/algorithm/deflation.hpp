// Singular values of a triangle that are far below its least diagonal entry, as in Kahan's matrix.
//
// Inverse iteration finds the singular vector v of such a value. The equation v^H x = 0 is then
// rotated into the system. That leaves it a triangle, whose solution is the one that the SVD would
// give without that value.
// Chan, Linear Algebra Appl. 88/89 (1987); Foster, Linear Algebra Appl. 74 (1986).
// LAPACK's gelsy estimates such values instead, by laic1.
#pragma once

#include "kobalt/algorithm/triangular.hpp"
#include "kobalt/step/rotation.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// r x = c, for an upper triangle with a real diagonal, whose unknowns count from `first` on.
template <Number T>
struct Deflation {
  using R = Real<T>;
  using I = Index<T>;
  Matrix<T> r;
  Matrix<T> c;
  Vector<T> v;  ///< as long as r, for workspace
  I first;
  R largest;    ///< about r's norm, in a scaled matrix
  R threshold;  ///< at least epsilon squared times that

  /// Takes out the values up to the threshold, from the matrices that are `wanted`, and counts
  /// them.
  template <Worker W>
  KOBALT_INLINE I run(const W& worker, Mask<T> wanted) const {
    I count(0);
    for (int turn = 1; turn < r.rows && any_at_work(worker, wanted); ++turn) {
      wanted = find_vector(worker, wanted);
      if (any_at_work(worker, wanted)) add_equation(worker, wanted);
      count = count + select(wanted, I(1), I(0));
    }
    return count;
  }

 private:
  /// Vectors start this short, to leave room for growth.
  static constexpr Float<T> start = safe_square<T>;

  /// Gives v that length, and says whether it had grown by 1 / `value` or more.
  template <Worker W>
  KOBALT_INLINE Mask<T> normalise(const W& worker, const R& value) const {
    const Scaling<T> scaling = copy_scaled(worker, as_column(v).as_const(), as_column(v));
    const R length = square_root(squared_norm(worker.inner(), v));
    const R factor = R(start) / larger(length, R(epsilon<T>));
    worker.sync();
    worker.for_each(v.size, [&](int i) { v[i] = factor * v[i]; });
    worker.sync();
    return !(length * value < R(start) * scaling.down()) && length > R(0);
  }

  /// Leaves in v a vector that r shrinks to the threshold or below, where it finds one.
  template <Worker W>
  KOBALT_INLINE Mask<T> find_vector(const W& worker, Mask<T> found) const {
    worker.sync();
    worker.for_each(v.size, [&](int i) {
      // Anything but a pattern that a matrix is likely to share.
      const int scattered = static_cast<int>((static_cast<unsigned>(i + 1) * 2654435761U) >> 20);
      v[i] =
          select(I(i) < first, T(0), T(R(start * static_cast<Float<T>>(scattered - 1500) / 2048)));
      const R least = R(epsilon<T>) * threshold;
      r(i, i) = select(found && magnitude(re(r(i, i))) < least, T(least), r(i, i));
    });
    worker.sync();
    // The first solve is only a screen: its start has little of the left vector.
    for (int half = 0; half < 3 && any_at_work(worker, found); ++half) {
      const bool adjoint = half == 1;
      substitute(worker, r.as_const(), {adjoint, false, adjoint, adjoint}, as_column(v));
      const Mask<T> grew = normalise(worker, half < 2 ? R(16) * threshold : threshold);
      found = found && grew;
    }
    return found;
  }

  KOBALT_INLINE static Rotation<T> with_tangent(const T& t) {
    const R cosine = roots(add_abs2(t, R(1))).inverse;
    return {cosine, cosine * t};
  }
  KOBALT_INLINE static void rotate_if(const Mask<T>& mask, const Rotation<T>& rotation, T& x,
                                      T& y) {
    T rotated = x;
    rotation.apply(rotated, y);
    x = select(mask, rotated, x);
  }

  /// Each of v's entries in turn gives way to the tangent that removed it.
  template <Worker W>
  KOBALT_INLINE void add_equation(const W& worker, const Mask<T>& mask) const {
    worker.for_each(v.size, [&](int i) { v[i] = largest * (R(1 / start) * conjugate(v[i])); });
    worker.sync();
    for (int k = 0; k < r.rows; ++k) {
      const R diagonal = re(r(k, k));
      const T tangent = select(mask, (R(1) / diagonal) * v[k], T(0));
      const Rotation<T> rotation = with_tangent(tangent);
      worker.sync();
      worker.for_each(r.cols - k, [&](int t) {
        if (t > 0) return rotate_if(mask, rotation, r(k, k + t), v[k + t]);
        r(k, k) = select(mask, T(diagonal / rotation.c), r(k, k));
        v[k] = tangent;
      });
      worker.sync();
    }
    worker.for_each(c.cols, [&](int j) {
      T residual(0);
      for (int k = 0; k < r.rows; ++k) rotate_if(mask, with_tangent(v[k]), c(k, j), residual);
    });
    worker.sync();
  }
};

/// Whether the leading `rank` columns of a pivoted R may have a value up to `threshold`. None is
/// below the last pivot over 2^(rank - 1).
template <Number T>
KOBALT_INLINE Mask<T> may_hide_a_value(Matrix<T> r, const Index<T>& rank,
                                       const Real<T>& threshold) {
  using R = Real<T>;
  R bound = threshold;
  Mask<T> may(false);
  for (int k = 1; k < r.rows; ++k) {
    bound = smaller(bound + bound, R(1 / epsilon<T>));
    may = may || (Index<T>(k) < rank && !(magnitude(re(r(k, k))) > bound));
  }
  return may;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
