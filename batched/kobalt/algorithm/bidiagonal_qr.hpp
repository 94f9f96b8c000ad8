// The implicit QR iteration on a real upper bidiagonal matrix.
//
// One thread chases the bulge and records its rotations; then everyone applies them, a row of U or
// V each. In a pack, every matrix has its own window, and a step runs over the union of them.
#pragma once

#include "kobalt/algorithm/iteration.hpp"
#include "kobalt/algorithm/rotation.hpp"
#include "kobalt/core/loops.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <RealNumber R>
struct Bidiagonal {
  Vector<R> d;  ///< the diagonal
  Vector<R> e;  ///< the superdiagonal
};

/// Room for one step's rotations of one side.
template <RealNumber R>
struct RotationList {
  Vector<R> c;
  Vector<R> s;

  KOBALT_INLINE Rotation<R> operator[](int i) const { return {c[i], s[i]}; }
  KOBALT_INLINE void set(int i, const Rotation<R>& rotation) const {
    c[i] = rotation.c;
    s[i] = rotation.s;
  }
};

/// The singular vectors of one side, as columns, and the rotations on their way to them.
template <Number T>
struct VectorSide {
  Matrix<T> vectors;
  RotationList<Real<T>> rotations;
};

/// The last unreduced block: rows lo to hi, or none if hi is 0.
template <RealNumber R>
struct Window {
  Index<R> lo;
  Index<R> hi;
  Mask<R> found;
  Mask<R> singular;  ///< its diagonal has a zero
  int first;         ///< no matrix of the pack has a window that starts before this,
  int last;          ///< nor one that ends after this
};

/// Searches the rows up to `last`. It only reads, since no step touches a negligible entry.
template <Worker W, RealNumber R>
KOBALT_INLINE Window<R> find_window(const W& worker, const Bidiagonal<R>& b, int last,
                                    const R& negligible_e, const R& negligible_d) {
  using I = Index<R>;
  const auto past_the_last = [&](int n, const auto& holds) {
    return worker.inner().template largest<I>(
        n, [&](int i, I& most) { most = larger(most, select(holds(i), I(i + 1), I(0))); });
  };
  const auto coupled = [&](int i) { return magnitude(b.e[i]) > negligible_e; };
  const I hi = past_the_last(last, coupled);
  last = highest(hi);
  const I lo = past_the_last(last, [&](int i) { return I(i) < hi && !coupled(i); });
  const I zero = past_the_last(
      last + 1, [&](int i) { return !(hi < I(i)) && magnitude(b.d[i]) < negligible_d; });
  const Mask<R> found = hi > I(0);
  return {lo, hi, found, zero > lo || !found, -highest(-select(found, lo, I(last))), last};
}

/// The direction (f, g) of a step's first rotation. Wilkinson's shift is only ever formed as a
/// difference from the window's top, out of sums and differences, or it would be noise in a
/// cluster. With a zero on the diagonal there is no shift, and the step chases it to the corner.
template <RealNumber R>
KOBALT_INLINE void first_direction(const Bidiagonal<R>& b, const Window<R>& w, R& f, R& g) {
  using I = Index<R>;
  const I before = larger(w.hi - I(1), I(0));
  const R top_d = pick(b.d, w.lo);
  const R top_e = pick(b.e, w.lo);
  const R upper_d = pick(b.d, before);
  const R corner_e = pick(b.e, before);
  const R corner_d = pick(b.d, w.hi);
  const R half_gap = R(0.5) * mul_add(upper_d - corner_d, upper_d + corner_d, corner_e * corner_e);
  const R coupling2 = select(w.singular, R(1), abs2(corner_e * corner_d));
  const R radius = roots(mul_add(half_gap, half_gap, coupling2)).root;
  const R pull = coupling2 / (half_gap + negate_if(half_gap < R(0), radius));
  f = select(w.singular, top_d, mul_add(top_d - corner_d, top_d + corner_d, pull));
  g = select(w.singular, top_e, top_d * top_e);
}

