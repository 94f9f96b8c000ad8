// The implicit QR iteration in two kernels. Chasing a bulge is one long chain of dependent steps,
// so first a thread a matrix iterates on the diagonals alone, and logs its rotations. Then a warp
// for each few rows of the vectors replays the log, and writes its rows with the columns in order.
#pragma once

#include <algorithm>
#include <array>

#include "kobalt/worker/block.hpp"
#include "src/gpu/phases/state.hpp"
#include "src/gpu/phases/waves.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// The kernels take only the matrices whose route is the iteration.
template <RealNumber R>
struct Iteration : Spectra<R> {
  Stopping stopping;
  bool wanted[2];  ///< the vectors of each side
  Batch<LoggedStep> steps;
  Batch<R> rotations;  ///< a row for each of those sides, with c and s in turn

  KOBALT_INLINE bool takes(std::int64_t b) const {
    return scalar_at(this->states, b).route == Route::iteration;
  }
  KOBALT_INLINE R* log_of(std::int64_t b, int side) const {
    return matrix_at(rotations, b).row(wanted[0] ? side : 0).data;
  }
};

/// Each c and s go as one word. The number of its stores is what limits the chase.
template <RealNumber R>
__device__ __forceinline__ RotationList<R> list_at(R* pairs) {
  R* const c = static_cast<R*>(__builtin_assume_aligned(pairs, 2 * sizeof(R)));
  return {{c, 0, 2}, {c + 1, 0, 2}};
}

template <RealNumber R, class Method>
struct ChaseKernel {
  static constexpr int max_threads = 32;
  static constexpr int min_blocks = 16;
  Iteration<R> x;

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
    if (b >= x.info.count || !x.takes(b)) return;
    const Matrix<R> own =
        Arena<R>(static_cast<R*>(shared) + threadIdx.x, blockDim.x).matrix(2 * x.size(), 1);
    const Matrix<R> held{own.data, 2, x.size(), own.row_stride, 2 * own.row_stride};
    copy_matrix(Thread{}, matrix_at(x.diagonals, b).as_const(), held);
    const Diagonals<R> diagonals{held.row(0), held.row(1)};
    PhaseState<R> state = scalar_at(x.states, b);
    state.negligible = Negligible<R>::in(diagonals, x.stopping);
    const Vector<LoggedStep> steps = vector_at(x.steps, b);
    std::int64_t used = 0;
    for_each_window<R>(
        Thread{}, diagonals, state.negligible, 0, x.stopping.max_steps,
        [&](const Window<R>& window) {
          const int length = 2 * (window.last - window.first);
          if (state.steps == steps.size || used + length > x.rotations.cols) return false;
          steps[state.steps++] = {window.first, window.last};
          const auto list = [&](int side) {
            return list_at(x.wanted[side] ? x.log_of(b, side) + used - 2 * window.first : nullptr);
          };
          Method::step(diagonals, window, list(0), list(1));
          used += length;
          return true;
        });
    copy_matrix(Thread{}, held.as_const(), matrix_at(x.diagonals, b));
    scalar_at(x.states, b) = state;
  }
};

template <RealNumber R, class Method>
struct ReplayKernel {
  static constexpr int max_threads = warp_size;
  static constexpr int min_blocks = 16;
  Iteration<R> x;

  /// A warp's rows, then the rotations on their way, and the diagonals.
  KOBALT_FUNCTION static std::size_t row_bytes(int k, int rows) {
    return (sizeof(R) * Arena<R>::matrix_size(rows, k) + 15) / 16 * 16;
  }
  KOBALT_FUNCTION static int list_size(int k) {
    return larger(2 * k, static_cast<int>(Waves<R>::shared_bytes / sizeof(R)));
  }
  static std::size_t shared_bytes(int k, int rows) {
    return row_bytes(k, rows) + sizeof(R) * (list_size(k) + 2 * k);
  }

  /// The warps for one side, and their rows, which are as even as they can be.
  KOBALT_FUNCTION int strips() const { return divide_up(x.size(), warp_size); }
  KOBALT_FUNCTION int height() const { return sides() == 0 ? 0 : divide_up(x.size(), strips()); }
  KOBALT_FUNCTION int sides() const { return x.wanted[0] + x.wanted[1]; }
  KOBALT_FUNCTION int warps() const { return larger(sides() * strips(), 1); }
  Grid grid() const {
    return {x.info.count * warps(), warp_size, shared_bytes(x.size(), height())};
  }

