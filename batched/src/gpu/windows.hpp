// Banded routines on a GPU. A block interleaves several matrices, and holds either the whole of
// them or a window on each operand, which slides along with the steps.
#pragma once

#include "kobalt/call/sweep.hpp"
#include "src/gpu/interleaved.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

struct Tiles {
  int shift;    ///< a block has 2^shift matrices
  int steps;    ///< from one slide of the windows to the next, or 0 for whole matrices
  int threads;  ///< of a block

  /// From one entry to the next. It is odd, so that a move along a matrix meets no bank conflicts.
  KOBALT_INLINE int pitch() const { return 1 << shift | 1; }
  template <class T>
  KOBALT_INLINE InterleavedMover<T> mover(std::int64_t block, std::int64_t count) const {
    const std::int64_t first = block << shift;
    return {shift, first, static_cast<int>(smaller<std::int64_t>(1 << shift, count - first))};
  }
};

template <class R>
struct WholeKernel {
  using T = typename R::Value;
  static constexpr int max_threads = 128;
  static constexpr int min_blocks = 4;
  Staged<R> body;
  Tiles tiles;
  std::int64_t count;

  __device__ void operator()(std::int64_t block, void* shared) const {
    const InterleavedMover<T> mover = tiles.mover<T>(block, count);
    body.solve(mover.threads(), mover,
               Arena<T>(static_cast<T*>(shared) + mover.own(), tiles.pitch()));
  }
};

/// An operand's lines, as the columns of its matrices, in the order in which a pass meets them.
template <class E>
struct Window {
  Reach reach;
  bool backward;
  Batch<E> lines;
  int span;  ///< the most lines that it holds

  KOBALT_INLINE Window(const Reach& needs, int pass, const Batch<E>& all, int steps)
      : reach(needs), backward(pass == 1), lines(needs.is_band ? all : transpose_each(all)) {
    if (reach.is_band) {
      lines.data += reach.top * lines.row_stride;
      lines.rows = reach.rows;
    }
    if (backward) {
      lines.data += (lines.cols - 1) * lines.col_stride;
      lines.col_stride = -lines.col_stride;
    }
    span = static_cast<int>(smaller(std::int64_t{steps} + reach.lag + reach.lead, lines.cols)) | 1;
  }

  /// An input that serves the whole batch is read where it lies, from the cache.
  KOBALT_INLINE bool is_held() const { return !std::is_const_v<E> || !serves_all(lines); }
  KOBALT_INLINE std::int64_t size() const { return is_held() ? lines.rows * span : 0; }
  /// Its first line for the steps from `first` on, and the end of those for the steps before
  /// `last`.
  KOBALT_INLINE int begin(int first) const { return larger(first - reach.lag, 0); }
  KOBALT_INLINE int end(int last) const {
    const int length = static_cast<int>(lines.cols);
    return last == 0 ? 0 : last + smaller(reach.lead, length - last);
  }
  KOBALT_INLINE Batch<E> from(int row, int line) const {
    Batch<E> part = lines;
    part.data += row * lines.row_stride + line * lines.col_stride;
    return part;
  }
  /// The operand as the routine knows it, given its lines.
  template <class Y>
  KOBALT_INLINE Matrix<E> as_operand(Matrix<Y> held, Shape shape) const {
    if (backward) held = reversed(held.transposed(), false).transposed();
    held = reach.is_band ? held.from(-reach.top, 0) : held.transposed();
    return {held.data, shape.rows, shape.cols, held.row_stride, held.col_stride};
  }
};

template <class R>
struct WindowKernel {
  using T = typename R::Value;
  using Carried = typename R::template Carried<T>;
  static constexpr int max_threads = 128;
  static constexpr int min_blocks = 4;
  Job<R> job;
  Tiles tiles;
  std::int64_t count;
  int n;
  bool alone;  ///< one thread makes each matrix's steps

  __device__ void operator()(std::int64_t block, void* shared) const {
    const InterleavedMover<T> mover = tiles.mover<T>(block, count);
    const std::int64_t b = mover.first + smaller(mover.own(), mover.count - 1);
    Carried carried;
    sweep<0>(mover, static_cast<T*>(shared), b, carried);
    if constexpr (R::passes == 2) sweep<1>(mover, static_cast<T*>(shared), b, carried);
    if constexpr (R::reports) {
      int& non_finite = static_cast<int*>(shared)[mover.own()];
      mover.threads().once([&] { non_finite = 0; });
      __syncthreads();
      if (!carried.finite) atomicOr(&non_finite, 1);
      __syncthreads();
      carried.finite = non_finite == 0;
      const Result<> outcome = carried.outcome();
      mover.report(outcome, job.info);
      if constexpr (requires { R::spoil(problem_at(job, b)); }) {
        if (!(outcome.finite && outcome.succeeded) && mover.own() < mover.count)
          mover.threads().once([&] { R::spoil(problem_at(job, b)); });
      }
    }
  }

  template <int Pass>
  __device__ __forceinline__ void sweep(const InterleavedMover<T>& mover, T* shared, std::int64_t b,
                                        Carried& carried) const {
    const InterleavedThreads threads = mover.threads();
    Problem<R> one = problem_at(job, b);
    for (int first = 0, last = 0; first < n; first = last) {
      last = first + smaller(tiles.steps, n - first);
      // f(window, its lines under their own numbers, the operand, the same in `one`)
      const auto each_window = [&](const auto& f) {
        T* workspace = shared + mover.own();
        job.routine.each_reach(
            Pass,
            [&]<class E>(const Reach& reach, const Batch<E>& all, Matrix<E>& own) {
              using Y = std::remove_const_t<E>;
              const Window<E> window(reach, Pass, all, tiles.steps);
              if (!window.is_held()) return;
              const int pitch = tiles.pitch() * static_cast<int>(sizeof(T) / sizeof(Y));
              const Shape shape = shape_of(window.lines);
              const Matrix<Y> held{reinterpret_cast<Y*>(workspace) - window.begin(first) * pitch,
                                   shape.rows, shape.cols, window.span * pitch, pitch};
              workspace += static_cast<int>(window.size()) * tiles.pitch();
              f(window, held);
              own = window.as_operand(held, shape_of(all));
            },
            job.x, one);
      };
      each_window([&](const auto& window, const auto& held) {
        const int known = window.end(first);
        // Above the first columns, the spare rows lie outside the matrix and must keep their
        // values.
        const int top = first == 0 ? 0 : window.reach.spare;
        if (window.reach.read)
          mover.load(window.from(top, known),
                     held.block(top, known, held.rows - top, window.end(last) - known));
      });
      mover.loaded();
      if (!alone || threads.rank == 0)
        job.routine.sweep(Pass, InterleavedThreads{threads.rank, alone ? 1 : threads.count}, one,
                          carried, first, last);
      __syncthreads();
      each_window([&]<class E>(const Window<E>& window, [[maybe_unused]] const auto& held) {
        if constexpr (!std::is_const_v<E>) {
          const int begin = window.begin(first);
          const int done = (last == n ? held.cols : window.begin(last)) - begin;
          if (window.reach.written)
            mover.store(held.block(0, begin, held.rows, done), window.from(0, begin));
        }
      });
      __syncthreads();
      if (last == n) break;
      each_window([&](const auto& window, const auto& held) {
        const int slide = window.begin(last) - window.begin(first);
        threads.for_each(held.rows, [&](int i) {
          for (int j = window.begin(last); j < window.end(last); ++j)
            held(i, j - slide) = held(i, j);
        });
      });
      __syncthreads();
    }
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
