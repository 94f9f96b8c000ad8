// `lanes<W>(member)`: a thread's vector lanes as the first argument of an in-kernel call. The
// reference is docs/in_kernel.md.
#pragma once

#include "kobalt/worker/caller.hpp"

namespace kobalt {

/// The calling thread's `Width` vector lanes work on one matrix. `Width` must be the policy's
/// vector length, or a GPU refuses the call. On a host, this is the calling thread.
template <int Width, class Member>
KOBALT_INLINE impl::ThreadLanes<Width, Member> lanes(const Member& /*member*/) {
  static_assert(Kokkos::is_team_handle_v<Member>, "kobalt::lanes takes the member of a team.");
  static_assert(Width > 0 && (Width & (Width - 1)) == 0 &&
                    (Width <= impl::warp_size || impl::runs_on_host<Member>),
                "kobalt::lanes: W must be a power of two, and on a GPU at most a warp.");
  static_assert(
      Width == 1 || impl::has_lane_groups || impl::runs_on_host<Member>,
      "kobalt::lanes: on a device other than CUDA's and HIP's, W must be 1, as lanes_for says.");
  return {};
}

/// The fastest vector length for m x n matrices on the default execution space; 1 unless that is
/// CUDA's or HIP's.
template <KernelScalar T>
KOBALT_INLINE constexpr int lanes_for(int m, int n) {
  return impl::has_lane_groups ? impl::best_width(sizeof(T), {m, n}, impl::warp_size) : 1;
}

}  // namespace kobalt
