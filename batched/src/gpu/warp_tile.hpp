// A thread a tiny matrix: the mover, and the kernel that runs `Kernel::registers` with it.
#pragma once

#include "kobalt/worker/lane_group.hpp"
#include "src/gpu/launch.hpp"
#include "src/job.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// A warp's run of matrices. Where they lie back to back in memory, the warp moves them as one
/// range through shared memory; otherwise each thread moves its own, as suits LayoutLeft.
class WarpTile {
 public:
  /// Shared memory for a block whose largest operand has `entries` entries.
  template <class T>
  static constexpr std::size_t shared_bytes(int threads, int entries) {
    return sizeof(T) * threads * (entries | 1);
  }

  __device__ WarpTile(std::int64_t task, std::int64_t count, void* shared, std::size_t block_bytes)
      : first_(task * blockDim.x + threadIdx.x - warp_.lane()),
        count_(static_cast<int>(
            larger<std::int64_t>(smaller<std::int64_t>(count - first_, warp_size), 0))),
        stage_(static_cast<char*>(shared) +
               block_bytes / blockDim.x * (threadIdx.x - warp_.lane())) {}

  __device__ bool has_matrix() const { return warp_.lane() < count_; }
  __device__ std::int64_t index() const { return first_ + warp_.lane(); }

  /// A thread that has no matrix gets zeros.
  template <class E, class T, int Rows, int Cols>
  __device__ void load(const Batch<E>& batch, T (&to)[Rows][Cols],
                       Entries which = Entries::all) const {
    if (is_packed<Rows, Cols>(batch)) {
      const E* const from = matrix_at(batch, first_).data;
      T* const stage = static_cast<T*>(stage_);
      T moving[Rows * Cols];
      each_of_range<Rows, Cols>(which, [&](int turn, int t, int) { moving[turn] = from[t]; });
      each_of_range<Rows, Cols>(which,
                                [&](int turn, int, int slot) { stage[slot] = moving[turn]; });
      warp_.sync();
      each_own<Rows, Cols>(
          which, [&](int i, int j, int slot) { to[i][j] = has_matrix() ? stage[slot] : T{}; });
      warp_.sync();
    } else {
      const Matrix<E> own = matrix_at(batch, has_matrix() ? index() : 0);
      each_own<Rows, Cols>(which,
                           [&](int i, int j, int) { to[i][j] = has_matrix() ? own(i, j) : T{}; });
    }
  }

  template <class T, int Rows, int Cols>
  __device__ void store(const T (&from)[Rows][Cols], const Batch<T>& batch,
                        Entries which = Entries::all) const {
    if (is_packed<Rows, Cols>(batch)) {
      T* const to = matrix_at(batch, first_).data;
      T* const stage = static_cast<T*>(stage_);
      each_own<Rows, Cols>(which, [&](int i, int j, int slot) { stage[slot] = from[i][j]; });
      warp_.sync();
      each_of_range<Rows, Cols>(which, [&](int, int t, int slot) { to[t] = stage[slot]; });
      warp_.sync();
    } else if (has_matrix()) {
      const Matrix<T> own = matrix_at(batch, index());
      each_own<Rows, Cols>(which, [&](int i, int j, int) { own(i, j) = from[i][j]; });
    }
  }

  __device__ void report(const Result<>& outcome, const Batch<Info>& info) const {
    if (has_matrix()) scalar_at(info, index()) = make_info(outcome);
  }

  __device__ bool any(bool mask) const { return warp_.any(mask && has_matrix()); }
  template <class T>
  __device__ __forceinline__ void store_if(bool mask, Matrix<T> from, const Batch<T>& batch) const {
    if (mask && has_matrix())
      copy_matrix(Thread{}, from.as_const(),
                  matrix_at(batch, index()).block(0, 0, from.rows, from.cols));
  }

 private:
  template <int Rows, int Cols, class E>
  __device__ static bool is_packed(const Batch<E>& batch) {
    return is_spaced_by(batch, Rows * Cols) && (Rows == 1 || batch.row_stride == Cols) &&
           (Cols == 1 || batch.col_stride == 1);
  }

  /// f(turn, place in memory, place in the stage), neighbouring lanes on neighbouring entries.
  template <int Rows, int Cols, class F>
  __device__ void each_of_range(Entries which, const F& f) const {
    constexpr int size = Rows * Cols;
    KOBALT_UNROLL
    for (int turn = 0; turn < size; ++turn) {
      const int t = turn * warp_size + warp_.lane();
      const bool wanted = which == Entries::all || t % Cols <= t % size / Cols;
      if (t < count_ * size && wanted) f(turn, t, t + t / size * ((size | 1) - size));
    }
  }

  template <int Rows, int Cols, class F>
  __device__ void each_own(Entries which, const F& f) const {
    KOBALT_UNROLL
    for (int t = 0; t < Rows * Cols; ++t) {
      if (which == Entries::all || t % Cols <= t / Cols)
        f(t / Cols, t % Cols, warp_.lane() * ((Rows * Cols) | 1) + t);
    }
  }

  LaneGroup<warp_size> warp_;
  std::int64_t first_;
  int count_;
  void* stage_;
};

template <class R, class B>
struct ThreadKernel {
  using T = typename R::Value;
  static constexpr int max_threads = 128;
  static constexpr int min_blocks = B::blocks;
  static constexpr std::size_t shared_bytes =
      WarpTile::shared_bytes<T>(max_threads, B::rows* B::cols);
  InArrays<R, B> body;
  std::int64_t count;

  __device__ void operator()(std::int64_t task, void* shared) const {
    const WarpTile mover(task, count, shared, shared_bytes);
    [[maybe_unused]] const bool doubted = body.template solve<T>(mover);
    // For so small a matrix, a second launch would take too long to read each `Info`.
    if constexpr (R::has_fallback) {
      LaneGroup<warp_size>{}.sync();
      if (!KOBALT_LIKELY(!doubted) && mover.has_matrix()) body.fall_back(mover.index());
    }
  }
};

template <class B, class R>
bool launch_threads(const char* label, const Space& space, const Job<R>& job) {
  using Threads = ThreadKernel<R, B>;
  const std::int64_t count = count_of(job);
  return launch_if_fits(
      label, space,
      {tasks_for(count, Threads::max_threads), Threads::max_threads, Threads::shared_bytes},
      Threads{{job}, count});
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
