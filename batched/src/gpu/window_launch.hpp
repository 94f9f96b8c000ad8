// The choice of tiles for a banded routine's block, and its launch.
#pragma once

#include "src/gpu/thread_each.hpp"
#include "src/gpu/windows.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// The bytes of a block's windows, in the pass that needs most.
template <class R>
std::size_t window_bytes(const Job<R>& job, const Tiles& tiles) {
  std::size_t most = 1;
  for (int pass = 0; pass < R::passes; ++pass) {
    std::size_t size = 0;
    job.routine.each_reach(
        pass,
        [&]<class E>(const Reach& reach, const Batch<E>& all) {
          size += Window<E>(reach, pass, all, tiles.steps).size();
        },
        job.x);
    most = larger(most, size);
  }
  return most * tiles.pitch() * sizeof(typename R::Value);
}

/// The widest tiles whose windows leave room for three to six blocks on a multiprocessor.
template <class R>
bool try_windows(const char* label, const Space& space, const Job<R>& job, int n) {
  const bool narrow = job.routine.breadth(job.x) <= 1;
  for (int shift = 5; shift >= 0; --shift) {
    for (const int steps : {32, 16, 8}) {
      const Tiles tiles{shift, steps, narrow ? 64 : 128};
      const std::size_t bytes = window_bytes(job, tiles);
      const std::size_t kilobytes = steps > 8 ? 36 : (shift == 5 ? 44 : 74);
      if (bytes <= kilobytes * 1024 &&
          launch_if_fits(label, space, {tasks_for(count_of(job), 1 << shift), tiles.threads, bytes},
                         WindowKernel<R>{job, tiles, count_of(job), n, narrow}))
        return true;
    }
  }
  return false;
}

/// The same with room in device memory for what the second pass needs of the first.
template <class R>
bool try_windows_with_u(const char* label, const Space& space, const Job<R>& job) {
  const std::int64_t n = job.x.a.rows;
  bool taken = true;
  with_interleaved_workspace(
      label, space, job, 2 * n, [&](Job<R> part, auto* workspace, std::int64_t pitch) {
        part.x.near = {{count_of(part), n, 1, 1, pitch, 0, 2}, workspace};
        part.x.far = {part.x.near, part.x.near.data + n * pitch};
        taken = taken && try_windows(label, space, part, static_cast<int>(n));
      });
  return taken;
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu

namespace kobalt::impl::inline KOBALT_ABI {

template <class R>
bool launch_whole_bands(const char* label, const gpu::Space& space, const Job<R>& job) {
  const Staged<R> staged{job};
  const gpu::Tiles tiles{5, 0, 128};
  const std::size_t bytes = staged.staged_size() * tiles.pitch() * sizeof(typename R::Value);
  return gpu::launch_if_fits(
      label, space, {gpu::tasks_for(count_of(job), 1 << tiles.shift), tiles.threads, bytes},
      gpu::WholeKernel<R>{staged, tiles, count_of(job)});
}

template <class R>
bool launch_windows(const char* label, const gpu::Space& space, const Job<R>& job) {
  if constexpr (requires { job.x.near; }) {
    return gpu::try_windows_with_u(label, space, job);
  } else {
    return gpu::try_windows(label, space, job, shape_of(job.x.a).cols);
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
