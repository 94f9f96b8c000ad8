// Eigenvalues and vectors of a graded Hermitian matrix, by two-sided Jacobi. An entry is judged
// against its own two on the diagonal. So each value of a definite matrix is accurate relative to
// itself, in any order of the unknowns, which no reduction to tridiagonal form achieves.
// Demmel and Veselić, SIAM J. Matrix Anal. Appl. 13 (1992).
#pragma once

#include "kobalt/algorithm/hermitian_eigen.hpp"
#include "kobalt/step/elimination.hpp"
#include "kobalt/step/jacobi_order.hpp"
#include "kobalt/step/pivot.hpp"
#include "kobalt/step/shift.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Rotations on the lower triangle of a, and on the columns of v.
template <Number T>
struct TwoSidedJacobi {
  using R = Real<T>;
  Matrix<T> a;
  Matrix<T> v;
  Vector<R> cosines;  ///< n long; between sweeps, the roots of the diagonal's moduli
  Vector<T> sines;
  R tolerance;

  template <Worker W>
  KOBALT_INLINE Mask<T> is_coupled(const W& worker) const {
    using I = Index<T>;
    worker.for_each(a.rows, [&](int i) KOBALT_BODY { cosines[i] = root_at(i); });
    worker.sync();
    const I found =
        largest_field_of<T>(worker, a.shape(), Entries::lower, [&](int i, int j) KOBALT_BODY {
          return select(Mask<T>(j < i) && pivot_size(a(i, j)) > negligible(cosines[i], cosines[j]),
                        I(1), I(0));
        });
    worker.sync();
    return found > I(0);
  }

  /// A matrix that is not `active` only keeps the barriers.
  template <Worker W>
  KOBALT_INLINE void sweep([[maybe_unused]] const W& worker, const Mask<T>& active) const {
    if constexpr (Sequential<W>) {
      for_each_stage(a.rows, thread_stage_width,
                     [&](Stage stage) KOBALT_BODY { rotate_in_turn(stage, active); });
    } else {
      for_each_stage(a.rows, a.rows,
                     [&](Stage stage) KOBALT_BODY { rotate_together(worker, stage, active); });
    }
  }

 private:
  KOBALT_INLINE void rotate_in_turn(Stage stage, const Mask<T>& active) const {
    for (int k = 0; k < stage.pairs; ++k) annihilate(k, stage.low + k, stage.high - k, active);
    for (int k = 0; k < stage.pairs; ++k) {
      const Rotation<T> right = rotation(k);
      if (all(is_zero(right.s))) continue;
      const Rotation<T> left{right.c, conjugate(right.s)};
      const int p = stage.low + k;
      const int q = stage.high - k;
      for (int i = 0; i < p; ++i) left.apply(a(p, i), a(q, i));
      for (int i = p + 1; i < q; ++i) {
        T mirrored = conjugate(a(i, p));
        left.apply(mirrored, a(q, i));
        a(i, p) = conjugate(mirrored);
      }
      for (int i = q + 1; i < a.rows; ++i) right.apply(a(i, p), a(i, q));
      for (int i = 0; i < v.rows; ++i) right.apply(v(i, p), v(i, q));
    }
  }

  /// For a stage that has all pairs with its sum.
  template <Worker W>
  KOBALT_INLINE void rotate_together(const W& worker, Stage stage, bool active) const {
    const int pairs = active ? stage.pairs : 0;
    worker.for_each(
        pairs, [&](int k) KOBALT_BODY { annihilate(k, stage.low + k, stage.high - k, active); });
    worker.sync();
    // Each pair takes the blocks that it shares with the next half of the others.
    for_each_entry(worker, {pairs / 2, pairs}, [&](int apart, int k) KOBALT_BODY {
      const int l = k + apart + 1 - (k + apart + 1 < pairs ? 0 : pairs);
      if (2 * (apart + 1) < pairs || k < l) rotate_block(stage, smaller(k, l), larger(k, l));
    });
    for_each_entry(worker, {pairs, a.rows - 2 * pairs}, [&](int k, int t) KOBALT_BODY {
      const int i = unpaired(stage, t);
      T x = get(i, stage.low + k);
      T y = get(i, stage.high - k);
      rotation(k).apply(x, y);
      set(i, stage.low + k, x);
      set(i, stage.high - k, y);
    });
    for_each_entry(worker, {pairs, v.rows}, [&](int k, int i) KOBALT_BODY {
      rotation(k).apply(v(i, stage.low + k), v(i, stage.high - k));
    });
    worker.sync();
  }

  /// The t-th index that is in no pair: any middle one, and then those at one end.
  KOBALT_INLINE static int unpaired(Stage stage, int t) {
    const int middles = (stage.high - stage.low + 1) % 2;
    if (t < middles) return stage.low + stage.pairs;
    return t - middles + (stage.low == 0 ? stage.high + 1 : 0);
  }
  KOBALT_INLINE Rotation<T> rotation(int k) const { return {cosines[k], sines[k]}; }
  KOBALT_INLINE R root_at(int i) const { return square_root(magnitude(re(a(i, i)))); }
  KOBALT_INLINE R negligible(const R& root, const R& other_root) const {
    // The usual bound, by the product of the roots, would do for the values but not for the
    // vectors.
    const R low = smaller(root, other_root);
    const R high = larger(low, R(epsilon<T>) * larger(root, other_root));
    return mul_add(tolerance * low, high, R(safe_square<T>));
  }
  KOBALT_INLINE T get(int i, int j) const {
    return conjugate_if(i < j, a(larger(i, j), smaller(i, j)));
  }
  KOBALT_INLINE void set(int i, int j, const T& x) const {
    a(larger(i, j), smaller(i, j)) = conjugate_if(i < j, x);
  }

