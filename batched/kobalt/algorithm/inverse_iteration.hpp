// The eigenvectors of a balanced matrix may have large residuals in the matrix itself: Watkins,
// Electron. Trans. Numer. Anal. 23 (2006). One step of inverse iteration mends such a vector, on
// the Hessenberg form H of the matrix as it was given. It is made with R^H R, where H - w I = Q R,
// since H - w I alone needs a start that is near its left vector.
// LAPACK's nearest counterpart is hsein.
#pragma once

#include "kobalt/algorithm/hessenberg.hpp"
#include "kobalt/step/pivot.hpp"
#include "kobalt/step/scaling.hpp"
#include "kobalt/step/split_matrix.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// One thread's work on one vector.
template <Number T>
struct InverseIteration {
  using R = Real<T>;
  using C = ComplexOf<T>;
  Matrix<T> h;  ///< with its reflectors
  Vector<T> tau;
  Matrix<T> r;         ///< if it is real, R's imaginary parts stand below the diagonal
  SplitMatrix<T> own;  ///< a column
  R least;             ///< of R's diagonal, which is real

  /// Where it is `wanted`, v becomes a better vector for the value w, of unit length.
  KOBALT_INLINE void mend(const C& w, Vector<C> v, const Mask<T>& wanted) const {
    const int n = v.size;
    factor(w);
    for (int i = 0; i < n; ++i) own.set(i, 0, v[i]);
    reflect(true);
    solve();
    reflect(false);
    R norm2(safe_square<T> * epsilon<T>);
    for (int i = 0; i < n; ++i) norm2 = add_abs2(own.get(i, 0), norm2);
    const R unit = roots(norm2).inverse;
    for (int i = 0; i < n; ++i) v[i] = select(wanted, unit * own.get(i, 0), v[i]);
  }

 private:
  KOBALT_INLINE SplitMatrix<T> above_diagonal() const { return {r, r.transposed()}; }

  /// By Givens' rotations. `own` holds the row that is on its way down.
  KOBALT_INLINE void factor(const C& w) const {
    const int n = h.rows;
    const auto shifted = [&](int i, int j) KOBALT_BODY { return C(h(i, j)) - (i == j ? w : C(0)); };
    for (int j = 0; j < n; ++j) own.set(j, 0, shifted(0, j));
    for (int k = 0; k < n; ++k) {
      const C below = k + 1 < n ? C(h(k + 1, k)) : C(0);
      const R norm2 = abs2(own.get(k, 0)) + abs2(below);
      const Mask<T> needed = norm2 > R(safe_square<T>);
      const Roots<R> norm = roots(select(needed, norm2, R(1)));
      const C c = select(needed, norm.inverse * own.get(k, 0), C(1));
      const C s = select(needed, norm.inverse * below, C(0));
      r(k, k) = T(select(needed, larger(norm.root, least), least));
      for (int j = k + 1; j < n; ++j) {
        const C x = own.get(j, 0);
        const C y = shifted(k + 1, j);
        above_diagonal().set(k, j, product(conjugate(c), x) + product(conjugate(s), y));
        own.set(j, 0, product(c, y) - product(s, x));
      }
    }
  }

  /// `own` becomes a multiple of (R^H R)^-1 times itself.
  KOBALT_INLINE void solve() const {
    const int n = h.rows;
    for (int step = 0; step < 2 * n; ++step) {
      const bool adjoint = step < n;
      const int i = adjoint ? step : 2 * n - 1 - step;
      C rest = own.get(i, 0);
      for (int t = 0; t < (adjoint ? step : step - n); ++t) {
        const int j = adjoint ? t : i + 1 + t;
        const C entry = above_diagonal().get(smaller(i, j), larger(i, j));
        rest = rest - product(adjoint ? conjugate(entry) : entry, own.get(j, 0));
      }
      rest = (R(1) / re(r(i, i))) * rest;
      own.set(i, 0, rest);
      const Mask<T> large = pivot_size(rest) > R(1);
      if (!any(large)) continue;
      const R down = select(large, Scaling<T>(exponent_field(rest)).down(), R(1));
      for (int j = 0; j < n; ++j) own.set(j, 0, down * own.get(j, 0));
    }
  }

