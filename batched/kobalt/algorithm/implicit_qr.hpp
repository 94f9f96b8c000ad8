// The implicit QR iteration on two real diagonals: of a bidiagonal or a symmetric tridiagonal
// matrix.
//
// One thread chases the bulge and records its rotations; then everyone applies them, a row of U or
// V each. In a pack, every matrix has its own window, and a step runs over the union of them.
#pragma once

#include "kobalt/algorithm/iteration.hpp"
#include "kobalt/algorithm/rotation.hpp"
#include "kobalt/core/loops.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <RealNumber R>
struct Diagonals {
  Vector<R> d;  ///< the diagonal
  Vector<R> e;  ///< the superdiagonal
};

/// Room for one step's rotations of one side, or none if they are not wanted.
template <RealNumber R>
struct RotationList {
  Vector<R> c;
  Vector<R> s;

  KOBALT_INLINE Rotation<R> operator[](int i) const { return {c[i], s[i]}; }
  KOBALT_INLINE void set(int i, const Rotation<R>& rotation) const {
    if (c.data == nullptr) return;
    c[i] = rotation.c;
    s[i] = rotation.s;
  }
};

/// The vectors of one side, as columns, and the rotations on their way to them.
template <Number T>
struct VectorSide {
  Matrix<T> vectors;
  RotationList<Real<T>> rotations;

  KOBALT_INLINE RotationList<Real<T>> wanted() const {
    return vectors.empty() ? RotationList<Real<T>>{} : rotations;
  }
};

/// Entries that count as zero: those of e up to one size, and those of d below another.
template <RealNumber R>
struct Negligible {
  R e;
  R d;

  /// `stopping.absolute` is in scaled units.
  KOBALT_INLINE static Negligible in(const Diagonals<R>& b, const Stopping& stopping) {
    R norm(0);
    for (int i = 0; i < b.d.size; ++i) norm = larger(norm, magnitude(b.d[i]));
    for (int i = 0; i + 1 < b.d.size; ++i) norm = larger(norm, magnitude(b.e[i]));
    // Each step leaves rounding errors of about epsilon in e, so a cluster never gets below that.
    return {negligible_size<R>(stopping, 3, norm),
            R(epsilon<R> / 4) * larger(norm, R(Scaling<R>::least_norm))};
  }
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
KOBALT_INLINE Window<R> find_window(const W& worker, const Diagonals<R>& b, int last,
                                    const Negligible<R>& negligible) {
  using I = Index<R>;
  const auto past_the_last = [&](int n, const auto& holds) {
    return worker.inner().template largest<I>(
        n, [&](int i, I& most) { most = larger(most, select(holds(i), I(i + 1), I(0))); });
  };
  const auto coupled = [&](int i) { return magnitude(b.e[i]) > negligible.e; };
  const I hi = past_the_last(last, coupled);
  last = highest(hi);
  const I lo = past_the_last(last, [&](int i) { return I(i) < hi && !coupled(i); });
  const I zero = past_the_last(
      last + 1, [&](int i) { return !(hi < I(i)) && magnitude(b.d[i]) < negligible.d; });
  const Mask<R> found = hi > I(0);
  return {lo, hi, found, zero > lo || !found, -highest(-select(found, lo, I(last))), last};
}

/// How far Wilkinson's shift lies below the corner of a symmetric 2 x 2, whose other diagonal entry
/// is 2 `half_gap` above that.
template <RealNumber R>
KOBALT_INLINE R wilkinson_pull(const R& half_gap, const R& coupling2) {
  const R radius = roots(mul_add(half_gap, half_gap, coupling2)).root;
  return coupling2 / (half_gap + negate_if(half_gap < R(0), radius));
}

/// Applies the rotations first to last - 1 to `Count` rows, carrying one column in registers.
template <int Count, int Length = 0, Number T>
KOBALT_INLINE void rotate_rows(Matrix<T> rows, const RotationList<Real<T>>& rotations, int first,
                               int last) {
  T carried[Count];
  unrolled<Count>([&](int r) { carried[r] = rows(r, first); });
  in_runs<(Length > 0 ? Length : run_length<T, Count>)>(first, last, [&](int i, auto run) {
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

/// Calls `take(window)` for steps `step` to `max_steps` - 1, until e is zero or it returns false.
template <Number T, Worker W, class Take>
KOBALT_INLINE Outcome<T> for_each_window(const W& worker, const Diagonals<Real<T>>& b,
                                         const Negligible<Real<T>>& negligible, std::int64_t step,
                                         std::int64_t max_steps, const Take& take) {
  const int k = b.d.size;
  int last = k - 1;
  int sweep = step == 0 ? 0 : static_cast<int>((step - 1) / k) + 1;
  Index<T> sweeps(sweep);
  for (;; ++step) {
    const Window<Real<T>> window = find_window(worker, b, last, negligible);
    worker.sync();
    if (window.last == 0 || step == max_steps || !take(window))
      return {sweeps, !window.found, Mask<T>(true)};
    if (step == static_cast<std::int64_t>(sweep) * k) ++sweep;
    sweeps = select(window.found, Index<T>(sweep), sweeps);
    last = window.last;
  }
}

/// Drives e to zero by `Method::step`. `steps` have been taken before.
template <class Method, Worker W, Number T>
KOBALT_INLINE Outcome<T> implicit_qr(const W& worker, const Diagonals<Real<T>>& b,
                                     const VectorSide<T>& left, const VectorSide<T>& right,
                                     const Negligible<Real<T>>& negligible, std::int64_t steps,
                                     std::int64_t max_steps) {
  const auto iterate = [&](const auto& rotate) {
    return for_each_window<T>(
        worker, b, negligible, steps, max_steps, [&](const Window<Real<T>>& window) {
          worker.once([&] { Method::step(b, window, left.wanted(), right.wanted()); });
          worker.sync();
          rotate(window.first, window.last);
          return true;
        });
  };
  if constexpr (Lone<W> && Tuned<W>) {
    using Queue = typename W::template Queue<T>;
    Queue queues[] = {Queue(left), Queue(right)};
    const Outcome<T> outcome = iterate([&](int first, int last) {
      for (Queue& queue : queues) queue.push(first, last);
    });
    for (Queue& queue : queues) queue.flush();
    return outcome;
  } else {
    return iterate([&](int first, int last) { rotate_vectors(worker, left, right, first, last); });
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
