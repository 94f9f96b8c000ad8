// The first argument of an in-kernel call, and the worker that it stands for.
#pragma once

#include "kobalt/worker/team.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// What `kobalt::lanes` returns.
template <int Width, class Member>
struct ThreadLanes {};

/// Whether it is a type of ours that has its own `worker_for`.
template <class C>
inline constexpr bool stands_for_worker = false;
template <int Width, class Member>
inline constexpr bool stands_for_worker<ThreadLanes<Width, Member>> = true;

/// The first argument of an in-kernel call.
template <class C>
concept Caller =
    std::same_as<C, ThisThread> || Kokkos::is_team_handle_v<C> || stands_for_worker<C> || Worker<C>;

template <Caller C>
KOBALT_INLINE auto worker_for([[maybe_unused]] const C& caller) {
  if constexpr (std::same_as<C, ThisThread>) {
    return Thread{};
  } else if constexpr (Worker<C>) {
    return caller;
  } else {
    return WholeTeam<C>{caller};
  }
}

template <int Width, class Member>
KOBALT_INLINE auto worker_for(const ThreadLanes<Width, Member>& /*caller*/) {
  if constexpr (Width > 1 && on_device && !runs_on_host<Member>) {
    return LaneWorker<LaneGroup<Width>>{LaneGroup<Width>(thread_rank() * Width + vector_lane())};
  } else {
    return Thread{};
  }
}

/// Whether the caller is what it says. If not, its lanes cannot even meet at a barrier.
template <Caller C>
KOBALT_INLINE bool is_sound(const C& /*caller*/) {
  return true;
}

template <int Width, class Member>
KOBALT_INLINE bool is_sound(const ThreadLanes<Width, Member>& /*caller*/) {
  return !on_device || runs_on_host<Member> || vector_length() == Width;
}

template <Caller C>
KOBALT_INLINE void require_sound(const C& caller) {
  if (!is_sound(caller)) Kokkos::abort("kobalt::lanes<W>: W is not the policy's vector length");
}

}  // namespace kobalt::impl::inline KOBALT_ABI
