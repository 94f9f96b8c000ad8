// Long banded problems on a CPU. A pack of whole matrices would outgrow the cache, so it holds only
// the lines that the next steps reach.
#pragma once

#include "kobalt/call/sweep.hpp"
#include "src/cpu/launch.hpp"
#include "src/cpu/narrow_pack.hpp"
#include "src/cpu/short_batch.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class R, Packed P>
struct PackedWindowKernel {
  using Mover = MoverOf<P>;
  static constexpr int width = P::width;
  static constexpr int steps = cpu_window_steps;
  Job<R> job;

  struct Block {
    int i, j;
    Shape shape;
  };

  /// What the steps from `first` to `last` - 1 need of an operand.
  static Block reached(const Reach& reach, int pass, Shape whole, int first, int last) {
    const int length = reach.is_band ? whole.cols : whole.rows;
    const int begin = larger(first - reach.lag, 0);
    const int end = last + smaller(reach.lead, length - last);
    const int line = pass == 0 ? begin : length - end;
    return reach.is_band ? Block{reach.top, line, {reach.rows, end - begin}}
                         : Block{line, 0, {end - begin, whole.cols}};
  }

  std::size_t workspace_bytes() const { return sizeof(P) * task_of(job).window; }

  KOBALT_HOST_KERNEL void run(std::int64_t start, std::int64_t end, void* workspace) const {
    const int n = shape_of(job.x.a).cols;
    for (; start < end; start += width) {
      const Mover mover{{start, static_cast<int>(smaller<std::int64_t>(width, end - start))}};
      typename R::template Carried<P> carried;
      for (int pass = 0; pass < R::passes; ++pass) {
        for (int first = 0, last = 0; first < n; first = last) {
          last = first + smaller(steps, n - first);
          sweep(mover, static_cast<P*>(workspace), pass, carried, first, last);
        }
      }
      if constexpr (R::reports) mover.report(carried.outcome(), job.info);
    }
  }

 private:
  template <class Carried>
  KOBALT_HOST_INLINE void sweep(const Mover& mover, P* workspace, int pass, Carried& carried,
                                int first, int last) const {
    Problem<R, P> one{};

    // f(reach, the window's part of the batch, the window), which `one` then holds in its place
    const auto each_window = [&](const auto& f) KOBALT_BODY {
      P* free = workspace;
      job.routine.each_reach(
          pass,
          [&]<class E, class Y>(const Reach& reach, const Batch<E>& all,
                                Matrix<Y>& own) KOBALT_BODY {
            const auto [i, j, shape] = reached(reach, pass, shape_of(all), first, last);
            const int pitch = reach.is_band ? shape.cols | 1 : shape.cols;
            const Matrix<std::remove_const_t<Y>> held{
                reinterpret_cast<std::remove_const_t<Y>*>(free), shape.rows, shape.cols, pitch, 1};
            free += std::int64_t{shape.rows} * pitch;
            f(reach, block_of(all, i, j, shape), held);
            own = {held.from(-i, -j).data, shape_of(all).rows, shape_of(all).cols, pitch, 1};
          },
          job.x, one);
    };
    each_window([&](const Reach& reach, const auto& part, const auto& held) KOBALT_BODY {
      const std::int64_t ahead =
          (pass == 0 ? steps : -steps) * (reach.is_band ? part.col_stride : part.row_stride);
      if (reach.read)
        Mover{{mover.range.first, mover.range.count, ahead}}.load(part, held, Entries::all);
    });
    for (int k = first; k < last; k += smaller(8, last - k))
      job.routine.sweep(pass, PackWorker{}, one, carried, k, k + smaller(8, last - k));
    each_window([&]<class E>(const Reach& reach, const Batch<E>& part,
                             [[maybe_unused]] const auto& held) KOBALT_BODY {
      if constexpr (!std::is_const_v<E>) {
        if (reach.written) mover.store(held, part);
      }
    });
  }
};

template <ExecutionSpace Space, class R>
void launch_packed_windows(const char* label, const Space& space, const Job<R>& job) {
  using T = typename R::Value;
  const PackedWindowKernel<R, PackOf<T>> packs{job};
  const std::int64_t count = count_of(job);
  if constexpr (!RoundsAsPacks<R>) {
    const PackedWindowKernel<R, NarrowPackOf<T>> narrow{job};
    if (suits_narrow_packs(shape_of(job.x.a), per_thread(space, count), narrow.width, packs.width))
      return launch_on_host(label, space, count, narrow);
  }
  if (!try_short_batch(label, space, job, packs)) launch_on_host(label, space, count, packs);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
