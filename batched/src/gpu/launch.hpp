// The one way in which the batch level starts work on a GPU. It launches natively on the space's
// stream, because Kokkos 4.6 grants a team at most 48 KB of shared memory, and tells Kokkos Tools.
#pragma once

#include <cstdint>

#include "kobalt/call/choose.hpp"
#include "src/gpu/runtime.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

template <class R, Level Which = Level::gpu_batch>
struct BatchSite {
  static constexpr Kernel forced = Kernel::any;

  KOBALT_INLINE static constexpr Site site() {
    return {.level = Which,
            .number = NumberKind::of<typename R::Value>(),
            .lanes = warp_size,
            .has_fallback = R::has_fallback};
  }
};

struct Grid {
  std::int64_t tasks;  ///< one block each
  int threads;
  std::size_t shared_bytes = 0;
};

inline std::int64_t tasks_for(std::int64_t count, int per_task) {
  return (count + per_task - 1) / per_task;
}

/// A grid that asks for shared memory must be within the kernel's `shared_available`.
template <class Kernel>
void launch(const char* label, const Space& space, const Grid& grid, Kernel kernel) {
  if (grid.tasks == 0) return;
  check(label, KOBALT_GPU(SetDevice)(device_of(space)));
  if (grid.shared_bytes + static_shared<Kernel>(label, space) > 48 * 1024) {
    // Always all that there is, so that launches from several threads cannot undercut each other.
    check(label, KOBALT_GPU(FuncSetAttribute)(
                     entry_of<Kernel>(), KOBALT_GPU(FuncAttributeMaxDynamicSharedMemorySize),
                     static_cast<int>(shared_available<Kernel>(label, space))));
  }
  std::uint64_t event = 0;
  const bool watched = Kokkos::Tools::profileLibraryLoaded();
  if (watched) {
    Kokkos::Tools::beginParallelFor(label, tools_id(space), &event);
  }
  // A long batch takes several grids. A stride loop in the kernel would cost it registers, for
  // the addresses that the compiler hoists out of that loop.
  constexpr std::int64_t most_blocks = std::int64_t{1} << 21;
  auto error = KOBALT_GPU(Success);
  for (std::int64_t first = 0; first < grid.tasks && error == KOBALT_GPU(Success);
       first += most_blocks) {
    const auto blocks = static_cast<unsigned>(smaller(grid.tasks - first, most_blocks));
    void* arguments[] = {&kernel, &first};
    error = KOBALT_GPU(LaunchKernel)(entry_of<Kernel>(), dim3(blocks), dim3(grid.threads),
                                     &arguments[0], grid.shared_bytes, stream_of(space));
  }
  if (watched) Kokkos::Tools::endParallelFor(event);
  check(label, error);
}

/// Launches the kernel if the device has the shared memory for it, and says whether it did.
template <class Kernel>
bool launch_if_fits(const char* label, const Space& space, const Grid& grid, const Kernel& kernel) {
  if (grid.shared_bytes > shared_available<Kernel>(label, space)) return false;
  launch(label, space, grid, kernel);
  return true;
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
