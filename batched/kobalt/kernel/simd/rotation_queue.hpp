// Rotations of the contiguous columns of one large matrix on a CPU. A single step is bound by the
// second cache, so several wait here, and then cross the columns together as a wave.
#pragma once

#include <algorithm>
#include <utility>

#include "kobalt/kernel/simd/in_vectors.hpp"
#include "kobalt/step/rotation_sequence.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The rotations are real, so a complex column is a real one of twice the length.
template <Scalar T>
class RotationQueue {
  using R = Real<T>;

 public:
  /// The side's vectors have contiguous columns, as `stage` lays them out.
  explicit RotationQueue(const VectorSide<T>& side)
      : a_{real_storage(side.vectors.data), parts<T> * side.vectors.rows, side.vectors.cols, 1,
           parts<T> * side.vectors.col_stride},
        list_(side.rotations) {
    KOKKOS_ASSERT(a_.empty() || side.vectors.row_stride == 1);
  }

  /// Takes the rotations first to last - 1 that the side's list now holds.
  KOBALT_HOST_KERNEL void push(int first, int last) {
    while (first < last && !a_.empty()) {
      if (count_ > 0 && (first < first_ || first > last_ || last > first_ + widest)) flush();
      if (count_ == 0) {
        first_ = last_ = first;
        clear(0, depth + 1);
      }
      const int end = smaller(last, first_ + widest);
      clear(last_ - first_ + depth + 1, end - first_ + depth + 1);
      last_ = larger(last_, end);
      for (; first < end; ++first) waves_[first - first_ + 1 + count_][count_] = list_[first];
      if (++count_ == depth) flush();
    }
  }

  /// Applies what waits. Each step trails the one before it by a column. Outside its own window it
  /// has the identity, and so only hands the columns on, one turn later.
  KOBALT_HOST_KERNEL void flush() {
    if (std::exchange(count_, 0) == 0) return;
    const Matrix<R> a = a_.from(0, first_);
    const int last = last_ - first_;
    in_vectors<R, native::registers / 4>(a.rows, [&]<class V>(int i, V, auto height) {
      constexpr int count = decltype(height)::value;
      constexpr int lanes = sizeof(V) / sizeof(R);  // NOLINT(bugprone-sizeof-expression)
      V carried[depth][count] = {};
      for (int j = 0; j <= last + depth; ++j) {
        const R* const from = a.data + i + smaller(j, last) * a.col_stride;
        R* const to = a.data + i + larger(j - depth, 0) * a.col_stride;
        V x[count];
        unrolled<count>([&](int r) { x[r] = native::load<V>(from + r * lanes); });
        unrolled<depth>([&](int q) {
          const V c = waves_[j][q].c - V{};
          const V s = waves_[j][q].s - V{};
          unrolled<count>([&](int r) {
            const V done = native::fused<R>(s, x[r], c * carried[q][r]);
            carried[q][r] = native::fused<R>(-s, carried[q][r], c * x[r]);
            x[r] = done;
          });
        });
        unrolled<count>([&](int r) { native::store(to + r * lanes, x[r]); });
      }
    });
  }

 private:
  static constexpr int depth = 2;     // More gains nothing: the arithmetic is then the bound.
  static constexpr int widest = 256;  // A longer step waits in parts.

  void clear(int from, int to) {
    for (int j = from; j < to; ++j) std::ranges::fill(waves_[j], Rotation<R>{1, 0});
  }

  Matrix<R> a_;
  RotationList<R> list_;
  int count_ = 0;                                 // of waiting steps,
  int first_ = 0;                                 // which touch no column before this,
  int last_ = 0;                                  // nor after this
  Rotation<R> waves_[widest + depth + 1][depth];  // by the column that is being loaded
};

}  // namespace kobalt::impl::inline KOBALT_ABI