  /// Finds the k-th rotation from the 2 x 2 brought to about 1, so that no square leaves the range.
  KOBALT_INLINE void annihilate(int k, int p, int q, const Mask<T>& active) const {
    const T x = get(p, q);
    const R gap = re(a(p, p)) - re(a(q, q));
    // A smaller entry calls for no further sweep. But it may be all that couples the vectors of two
    // penalties, so it is taken too where its angle is too small to disturb the others.
    const R share =
        select(pivot_size(x) < R(0x1p-10) * magnitude(gap), R(v.empty() ? 1 : epsilon<T>), R(1));
    const Mask<T> needed = active && pivot_size(x) > share * negligible(root_at(p), root_at(q));
    const R down = Scaling<T>(larger(exponent_field(gap), exponent_field(x))).down();
    ColumnPair<T> pair{down * gap, R(0), down * x};
    const auto [c, s] = pair.orthogonalise(needed);
    const R moved = re(product(conjugate(s), x)) / c;
    cosines[k] = c;
    sines[k] = s;
    a(p, p) = T(re(a(p, p)) + moved);
    a(q, q) = T(re(a(q, q)) - moved);
    set(p, q, select(needed, T(0), x));
  }

  /// The four entries that pair k shares with a later pair l, which lies within it.
  KOBALT_INLINE void rotate_block(Stage stage, int k, int l) const {
    const int p = stage.low + k;
    const int q = stage.high - k;
    const int cols[2] = {stage.low + l, stage.high - l};
    T top[2] = {conjugate(a(cols[0], p)), conjugate(a(cols[1], p))};
    T bottom[2] = {a(q, cols[0]), a(q, cols[1])};
    const Rotation<T> left{cosines[k], conjugate(sines[k])};
    const Rotation<T> right = rotation(l);
    right.apply(top[0], top[1]);
    right.apply(bottom[0], bottom[1]);
    unrolled<2>([&](int t) KOBALT_BODY {
      left.apply(top[t], bottom[t]);
      a(cols[t], p) = conjugate(top[t]);
      a(q, cols[t]) = bottom[t];
    });
  }
};

/// As `hermitian_eigen`, for a matrix that is not empty.
template <Worker W, Number T>
KOBALT_INLINE Outcome<T> graded_eigen(const W& worker, Matrix<const T> input, Matrix<T> a,
                                      Vector<T> work, Vector<Real<T>> w, Matrix<T> v,
                                      const Stopping& stopping) {
  using R = Real<T>;
  using I = Index<T>;
  using F = Format<Float<T>>;
  const int n = w.size;
  // Near the top of the range, the small entries have all of it below them.
  const I top = largest_hermitian_field(worker, input);
  const I shift = I(F::special - 1 - growth_headroom) - top;
  worker.sync();
  for_each_entry(worker, a.shape(), Entries::lower, [&](int i, int j) KOBALT_BODY {
    const T x =
        select(top < I(F::special), times_power_of_two(hermitian_entry(input, i, j), shift), T(0));
    a(j, i) = conjugate(x);
    a(i, j) = x;
  });
  set_identity(worker, v);
  for (int k = 0; k + 1 < n; ++k) {  // The diagonal descends in size.
    const I place =
        place_of_largest(n, k, [&](int i) KOBALT_BODY { return magnitude(re(a(i, i))); });
    if (!any_at_work(worker, !(place == I(k)))) continue;
    KOBALT_NO_UNROLL
    for (int turn = 0; turn < (v.empty() ? 2 : 3); ++turn) {
      worker.sync();
      exchange_rows(worker, turn == 0 ? a : (turn == 1 ? a : v).transposed(), k, place);
    }
    worker.sync();
  }

  const TwoSidedJacobi<T> jacobi{a, v, w, work, R(stopping.tolerance<T>(2))};
  Outcome<T> outcome = direct_outcome<T>(Mask<T>(true));
  for (int sweep = 0;; ++sweep) {
    const Mask<T> active = jacobi.is_coupled(worker);
    outcome.converged = !active;
    if (!any_at_work(worker, active) || std::int64_t{sweep} * n >= stopping.max_steps) break;
    outcome.sweeps = select(active, I(sweep + 1), outcome.sweeps);
    jacobi.sweep(worker, active);
  }

  worker.for_each(n, [&](int i) KOBALT_BODY { w[i] = times_power_of_two(re(a(i, i)), -shift); });
  worker.sync();
  sort_ascending(worker, w, v);
  outcome.finite =
      larger(top, larger(exponent_field(w[0]), exponent_field(w[n - 1]))) < I(F::special);
  worker.sync();
  if (!all(outcome.finite)) {
    fill_nan_if(worker, !outcome.finite, as_column(w));
    fill_nan_if(worker, !outcome.finite, v);
  }
  return outcome;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