  __device__ void operator()(std::int64_t task, void* shared) const {
    const Block warp;
    const int k = x.size();
    const std::int64_t b = task / warps();
    if (!x.takes(b)) return;
    const auto strip = static_cast<int>(task % warps());
    const int side = x.wanted[0] ? strip / strips() : 1;
    const int top = strip % strips() * height();
    const Matrix<R> rows = Arena<R>(static_cast<R*>(shared)).matrix(smaller(height(), k - top), k);
    R* const lists = reinterpret_cast<R*>(static_cast<char*>(shared) + row_bytes(k, height()));
    const Diagonals<R> diagonals{{lists + list_size(k), k}, {lists + list_size(k) + k, k}};
    const PhaseState<R> state = scalar_at(x.states, b);

    warp.for_each(2 * k,
                  [&](int t) { lists[list_size(k) + t] = matrix_at(x.diagonals, b).data[t]; });
    each_in_order(rows, [&](int i, int j) { rows(i, j) = top + i == j ? 1 : 0; });
    if (!rows.empty())
      Waves<R>(vector_at(x.steps, b).first(state.steps), x.log_of(b, side), lists).replay(rows);
    finish_copies();
    warp.sync();
    // If the log ran out, each of the matrix's warps goes on alone, and all reach the same values.
    const VectorSide<R> own{rows, list_at(lists)};
    Result<R> outcome = implicit_qr<Method>(warp, diagonals, side == 0 ? own : VectorSide<R>{},
                                            side == 0 ? VectorSide<R>{} : own, state.negligible,
                                            state.steps, x.stopping.max_steps);

    const Scaling<R> scaling(state.top);
    outcome.finite = scaling.can_restore(largest_exponent(warp, as_column(diagonals.d)));
    int* const source = reinterpret_cast<int*>(lists);
    sort(diagonals.d, source);
    each_in_order(rows, [&](int i, int j) {
      const bool negated = !Method::signed_values && side == 1 && diagonals.d[source[j]] < 0;
      x.vectors_at(b, side)(top + i, j) = negate_if(negated, rows(i, source[j]));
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
  __device__ static void each_in_order(Matrix<R> a, const F& f) {
    for (int i = 0; i < a.rows; ++i) Block{}.for_each(a.cols, [&](int j) { f(i, j); });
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

/// The two kernels with their log, for up to `count` matrices of k values.
template <RealNumber R, class Method>
class LoggedQr {
 public:
  /// Whether the vectors of each side are.
  using Wanted = std::array<bool, 2>;

  static bool fits(const char* label, const Space& space, int k) {
    using Replay = ReplayKernel<R, Method>;
    return Replay::shared_bytes(k, warp_size) <= shared_available<Replay>(label, space);
  }
  static std::size_t bytes(int k, Wanted wanted) {
    return Temporary<LoggedStep>::bytes(steps_shape(k)) + Temporary<R>::bytes(log_shape(k, wanted));
  }

  LoggedQr(const char* label, const Space& space, std::int64_t count, int k, Wanted wanted)
      : label_(label),
        space_(space),
        wanted_(wanted),
        steps_(label, space, count, steps_shape(k)),
        rotations_(label, space, count, log_shape(k, wanted)) {}

  void run(const Spectra<R>& spectra, const Stopping& stopping) const {
    const std::int64_t count = spectra.info.count;
    const Iteration<R> x{
        spectra, stopping, {wanted_[0], wanted_[1]}, steps_.first(count), rotations_.first(count)};
    const ChaseKernel<R, Method> chase{x};
    launch(label_, space_, chase.grid(space_), chase);
    const ReplayKernel<R, Method> replay{x};
    launch(label_, space_, replay.grid(), replay);
  }

 private:
  // Random input takes about 2 k steps, and k^2 rotations a side.
  static Shape steps_shape(int k) { return {3 * k, 1}; }
  static Shape log_shape(int k, Wanted wanted) {
    return {wanted[0] + wanted[1], 2 * (k * k + k * k / 4 + 4 * k)};
  }

  const char* label_;
  const Space& space_;
  Wanted wanted_;
  Temporary<LoggedStep> steps_;
  Temporary<R> rotations_;
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
