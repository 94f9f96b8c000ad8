// For tests and benchmarks: an in-kernel call that runs a kernel of their choosing, and tells which
// one ran. src/kernel_probe.hpp does the same for the batch level.
#pragma once

#include "kobalt/call/dispatch.hpp"
#include "kobalt/worker/caller.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// In place of `caller`. Where that kernel cannot take the problem, the last resort runs.
/// `Kernel::any` forces nothing. Each thread and lane stores the chosen kernel in its `ran`.
template <Kernel Which, Caller C>
struct Forcing {
  static constexpr Kernel forced = Which;
  const C& caller;
  Kernel& ran;
};

template <Kernel Which, Caller C>
inline constexpr bool stands_for_worker<Forcing<Which, C>> = true;

template <Kernel Which, Caller C>
KOBALT_INLINE auto worker_for(const Forcing<Which, C>& forcing) {
  return worker_for(forcing.caller);
}

template <Kernel Which, Caller C>
KOBALT_INLINE bool is_sound(const Forcing<Which, C>& forcing) {
  return is_sound(forcing.caller);
}

/// The kernel at that place among a plan's candidates, whose list no device can read.
template <class P, int I = 0>
KOBALT_INLINE Kernel kernel_at([[maybe_unused]] int place) {
  if constexpr (I + 1 < candidate_count<P>) {
    if (place != I) return kernel_at<P, I + 1>(place);
  }
  return Candidate<P, I>::kernel;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
