// The CPU's ways to run a job: a matrix a SIMD lane, or a matrix a thread.
#pragma once

#include "kobalt/kernel/simd/column_worker.hpp"
#include "kobalt/kernel/simd/panel_lu.hpp"
#include "kobalt/kernel/simd/strip_reflectors.hpp"
#include "src/cpu/blocked_lu.hpp"
#include "src/cpu/each.hpp"
#include "src/cpu/fallback.hpp"
#include "src/cpu/row_product.hpp"
#include "src/cpu/shared_eigen.hpp"
#include "src/cpu/shared_factors.hpp"
#include "src/cpu/tile.hpp"
#include "src/cpu/windows.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T, class Body>
struct ScalarKernel {
  static constexpr int width = 1;
  Body body;

  std::size_t room_bytes() const { return 2 * sizeof(T) * body.staged_size(); }

  KOBALT_HOST_KERNEL void run(std::int64_t first, std::int64_t last, void* room) const {
    const ColumnWorker worker;
    const Arena<T> arena(static_cast<T*>(room), 1, native::bytes / sizeof(T));
    Gathered<decltype(body.routine)> left(body);
    for (std::int64_t b = first; b < last; ++b) {
      if (body.solve(worker, CopyMover<ColumnWorker>{worker, b}, arena)) left.add(b);
    }
    left.finish();
  }
};

template <Scalar T, class Body, bool Small>
struct PackedKernel {
  using P = PackOf<T>;
  static constexpr int width = P::lanes;
  Body body;

  std::size_t room_bytes() const {
    if constexpr (Small) {
      return 0;
    } else {
      return sizeof(P) * body.staged_size() * (body.routine.has_fallback ? 2 : 1);
    }
  }

  KOBALT_HOST_KERNEL void run(std::int64_t first, std::int64_t last,
                              [[maybe_unused]] void* room) const {
    const Body own = body;  // No store to a tile can change a local copy, so it stays in registers.
    Gathered<decltype(body.routine)> left(body);
    for (; first < last; first += width) {
      const PackMover mover{{first, static_cast<int>(smaller<std::int64_t>(width, last - first))}};
      Mask<P> doubted(false);
      if constexpr (Small) {
        doubted = own.template solve<P>(mover);
      } else {
        doubted = own.solve(PackWorker{}, mover, Arena<P>(static_cast<P*>(room)));
      }
      if (!KOBALT_LIKELY(!any(doubted)))
        mover.each_of(doubted, [&](std::int64_t b) { left.add(b); });
    }
    left.finish();
  }
};

template <class Entry, ExecutionSpace Space, class R>
bool try_launch(const OneThread& /*kind*/, const char* label, const Space& space,
                const Job<R>& job) {
  return with_side<Entry::cpu_batch>(job.routine.size(job.x), [&](auto side) {
    using Body = InArrays<R, Entry, decltype(side)::value>;
    launch_on_host(label, space, count_of(job), PackedKernel<typename R::Value, Body, true>{{job}});
  });
}

/// This beats packs where one outgrows the second cache, or where columns are long enough to fill
/// the registers by themselves. Only an output tells if matrices are interleaved, which suits
/// packs: a lone input has no batch stride.
template <class Entry, ExecutionSpace Space, class R>
bool try_launch(const AlongColumns& /*kind*/, const char* label, const Space& space,
                const Job<R>& job) {
  using T = typename R::Value;
  const Shape a = shape_of(job.x.a);
  const bool long_columns = a.rows * sizeof(T) >= 1024 && a.cols >= native::lanes<Real<T>> &&
                            !is_spaced_by(first_output(job), 1);
  if (ComplexNumber<T> || !(long_columns || smaller(a.rows, a.cols) > Entry::beyond)) return false;
  launch_on_host(label, space, count_of(job), ScalarKernel<T, Staged<R>>{{job}});
  return true;
}

/// Packs, while they stay in cache.
template <class Entry, ExecutionSpace Space, class R>
bool try_launch(const General& /*kind*/, const char* label, const Space& space, const Job<R>& job) {
  using T = typename R::Value;

  const Staged<R> staged{job};
  if (staged.staged_size() <= packed_bytes / sizeof(PackOf<T>)) {
    launch_on_host(label, space, count_of(job), PackedKernel<T, Staged<R>, false>{staged});
  } else {
    launch_on_host(label, space, count_of(job), ScalarKernel<T, Staged<R>>{staged});
  }
  return true;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
