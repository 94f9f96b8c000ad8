// The QR iteration's rotations on a CPU. A few steps wait here, and then cross the columns together
// as a wave, so that an entry is loaded once for all of them. Each rotation leaves its cosine in
// the scales of its two columns, and so takes two operations where it took four; the wave ends by
// applying those scales. Gentleman, J. Inst. Math. Appl. 12 (1973).
#pragma once

#include <algorithm>
#include <utility>

#include "kobalt/kernel/simd/in_vectors.hpp"
#include "kobalt/kernel/simd/pack.hpp"
#include "kobalt/step/rotation_sequence.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// For packs, or for scalars in contiguous columns, as `stage` lays those out.
template <Number T>
class RotationQueue {
  using R = Real<T>;
  using E = Float<T>;

 public:
  explicit RotationQueue(const VectorSide<T>& side) : a_(side.vectors), list_(side.rotations) {
    KOKKOS_ASSERT(Packed<T> || a_.empty() || a_.row_stride == 1);
  }

  /// Takes the rotations first to last - 1 that the side's list now holds. No step ends after the
  /// one before it. Which steps go together does not depend on a pack's other matrices.
  KOBALT_HOST_KERNEL void push(int first, int last) {
    const bool in_parts = a_.cols > widest;
    while (first < last && !a_.empty()) {
      const int end = smaller(last, first + widest);
      if (count_ == 0) start(in_parts ? first : 0, end);
      first_ = smaller(first_, first - base_);
      for (; first < end; ++first) take(first - base_, list_[first]);
      if (++count_ == depth || in_parts) flush();
    }
  }

  /// Applies what waits.
  KOBALT_HOST_KERNEL void flush() {
    if (std::exchange(count_, 0) == 0) return;
    // The rotations are real, so each part of a complex number takes them by itself.
    E* const data = reinterpret_cast<E*>(&a_(0, base_));
    constexpr int most = native::registers / (2 * depth);
    if constexpr (Packed<T>) {
      in_runs<most>(0, a_.rows, [&](int i, auto rows) {
        for (int part = 0; part < size; part += R::width / R::registers) {
          wave<typename R::Register, decltype(rows)::value>(data + i * a_.row_stride * size + part,
                                                            a_.row_stride * size, part % R::width);
        }
      });
    } else {
      in_vectors<E, most>(size * a_.rows, [&]<class V>(int i, V, auto count) {
        // NOLINTNEXTLINE(bugprone-sizeof-expression)
        wave<V, decltype(count)::value>(data + i, sizeof(V) / sizeof(E), 0);
      });
    }
  }

 private:
  /// Steps in a wave. A column's scale is the product of twice so many cosines, which must be a
  /// normal number. Packs in narrow registers are bound by arithmetic, and gain nothing from more
  /// than two.
  static constexpr int depth = sizeof(E) == 8 && (!Packed<T> || native::registers >= 32) ? 4 : 2;
  static constexpr int size = sizeof(T) / sizeof(E);  // NOLINT(bugprone-sizeof-expression)
  static constexpr E least_cosine = epsilon<T> / 32;
  static constexpr int widest = Packed<T> ? 256 : 2048;  // A longer step goes in parts.

  /// (x, y) becomes (x + `into_x` y, y + `into_y` x).
  struct Shears {
    R into_x;
    R into_y;
  };

  void start(int base, int last) {
    base_ = base;
    first_ = last_ = last - base;
    std::fill_n(&scales_[0], last_ + 1, R(1));
    for (int j = 0; j <= last_ + depth; ++j) std::ranges::fill(waves_[j], Shears{R(0), R(0)});
  }

  void take(int j, const Rotation<R>& rotation) {
    const R c = select(magnitude(rotation.c) < R(least_cosine), R(least_cosine), rotation.c);
    const R x = scales_[j];
    const R y = scales_[j + 1];
    scales_[j] = c * x;
    scales_[j + 1] = c * y;
    Shears& shears = waves_[j + 1 + count_][count_];
    if constexpr (sizeof(E) == 8) {  // It has the range to save a division.
      const R common = rotation.s / (scales_[j] * y);
      shears = {common * y * y, -(common * x * x)};
    } else {
      shears = {rotation.s * (y / scales_[j]), -(rotation.s * (x / scales_[j + 1]))};
    }
  }