/// One implicit QR step on the window. Rotations are recorded for the sides that have vectors.
template <Number T>
KOBALT_INLINE void chase_bulge(const Bidiagonal<Real<T>>& b, const Window<Real<T>>& w,
                               const VectorSide<T>& left, const VectorSide<T>& right) {
  using R = Real<T>;
  using I = Index<T>;
  constexpr bool packed = !Scalar<T>;
  R start_f;
  R start_g;
  first_direction(b, w, start_f, start_g);
  R d = b.d[w.first];
  R e = b.e[w.first];
  R above = packed ? R(0) : start_f;  // e[i - 1]
  R bulge = packed ? R(0) : start_g;
  for (int i = w.first; i < w.last; ++i) {
    const R next_d = b.d[i + 1];
    const R next_e = b.e[smaller(i + 1, w.last - 1)];
    const Mask<R> starts = Mask<R>(packed) && w.found && w.lo == I(i);
    R settled_e;
    const Rotation<R> of_columns =
        givens(select(starts, start_f, above), select(starts, start_g, bulge), settled_e);
    if (i > w.first) b.e[i - 1] = select(starts, above, settled_e);
    of_columns.apply(d, e);
    const Rotation<R> of_rows = givens(d, of_columns.s * next_d, b.d[i]);
    above = e;
    d = of_columns.c * next_d;
    of_rows.apply(above, d);
    const Mask<R> goes_on = Mask<R>(!packed) || I(i + 1) < w.hi;
    bulge = select(goes_on, of_rows.s * next_e, R(0));
    e = select(goes_on, of_rows.c * next_e, next_e);
    if (!left.vectors.empty()) left.rotations.set(i, of_rows);
    if (!right.vectors.empty()) right.rotations.set(i, of_columns);
  }
  b.e[w.last - 1] = above;
  b.d[w.last] = d;
}

/// Applies the rotations first to last - 1 to `Count` rows, carrying one column in registers.
template <int Count, Number T>
KOBALT_INLINE void rotate_rows(Matrix<T> rows, const RotationList<Real<T>>& rotations, int first,
                               int last) {
  T carried[Count];
  unrolled<Count>([&](int r) { carried[r] = rows(r, first); });
  in_runs<run_length<T, Count>>(first, last, [&](int i, auto run) {
    constexpr int length = decltype(run)::value;
    Rotation<Real<T>> rotation[length];
    T next[length][Count];
    unrolled<length>([&](int t) {
      rotation[t] = rotations[i + t];
      unrolled<Count>([&](int r) { next[t][r] = rows(r, i + t + 1); });
    });
    unrolled<length>([&](int t) {
      unrolled<Count>([&](int r) {
        rotation[t].apply(carried[r], next[t][r]);
        rows(r, i + t) = carried[r];
        carried[r] = next[t][r];
      });
    });
  });
  unrolled<Count>([&](int r) { rows(r, last) = carried[r]; });
}

template <Worker W, Number T>
KOBALT_INLINE void rotate_vectors(const W& worker, const VectorSide<T>& left,
                                  const VectorSide<T>& right, int first, int last) {
  if constexpr (Coarse<W>) {
    constexpr int together = sizeof(T) <= 16 ? 4 : (sizeof(T) <= 64 ? 2 : 1);
    for (int side = 0; side < 2; ++side) {
      const VectorSide<T> target = side == 0 ? left : right;
      for_each_strip<together>(worker, target.vectors.rows, [&](int row, auto count) {
        rotate_rows<decltype(count)::value>(target.vectors.from(row, 0), target.rotations, first,
                                            last);
      });
    }
  } else {
    // One loop over the rows of both sides keeps twice as many lanes busy.
    const int split = left.vectors.rows;
    worker.for_each(split + right.vectors.rows, [&](int row) {
      const VectorSide<T> target = row < split ? left : right;
      rotate_rows<1>(target.vectors.from(row < split ? row : row - split, 0), target.rotations,
                     first, last);
    });
  }
}

/// Drives e to zero. `norm` is b's largest entry, and entries of e up to `negligible` count as
/// zero.
template <Worker W, Number T>
KOBALT_INLINE Outcome<T> bidiagonal_qr(const W& worker, const Bidiagonal<Real<T>>& b,
                                       const VectorSide<T>& left, const VectorSide<T>& right,
                                       const Real<T>& norm, const Real<T>& negligible,
                                       std::int64_t max_steps) {
  using R = Real<T>;
  const int k = b.d.size;
  const R negligible_d = R(epsilon<T> / 4) * norm;
  Index<T> sweeps(0);
  int last = k - 1;
  int sweep = 0;
  for (std::int64_t step = 0;; ++step) {
    const Window<R> window = find_window(worker, b, last, negligible, negligible_d);
    worker.sync();
    if (window.last == 0 || step == max_steps) return {sweeps, !window.found, Mask<T>(true)};
    if (step == static_cast<std::int64_t>(sweep) * k) ++sweep;
    sweeps = select(window.found, Index<T>(sweep), sweeps);
    last = window.last;
    worker.once([&] { chase_bulge(b, window, left, right); });
    worker.sync();
    rotate_vectors(worker, left, right, window.first, window.last);
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
