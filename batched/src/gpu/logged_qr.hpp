// The implicit QR iteration in two kernels. Chasing a bulge is one long chain of dependent steps,
// so first a thread a matrix iterates on the diagonals alone, and logs its rotations. Then a warp
// for each few rows of the vectors replays the log, and writes its rows with the columns in order.
#pragma once

#include <algorithm>

#include "kobalt/algorithm/implicit_qr.hpp"
#include "kobalt/kernel/async_copy.hpp"
#include "kobalt/worker/block.hpp"
#include "src/gpu/launch.hpp"
#include "src/gpu/memory.hpp"
#include "src/gpu/waves.hpp"
#include "src/job.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// What passes between the kernels for one matrix, beside its diagonals and the log.
template <RealNumber R>
struct IterationState {
  int top;  ///< the largest exponent field of the input
  int steps;
  Negligible<R> negligible;
};

/// The operands of the kernel that comes before, and reduces `a` to two diagonals.
template <Scalar T>
struct Reduction {
  Batch<const T> a;
  Batch<T> reflectors;
  Batch<Real<T>> diagonals;
  Batch<IterationState<Real<T>>> states;

  KOBALT_INLINE Diagonals<Real<T>> diagonals_at(std::int64_t b) const {
    return {matrix_at(diagonals, b).row(0), matrix_at(diagonals, b).row(1)};
  }
};

/// The vectors of one side. With `bordered`, row and column 0 are the identity's, and not yet set.
template <Scalar T>
struct VectorBatch {
  Batch<T> vectors;
  bool bordered;
};

template <Scalar T>
struct LoggedQr {
  using R = Real<T>;
  VectorBatch<T> sides[2];
  Batch<R> values;
  Batch<Info> info;
  Stopping stopping;
  Batch<R> diagonals{};  ///< d and e, as rows
  Batch<IterationState<R>> states{};
  Batch<LoggedStep> steps{};
  Batch<R> rotations{};  ///< a row for each side that has vectors, with c and s in turn

  KOBALT_INLINE int size() const { return shape_of(values).rows; }
  KOBALT_INLINE int wanted() const {
    return (sides[0].vectors.rows > 0) + (sides[1].vectors.rows > 0);
  }
  KOBALT_INLINE R* log_of(std::int64_t b, int side) const {
    return matrix_at(rotations, b).row(side * (wanted() - 1)).data;
  }
};

/// Each c and s go as one word. The number of its stores is what limits the chase.
template <RealNumber R>
__device__ __forceinline__ RotationList<R> list_at(R* pairs) {
  R* const c = static_cast<R*>(__builtin_assume_aligned(pairs, 2 * sizeof(R)));
  return {{c, 0, 2}, {c + 1, 0, 2}};
}

template <Scalar T, class Method>
struct ChaseKernel {
  using R = Real<T>;
  static constexpr int max_threads = 32;
  static constexpr int min_blocks = 16;
  LoggedQr<T> x;

  /// Few threads a block spread a short batch over the GPU, and wait less for each other's windows.
  Grid grid(const Space& space) const {
    const std::size_t bytes = 2 * sizeof(R) * x.size();
    const auto threads = static_cast<int>(std::clamp<std::int64_t>(
        smaller<std::int64_t>(tasks_for(x.info.count, 4 * multiprocessors(space)), 16384 / bytes),
        1, 8));
    return {tasks_for(x.info.count, threads), threads, bytes * threads};
  }

  __device__ void operator()(std::int64_t task, void* shared) const {
    const std::int64_t b = task * blockDim.x + threadIdx.x;
    if (b >= x.info.count) return;
    const Matrix<R> own =
        Arena<R>(static_cast<R*>(shared) + threadIdx.x, blockDim.x).matrix(2 * x.size(), 1);
    const Matrix<R> held{own.data, 2, x.size(), own.row_stride, 2 * own.row_stride};
    copy_matrix(Thread{}, matrix_at(x.diagonals, b).as_const(), held);
    const Diagonals<R> diagonals{held.row(0), held.row(1)};
    IterationState<R> state{scalar_at(x.states, b).top, 0,
                            Negligible<R>::in(diagonals, x.stopping)};
    const Vector<LoggedStep> steps = vector_at(x.steps, b);
    std::int64_t used = 0;
    for_each_window<R>(
        Thread{}, diagonals, state.negligible, 0, x.stopping.max_steps,
        [&](const Window<R>& window) {
          const int length = 2 * (window.last - window.first);
          if (state.steps == steps.size || used + length > x.rotations.cols) return false;
          steps[state.steps++] = {window.first, window.last};
          const auto list = [&](int side) {
            const bool wanted = x.sides[side].vectors.rows > 0;
            return list_at(wanted ? x.log_of(b, side) + used - 2 * window.first : nullptr);
          };
          Method::step(diagonals, window, list(0), list(1));
          used += length;
          return true;
        });
    copy_matrix(Thread{}, held.as_const(), matrix_at(x.diagonals, b));
    scalar_at(x.states, b) = state;
  }
};