  /// On `Count` vectors of each column, `apart` from each other, which start at that `lane` of a
  /// pack. Each step trails the one before it by a column. Outside its own window it has zeros, and
  /// so only hands the columns on, one turn later.
  template <class V, int Count>
  KOBALT_HOST_INLINE void wave(E* data, std::int64_t apart, [[maybe_unused]] int lane) const {
    const auto spread = [&](const R& x) {
      if constexpr (Packed<T>) {
        return native::held(native::load<V>(reinterpret_cast<const E*>(&x) + lane));
      } else {
        return x - V{};
      }
    };
    const std::int64_t stride = a_.col_stride * size;
    const int first = first_;
    const int last = last_;
    V carried[depth][Count] = {};
    for (int j = first; j <= last + depth; ++j) {
      const E* const from = data + smaller(j, last) * stride;
      V x[Count];
      unrolled<Count>([&](int r) {
        x[r] = native::load<V>(from + r * apart);
        if (!Packed<T> && r * sizeof(V) % 64 == 0)
          __builtin_prefetch(from + r * apart + 8 * stride);
      });
      unrolled<depth>([&](int q) {
        const V into_x = spread(waves_[j][q].into_x);
        const V into_y = spread(waves_[j][q].into_y);
        unrolled<Count>([&](int r) {
          const V done = native::mul_add<E>(into_x, x[r], carried[q][r]);
          carried[q][r] = native::mul_add<E>(into_y, carried[q][r], x[r]);
          x[r] = done;
        });
      });
      const int out = larger(j - depth, first);
      const V scale = spread(scales_[out]);
      // The sum leaves no -0, which a pack's further steps would turn into 0.
      unrolled<Count>([&](int r) {
        native::store(data + out * stride + r * apart, native::mul_add<E>(scale, x[r], V{}));
      });
    }
  }

  Matrix<T> a_;
  RotationList<R> list_;
  int count_ = 0;  // of waiting steps
  int base_ = 0;   // the column from which the following count
  int first_ = 0;  // The steps touch no column before this,
  int last_ = 0;   // nor after this.
  R scales_[widest + 1];
  Shears waves_[widest + depth + 1][depth];  // by the column that is being loaded
};

/// The `Rotator` of a CPU's batch level.
template <Number T>
class QueuedRotator {
 public:
  QueuedRotator(const Thread& /*worker*/, const VectorSide<T>& left, const VectorSide<T>& right)
      : left_(left), right_(right), queues_{RotationQueue<T>(left), RotationQueue<T>(right)} {}

  template <class Step>
  KOBALT_HOST_INLINE void take(int first, int last, const Step& step) {
    if constexpr (Packed<T>) {  // A short column would not repay the queue's division.
      if (larger(left_.vectors.rows, right_.vectors.rows) < (native::registers >= 32 ? 12 : 24))
        return step(EagerRotations<T>(left_), EagerRotations<T>(right_));
    }
    step(left_.wanted(), right_.wanted());
    for (RotationQueue<T>& queue : queues_) queue.push(first, last);
  }
  KOBALT_HOST_INLINE void flush() {
    for (RotationQueue<T>& queue : queues_) queue.flush();
  }

 private:
  const VectorSide<T>& left_;
  const VectorSide<T>& right_;
  RotationQueue<T> queues_[2];
};

/// The queue needs the parts of a complex pack apart.
template <Packed T>
  requires(RealNumber<T> || !T::foreign)
struct Rotator<PackWorker, T> : QueuedRotator<T> {
  using QueuedRotator<T>::QueuedRotator;
};

}  // namespace kobalt::impl::inline KOBALT_ABI
