#include "src/host_only.hpp"
#ifdef KOBALT_HOST_PASS
#include <cfenv>
#include <memory>

#include "src/cpu/launch.hpp"
#include "src/spaces.hpp"

namespace kobalt::impl::inline KOBALT_ABI {
namespace {

/// While it lives, the thread keeps subnormals, rounds to nearest and traps nothing. A program
/// linked with -ffast-math starts with subnormals flushed to zero.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;
#ifdef __x86_64__  // The kernels never use the x87 unit, whose state takes 0.2 us to exchange.
  DefaultFloatingPoint() { _mm_setcsr(_MM_MASK_MASK); }
  ~DefaultFloatingPoint() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#else
  DefaultFloatingPoint() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
#endif
};

/// Threads share no cache line, nor a prefetched pair of them.
struct alignas(128) Line {
  unsigned char bytes[128];
};

/// Iteration counts vary along a batch, so each thread takes it a share at a time.
struct TakeShares {
  const HostKernel* kernel;
  Line* workspaces;
  std::size_t lines;
  std::int64_t count;
  std::int64_t share;
  std::int64_t* taken;

  void operator()(std::int64_t thread) const {
    const DefaultFloatingPoint environment;
    std::int64_t first = 0;
    while ((first = Kokkos::atomic_fetch_add(taken, share)) < count)
      kernel->run(kernel->data, first, smaller(first + share, count), workspaces + thread * lines);
  }
};

}  // namespace

template <ExecutionSpace Space>
void run_on_host(const char* label, const Space& space, std::int64_t count,
                 const HostKernel& kernel) {
  const std::int64_t packs = (count + kernel.width - 1) / kernel.width;
  const std::int64_t threads = smaller<std::int64_t>(space.concurrency(), packs);
  if (threads == 0) return;
  const std::size_t lines = (kernel.workspace_bytes + sizeof(Line) - 1) / sizeof(Line);
  const auto workspaces = std::make_unique_for_overwrite<Line[]>(lines * threads);
  const std::int64_t share = larger<std::int64_t>(packs / (32 * threads), 1) * kernel.width;
  std::int64_t taken = 0;
  const TakeShares shares{&kernel, workspaces.get(), lines, count, share, &taken};
  // To wake the others would take longer than a tiny problem does. Only a tool would miss the loop.
  if (threads == 1 && !Kokkos::Tools::profileLibraryLoaded()) return shares(0);
  using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>;
  Kokkos::parallel_for(label, Policy(space, 0, threads, Kokkos::ChunkSize(1)), shares);
}

#define KOBALT_RUN_ON_HOST(Space) \
  template void run_on_host(const char*, const Space&, std::int64_t, const HostKernel&);
KOBALT_HOST_SPACES(KOBALT_RUN_ON_HOST)

}  // namespace kobalt::impl::inline KOBALT_ABI
#endif
