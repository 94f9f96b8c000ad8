// The rotations of one QR step, and their application to the columns of U and V.
// LAPACK's counterpart is lasr.
#pragma once

#include "kobalt/step/rotation.hpp"
#include "kobalt/worker/loops.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Storage for one step's rotations of one side, or none if they are not wanted.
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
  /// A step calls this once for each rotation that it has set, while it waits for a later one.
  KOBALT_INLINE static void meanwhile(int /*i*/) {}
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

/// A list whose rotations reach the vectors during the step itself. A CPU then does that arithmetic
/// in the shadow of the step's square roots.
template <Number T>
struct EagerRotations : RotationList<Real<T>> {
  Matrix<T> vectors;

  KOBALT_INLINE explicit EagerRotations(const VectorSide<T>& side)
      : RotationList<Real<T>>(side.wanted()), vectors(side.vectors) {}
  KOBALT_INLINE void meanwhile(int i) const {
    if (vectors.empty()) return;
    const Rotation<Real<T>> rotation = (*this)[i];
    for (int r = 0; KOBALT_MANY_TURNS(r < vectors.rows); ++r)
      rotation.apply(vectors(r, i), vectors(r, i + 1));
  }
};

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
  if constexpr (TakesStrips<W>) {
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

/// Takes each step's rotations to the vectors. Another worker's may hold some back until `flush`.
template <Worker W, Number T>
struct Rotator {
  const W& worker;
  const VectorSide<T>& left;
  const VectorSide<T>& right;

  /// `step(left, right)` fills the two lists from `first` to `last` - 1.
  template <class Step>
  KOBALT_INLINE void take(int first, int last, const Step& step) const {
    worker.once([&] { step(left.wanted(), right.wanted()); });
    worker.sync();
    rotate_vectors(worker, left, right, first, last);
  }
  KOBALT_INLINE void flush() const {}
};

}  // namespace kobalt::impl::inline KOBALT_ABI
