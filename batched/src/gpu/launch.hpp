// The one way in which the batch level starts work on a GPU. It launches natively on the space's
// stream, because Kokkos 4.6 grants a team at most 48 KB of shared memory, and tells Kokkos Tools.
#pragma once

#include <cstdint>

#include "kobalt/core/number.hpp"
#include "src/gpu/runtime.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

struct Grid {
  std::int64_t tasks;  ///< one block each
  int threads;
  std::size_t shared_bytes = 0;
};

/// A kernel has `max_threads` and `min_blocks` for its launch bounds, and is called as
/// `kernel(task, shared_memory)`. HIP would read the second bound as wavefronts a SIMD unit.
template <class Kernel>
__global__ void __launch_bounds__(Kernel::max_threads, on_hip ? 1 : Kernel::min_blocks)
    run_tasks(const Kernel kernel, std::int64_t first) {
  extern __shared__ double2 shared_memory[];
  kernel(first + blockIdx.x, static_cast<void*>(shared_memory));
}

inline std::int64_t tasks_for(std::int64_t count, int per_task) {
  return (count + per_task - 1) / per_task;
}

template <class Kernel>
void launch(const char* label, const Space& space, const Grid& grid, const Kernel& kernel) {
  if (grid.tasks == 0) return;
  check(label, KOBALT_GPU(SetDevice)(device_of(space)));
  if (grid.shared_bytes > 48 * 1024) {
    // Always the device's limit, so that launches from several threads cannot undercut each other.
    check(label, KOBALT_GPU(FuncSetAttribute)(reinterpret_cast<const void*>(&run_tasks<Kernel>),
                                              KOBALT_GPU(FuncAttributeMaxDynamicSharedMemorySize),
                                              static_cast<int>(shared_limit(space))));
  }
  std::uint64_t event = 0;
  const bool watched = Kokkos::Tools::profileLibraryLoaded();
  if (watched) {
    Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(space), &event);
  }
  // A long batch takes several grids. A stride loop in the kernel would cost it registers, for
  // the addresses that the compiler hoists out of that loop.
  constexpr std::int64_t most_blocks = std::int64_t{1} << 21;
  for (std::int64_t first = 0; first < grid.tasks; first += most_blocks) {
    const auto blocks = static_cast<unsigned>(smaller(grid.tasks - first, most_blocks));
    run_tasks<<<blocks, grid.threads, grid.shared_bytes, stream_of(space)>>>(kernel, first);
  }
  const auto error = KOBALT_GPU(GetLastError)();
  if (watched) Kokkos::Tools::endParallelFor(event);
  check(label, error);
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