  /// Takes `own` to the coordinates of H, or back.
  KOBALT_INLINE void reflect(bool to_h) const {
    const int n = h.rows;
    for (int step = 0; step + 1 < n; ++step) {
      const int k = to_h ? step : n - 2 - step;
      C sum = own.get(k + 1, 0);
      for (int i = k + 2; i < n; ++i) sum = mul_add(T(conjugate(h(i, k))), own.get(i, 0), sum);
      sum = -product(C(to_h ? conjugate(tau[k]) : tau[k]), sum);
      own.set(k + 1, 0, own.get(k + 1, 0) + sum);
      for (int i = k + 2; i < n; ++i) own.set(i, 0, mul_add(T(h(i, k)), sum, own.get(i, 0)));
    }
  }
};

/// The squared length of `down` (A v - w v), for each column of v.
template <Worker W, Number T>
KOBALT_INLINE void find_eigen_residuals(const W& worker, Matrix<const T> a, const Real<T>& down,
                                        Vector<ComplexOf<T>> w, Matrix<ComplexOf<T>> v,
                                        Vector<Real<T>> residuals) {
  using R = Real<T>;
  using C = ComplexOf<T>;
  const int n = a.rows;
  worker.for_each(n, [&](int k) KOBALT_BODY {
    R sum(0);
    for (int i = 0; i < n; ++i) {
      C rest = -product(down * w[k], v(i, k));
      for (int j = 0; j < n; ++j) rest = mul_add(T(down * a(i, j)), v(j, k), rest);
      sum = add_abs2(rest, sum);
    }
    residuals[k] = sum;
  });
}

/// Mends each column of v whose residual is large, in the matrices that are `wanted`. `work` and
/// `residuals` are workspace.
template <Worker W, Number T>
KOBALT_INLINE void mend_eigenvectors(const W& worker, Matrix<const T> a, Vector<ComplexOf<T>> w,
                                     Matrix<ComplexOf<T>> v, const Mask<T>& wanted,
                                     InverseIteration<T> work, Vector<Real<T>> residuals) {
  using R = Real<T>;
  const int n = a.rows;
  const R down = Scaling<T>(largest_exponent(worker, a)).down();
  const R norm2 = sum_for_all<R>(worker, n, [&](int i, R& sum) KOBALT_BODY {
    for (int j = 0; j < n; ++j) sum = add_abs2(down * a(i, j), sum);
  });
  const R rounding2 = R(epsilon<T> * epsilon<T>) * larger(norm2, R(Scaling<T>::least_norm));
  find_eigen_residuals(worker, a, down, w, v, residuals);
  worker.sync();
  const auto is_poor = [&](int k) KOBALT_BODY {
    return wanted && residuals[k] > R(abs2(Float<T>(5) * n)) * rounding2;
  };
  Mask<T> some(false);
  for (int k = 0; k < n; ++k) some = some || is_poor(k);
  if (KOBALT_LIKELY(!any_at_work(worker, some))) return;

  for_each_entry(worker, a.shape(),
                 [&](int i, int j) KOBALT_BODY { work.h(i, j) = down * a(i, j); });
  worker.sync();
  reflect_to_hessenberg(worker, work.h, work.tau);
  work.least = R(0.25) * square_root(rounding2);
  worker.sync();
  worker.once([&] {
    for (int k = 0; k < n; ++k) {
      if (any(is_poor(k))) work.mend(down * w[k], v.col(k), is_poor(k));
    }
  });
  worker.sync();
}

}  // namespace kobalt::impl::inline KOBALT_ABI