template <Scalar T, class Method>
struct ReplayKernel {
  using R = Real<T>;
  static constexpr int max_threads = warp_size;
  static constexpr int min_blocks = 16;
  LoggedQr<T> x;

  /// A warp's rows, then the rotations on their way, and the diagonals.
  KOBALT_FUNCTION static std::size_t row_bytes(int k, int rows) {
    return (sizeof(T) * Arena<T>::matrix_size(rows, k) + 15) / 16 * 16;
  }
  KOBALT_FUNCTION static int list_size(int k) {
    return larger(2 * k, static_cast<int>(Waves<T>::shared_bytes / sizeof(R)));
  }
  static std::size_t shared_bytes(int k, int rows) {
    return row_bytes(k, rows) + sizeof(R) * (list_size(k) + 2 * k);
  }

  /// The rows that a warp takes, which are as even as they can be.
  KOBALT_FUNCTION int height() const {
    const int most = static_cast<int>(larger(x.sides[0].vectors.rows, x.sides[1].vectors.rows));
    return most == 0 ? 0 : (most - 1) / ((most - 1) / warp_size + 1) + 1;
  }
  KOBALT_FUNCTION int strips(int side) const {
    const int rows = shape_of(x.sides[side].vectors).rows;
    return rows == 0 ? 0 : (rows - 1) / height() + 1;
  }
  KOBALT_FUNCTION int strips() const { return larger(strips(0) + strips(1), 1); }
  Grid grid() const {
    return {x.info.count * strips(), warp_size, shared_bytes(x.size(), height())};
  }

  __device__ void operator()(std::int64_t task, void* shared) const {
    const Block warp;
    const int k = x.size();
    const std::int64_t b = task / strips();
    const auto strip = static_cast<int>(task % strips());
    const int side = strip < strips(0) ? 0 : 1;
    const int top = (strip - side * strips(0)) * height();
    const VectorBatch<T>& batch = side == 0 ? x.sides[0] : x.sides[1];
    const Matrix<T> whole = matrix_at(batch.vectors, b);
    const Matrix<T> target = whole.block(top, 0, smaller(height(), whole.rows - top), whole.cols);
    const Matrix<T> rows = Arena<T>(static_cast<T*>(shared)).matrix(target.rows, k);
    R* const lists = reinterpret_cast<R*>(static_cast<char*>(shared) + row_bytes(k, height()));
    const Diagonals<R> diagonals{{lists + list_size(k), k}, {lists + list_size(k) + k, k}};
    const IterationState<R> state = scalar_at(x.states, b);

    warp.for_each(2 * k,
                  [&](int t) { lists[list_size(k) + t] = matrix_at(x.diagonals, b).data[t]; });
    each_in_order(target.block(0, 0, rows.rows, k), [&](int i, int j) {
      if (batch.bordered && (top + i == 0 || j == 0)) {
        rows(i, j) = T(top + i == j);
      } else {
        start_copy_of(&rows(i, j), &target(i, j));
      }
    });
    if (!rows.empty())
      Waves<T>(vector_at(x.steps, b).first(state.steps), x.log_of(b, side), lists).replay(rows);
    finish_copies();
    warp.sync();
    // If the log ran out, each of the matrix's warps goes on alone, and all reach the same values.
    const VectorSide<T> own{rows, list_at(lists)};
    Result<T> outcome = implicit_qr<Method>(warp, diagonals, side == 0 ? own : VectorSide<T>{},
                                            side == 0 ? VectorSide<T>{} : own, state.negligible,
                                            state.steps, x.stopping.max_steps);

    const Scaling<T> scaling(state.top);
    outcome.finite = scaling.can_restore(largest_exponent(warp, as_column(diagonals.d)));
    int* const source = reinterpret_cast<int*>(lists);
    sort(diagonals.d, source);
    each_in_order(target, [&](int i, int j) {
      if (j < k) {
        const bool negated = !Method::signed_values && side == 1 && diagonals.d[source[j]] < 0;
        target(i, j) = negated ? -rows(i, source[j]) : rows(i, source[j]);
      }
      set_nan_if(!outcome.finite, target(i, j));
    });
    if (strip > 0) return;
    warp.for_each(k, [&](int j) {
      const R value = diagonals.d[source[j]] * scaling.up();
      R& result = vector_at(x.values, b)[j];
      result = Method::signed_values ? value : magnitude(value);
      set_nan_if(!outcome.finite, result);
    });
    warp.once([&] { scalar_at(x.info, b) = make_info(outcome); });
  }

