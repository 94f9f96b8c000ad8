// The one way in which the batch level starts work on a host execution space.
#pragma once

#include <Kokkos_Core.hpp>
#include <cfenv>
#include <memory>
#include <new>

#include "kobalt/core/batch.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// While it lives, the thread keeps subnormals, rounds to nearest and traps nothing. A program
/// linked with -ffast-math starts with subnormals flushed to zero.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() { std::fesetenv(&saved_); }
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;

 private:
  std::fenv_t saved_{};
};

/// Runs a kernel over `count` matrices. The kernel has
///   `width`           the matrices that it takes at once,
///   `room_bytes()`    the workspace that a thread needs, and
///   `run(first, last, room)`, for the matrices first to last - 1.
template <ExecutionSpace Space, class Kernel>
void launch_on_host(const char* label, const Space& space, std::int64_t count,
                    const Kernel& kernel) {
  const std::int64_t turns = (count + Kernel::width - 1) / Kernel::width;
  const std::int64_t threads = smaller<std::int64_t>(space.concurrency(), turns);
  if (threads == 0) return;

  struct alignas(128) Line {  // Threads share no cache line, nor a prefetched pair of them.
    unsigned char bytes[128];
  };
  const std::size_t lines = (kernel.room_bytes() + sizeof(Line) - 1) / sizeof(Line);
  const auto rooms = std::make_unique_for_overwrite<Line[]>(lines * threads);

  // Iteration counts vary along a batch, so threads take it a share at a time.
  const std::int64_t share = larger<std::int64_t>(turns / (32 * threads), 1) * Kernel::width;
  std::int64_t taken = 0;
  const struct Share {
    const Kernel* kernel;
    Line* rooms;
    std::size_t lines;
    std::int64_t count, share;
    std::int64_t* taken;

    void operator()(std::int64_t thread) const {
      const DefaultFloatingPoint environment;
      std::int64_t first = 0;
      while ((first = Kokkos::atomic_fetch_add(taken, share)) < count) {
        kernel->run(first, smaller(first + share, count), rooms + thread * lines);
      }
    }
  } body{&kernel, rooms.get(), lines, count, share, &taken};
  using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>;
  Kokkos::parallel_for(label, Policy(space, 0, threads, Kokkos::ChunkSize(1)), body);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
