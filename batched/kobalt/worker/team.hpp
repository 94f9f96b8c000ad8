// The workers that a Kokkos team makes.
#pragma once

#include "kobalt/worker/lane_group.hpp"
#include "kobalt/worker/lanes.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The vector lanes of one thread of a Kokkos team.
template <class Member>
struct VectorLanes {
  const Member& member;

  KOBALT_INLINE int lanes() const { return vector_length(); }
  template <class F>
  KOBALT_INLINE void for_each(int n, const F& f) const {
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(member, n), f);
  }
  /// Kokkos has no barrier for lanes alone, but ends each `single` with one.
  KOBALT_INLINE void sync() const {
    Kokkos::single(Kokkos::PerThread(member), [] {});
  }
  template <class T, class F>
  KOBALT_INLINE T sum(int n, const F& add) const {
    if constexpr (CustomNumber<T>) {  // Kokkos knows no reduction of it.
      return Thread{}.sum<T>(n, add);
    } else {
      T total(0);
      Kokkos::parallel_reduce(Kokkos::ThreadVectorRange(member, n), add, total);
      return total;
    }
  }
  template <class T, class F>
  KOBALT_INLINE T largest(int n, const F& raise) const {
    if constexpr (CustomNumber<T>) {
      return Thread{}.largest<T>(n, raise);
    } else {
      T most(0);
      Kokkos::parallel_reduce(Kokkos::ThreadVectorRange(member, n), raise, Kokkos::Max<T>(most));
      return larger(most, T(0));
    }
  }
};

template <class Member>
inline constexpr bool runs_on_host =
    Kokkos::SpaceAccessibility<typename Member::execution_space, Kokkos::HostSpace>::accessible !=
    0;

/// A Kokkos team: its threads and their vector lanes.
template <class Member>
struct WholeTeam {
  static constexpr bool on_host = runs_on_host<Member>;
  const Member& member;

  template <std::integral I, class F>
  KOBALT_INLINE void for_each(I n, const F& f) const {
    Kokkos::parallel_for(Kokkos::TeamVectorRange(member, n), f);
  }
  template <class F>
  KOBALT_INLINE void split(int n, const F& f) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(member, n), f);
  }
  KOBALT_INLINE auto inner() const {
    if constexpr (on_host) {
      return Thread{};  // A host thread's lanes are a plain loop.
    } else {
      return VectorLanes<Member>{member};
    }
  }
  template <class F>
  KOBALT_INLINE void once(const F& f) const {
    Kokkos::single(Kokkos::PerTeam(member), f);
  }
  KOBALT_INLINE void sync() const { member.team_barrier(); }
};

/// The threads of a Kokkos team, where each vector lane may be at work on a matrix of its own.
template <class Member>
struct TeamThreads {
  static constexpr bool shares_barriers = true;
  static constexpr bool on_host = runs_on_host<Member>;
  const Member& member;

  template <std::integral I, class F>
  KOBALT_INLINE void for_each(I n, const F& f) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(member, n), f);
  }
  template <class F>
  KOBALT_INLINE void split(int n, const F& f) const {
    for_each(n, f);
  }
  KOBALT_INLINE Thread inner() const { return {}; }
  template <class F>
  KOBALT_INLINE void once(const F& f) const {
    if (member.team_rank() == 0) f();
  }
  KOBALT_INLINE void sync() const { member.team_barrier(); }
};

template <class Member, class T>
KOBALT_INLINE T from_first_group([[maybe_unused]] const WholeTeam<Member>& team, T value) {
  if constexpr (!runs_on_host<Member> && !CustomNumber<T>) team.member.team_broadcast(value, 0);
  return value;
}

template <class Member, class F>
KOBALT_INLINE auto once_for_all(const WholeTeam<Member>& team, const F& f) {
  decltype(f()) result{};
  Kokkos::single(Kokkos::PerTeam(team.member), [&](decltype(f())& own) { own = f(); }, result);
  return result;
}

template <class Member>
  requires(on_device && !runs_on_host<Member>)
KOBALT_INLINE int largest_by_votes(const WholeTeam<Member>& /*team*/, int field) {
  return largest_field_in_block(field);
}

/// A GPU's team is a block, so its whole warps are groups of lanes, however Kokkos splits it.
template <class Member>
  requires(on_device && !runs_on_host<Member>)
struct GroupsOf<WholeTeam<Member>> {
  using Group = LaneGroup<warp_size>;
  static constexpr int width = warp_size;

  KOBALT_INLINE static int count() { return block_size() / warp_size; }
  KOBALT_INLINE static int index() { return rank_in_block() / warp_size; }
  KOBALT_INLINE static Group own(const WholeTeam<Member>& /*team*/) {
    return Group(rank_in_block());
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