 private:
  /// Neighbouring lanes on neighbouring entries.
  template <class F>
  __device__ static void each_in_order(Matrix<T> a, const F& f) {
    const bool by_rows = a.col_stride <= a.row_stride;
    for (int line = 0; line < (by_rows ? a.rows : a.cols); ++line)
      Block{}.for_each(by_rows ? a.cols : a.rows,
                       [&](int t) { f(by_rows ? line : t, by_rows ? t : line); });
  }

  /// `source[j]` becomes the place of the value that belongs at j.
  __device__ static void sort(Vector<R> d, int* source) {
    const auto key = [&](int i) { return Method::signed_values ? d[i] : -magnitude(d[i]); };
    Block{}.for_each(d.size, [&](int j) {
      int before = 0;
      for (int i = 0; i < d.size; ++i) before += i < j ? key(i) <= key(j) : key(i) < key(j);
      source[before] = j;
    });
    __syncthreads();
  }
};

/// The workspace of the two kernels, for up to `count` matrices of k values.
template <Scalar T, class Method>
class IterationMemory {
  using R = Real<T>;

 public:
  static bool fits(const char* label, const Space& space, int k) {
    using Replay = ReplayKernel<T, Method>;
    return k > 0 && Replay::shared_bytes(k, warp_size) <= shared_available<Replay>(label, space);
  }
  static std::size_t bytes(int k, int sides) {
    return Temporary<R>::bytes({2, k}) + sizeof(IterationState<R>) +
           Temporary<LoggedStep>::bytes(steps_shape(k)) + Temporary<R>::bytes(log_shape(k, sides));
  }

  IterationMemory(const char* label, const Space& space, std::int64_t count, int k, int sides)
      : label_(label),
        space_(space),
        diagonals_(label, space, count, {2, k}),
        states_(label, space, count, {1, 1}),
        steps_(label, space, count, steps_shape(k)),
        rotations_(label, space, count, log_shape(k, sides)) {}

  /// The reduction to two diagonals fills these in, and sets each state's `top`.
  Batch<R> diagonals(std::int64_t count) const { return diagonals_.first(count); }
  Batch<IterationState<R>> states(std::int64_t count) const { return states_.first(count); }

  void iterate(LoggedQr<T> x) const {
    x.diagonals = diagonals(x.info.count);
    x.states = states(x.info.count);
    x.steps = steps_.first(x.info.count);
    x.rotations = rotations_.first(x.info.count);
    const ChaseKernel<T, Method> chase{x};
    launch(label_, space_, chase.grid(space_), chase);
    const ReplayKernel<T, Method> replay{x};
    launch(label_, space_, replay.grid(), replay);
  }

 private:
  // Random input takes about 2 k steps, and k^2 rotations a side.
  static Shape steps_shape(int k) { return {3 * k, 1}; }
  static Shape log_shape(int k, int sides) { return {sides, 2 * (k * k + k * k / 4 + 4 * k)}; }

  const char* label_;
  const Space& space_;
  Temporary<R> diagonals_;
  Temporary<IterationState<R>> states_;
  Temporary<LoggedStep> steps_;
  Temporary<R> rotations_;
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
