// The implicit QR iteration on a real upper bidiagonal matrix.
//
// One thread chases the bulge and records its rotations; then everyone applies them, a row of U or
// V each. In a pack, every matrix has its own window, and a step runs over the union of them.
#pragma once

#include "kobalt/algorithm/iteration.hpp"
#include "kobalt/algorithm/rotation.hpp"
#include "kobalt/core/worker.hpp"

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

/// The last unreduced block, rows lo to hi, and the entries that set its shift.
template <RealNumber R>
struct Window {
  Mask<R> found{false};
  Mask<R> singular{false};
  Index<R> lo{0};
  Index<R> hi{0};
  R top_d{0}, top_e{0};
  R upper_d{0}, corner_e{1}, corner_d{1};
  int first = 0;  ///< no matrix of the pack has lo below this,
  int last = 0;   ///< nor hi above this
};

/// Searches upwards from row `last`. It only reads, since no step touches a negligible entry.
template <RealNumber R>
KOBALT_INLINE Window<R> find_window(const Bidiagonal<R>& b, int last, const R& negligible_e,
                                    const R& negligible_d) {
  using I = Index<R>;
  Window<R> w;
  while (last > 0 && !any(magnitude(b.e[last - 1]) > negligible_e)) --last;
  w.last = last;
  Mask<R> closed(false);
  for (int i = last - 1; i >= 0; --i) {
    const R e = b.e[i];
    const R d = b.d[i];
    const Mask<R> coupled = magnitude(e) > negligible_e;
    closed = closed || (w.found && !coupled);
    if (all(closed)) break;
    if (const Mask<R> opens = coupled && !w.found; any(opens)) {
      w.hi = select(opens, I(i + 1), w.hi);
      w.upper_d = select(opens, d, w.upper_d);
      w.corner_e = select(opens, e, w.corner_e);
      w.corner_d = select(opens, b.d[i + 1], w.corner_d);
      w.found = w.found || opens;
    }
    const Mask<R> inside = coupled && !closed;
    w.lo = select(inside, I(i), w.lo);
    w.top_d = select(inside, d, w.top_d);
    w.top_e = select(inside, e, w.top_e);
    w.singular = w.singular || (inside && magnitude(d) < negligible_d);
    w.first = i;
  }
  w.singular = w.singular || magnitude(w.corner_d) < negligible_d;
  return w;
}

/// The direction (f, g) of a step's first rotation. Wilkinson's shift is only ever formed as a
/// difference from top_d^2, out of sums and differences, or it would be noise in a cluster. With a
/// zero on the diagonal there is no shift, and the step then chases that zero to the corner.
template <RealNumber R>
KOBALT_INLINE void first_direction(const Window<R>& w, R& f, R& g) {
  const R half_gap =
      R(0.5) * mul_add(w.upper_d - w.corner_d, w.upper_d + w.corner_d, w.corner_e * w.corner_e);
  const R coupling2 = select(w.singular, R(1), abs2(w.corner_e * w.corner_d));
  const R radius = roots(mul_add(half_gap, half_gap, coupling2)).root;
  const R pull = coupling2 / (half_gap + select(half_gap < R(0), -radius, radius));
  f = select(w.singular, w.top_d, mul_add(w.top_d - w.corner_d, w.top_d + w.corner_d, pull));
  g = select(w.singular, w.top_e, w.top_d * w.top_e);
}

/// One implicit QR step on the window. Rotations are recorded for the sides that have vectors.
template <Number T>
KOBALT_INLINE void chase_bulge(const Bidiagonal<Real<T>>& b, const Window<Real<T>>& w,
                               const VectorSide<T>& left, const VectorSide<T>& right) {
  using R = Real<T>;
  using I = Index<T>;
  R start_f;
  R start_g;
  first_direction(w, start_f, start_g);
  R d = b.d[w.first];
  R e = b.e[w.first];
  R above(0);  // e[i - 1]
  R bulge(0);
  for (int i = w.first; i < w.last; ++i) {
    const Mask<R> starts = w.found && w.lo == I(i);
    R length;
    const Rotation<R> of_columns =
        givens(select(starts, start_f, above), select(starts, start_g, bulge), length);
    if (i > w.first) b.e[i - 1] = select(starts, above, length);
    of_columns.apply(d, e);
    const R next_d = b.d[i + 1];
    const Rotation<R> of_rows = givens(d, of_columns.s * next_d, length);
    b.d[i] = length;
    above = e;
    d = of_columns.c * next_d;
    of_rows.apply(above, d);
    if (i + 1 < w.last) {
      const Mask<R> goes_on = I(i + 1) < w.hi;
      e = b.e[i + 1];
      bulge = select(goes_on, of_rows.s * e, R(0));
      e = select(goes_on, of_rows.c * e, e);
    }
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
  KOBALT_UNROLL
  for (int r = 0; r < Count; ++r) carried[r] = rows(r, first);
  for (int i = first; i < last; ++i) {
    const Rotation<Real<T>> rotation = rotations[i];
    KOBALT_UNROLL
    for (int r = 0; r < Count; ++r) {
      T next = rows(r, i + 1);
      rotation.apply(carried[r], next);
      rows(r, i) = carried[r];
      carried[r] = next;
    }
  }
  KOBALT_UNROLL
  for (int r = 0; r < Count; ++r) rows(r, last) = carried[r];
}

template <Worker W, Number T>
KOBALT_INLINE void rotate_vectors(const W& worker, const VectorSide<T>& left,
                                  const VectorSide<T>& right, int first, int last) {
  if constexpr (Lone<W>) {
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

/// Drives e to zero. `norm` is b's largest entry, and entries of e up to `negligible` count as zero.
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
    const Window<R> window = find_window(b, last, negligible, negligible_d);
    worker.sync();
    if (window.last <= 0 || step == max_steps) return {sweeps, !window.found, Mask<T>(true)};
    if (step == static_cast<std::int64_t>(sweep) * k) ++sweep;
    sweeps = select(window.found, Index<T>(sweep), sweeps);
    last = window.last;
    worker.once([&] { chase_bulge(b, window, left, right); });
    worker.sync();
    rotate_vectors(worker, left, right, window.first, window.last);
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
