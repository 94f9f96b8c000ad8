// Workers: who runs an algorithm's loops. An algorithm is written once against these members.
//
//   for_each(n, f)   f(i) for 0 <= i < n, spread over every thread and lane, in any order
//   split(n, f)      the same, spread over threads only; f goes on with `inner()`
//   inner()          the worker made of the calling thread's own vector lanes
//   once(f)          f() on one lane of one thread
//   sync()           a barrier: what was written before it can be read after it
//   sum, largest     reductions. Only inner workers have them, since across a GPU block one costs
//                    two barriers: each thread of a team reduces for itself instead
//
// Code outside these loops runs on every thread and lane, and must not write shared memory.
#pragma once

#include <Kokkos_Core.hpp>

#include "kobalt/core/matrix.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class W>
concept Worker = requires(const W& worker) {
  worker.sync();
  worker.inner();
};

/// One thread and one lane.
struct Alone {
  template <std::integral I, class F>
  KOBALT_INLINE void for_each(I n, const F& f) const {
    for (I i = 0; i < n; ++i) f(i);
  }
  template <class F>
  KOBALT_INLINE void split(int n, const F& f) const {
    for_each(n, f);
  }
  KOBALT_INLINE Alone inner() const { return {}; }
  template <class F>
  KOBALT_INLINE void once(const F& f) const {
    f();
  }
  KOBALT_INLINE void sync() const {}
  /// `add(i, total)` adds term i to a running total.
  template <class T, class F>
  KOBALT_INLINE T sum(int n, const F& add) const {
    T total(0);
    for (int i = 0; i < n; ++i) add(i, total);
    return total;
  }
  /// `raise(i, most)` raises a running maximum of non-negative terms.
  template <class T, class F>
  KOBALT_INLINE T largest(int n, const F& raise) const {
    return sum<T>(n, raise);
  }
};

template <class W>
concept Lone = std::derived_from<W, Alone>;

/// A worker of the batch level with kernels of its own for the steps that take the time. Each of
/// its `try_` members does such a step, or returns false and leaves it to the general code.
template <class W>
concept Tuned = W::tuned;

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
inline constexpr bool on_device = true;
#else
inline constexpr bool on_device = false;
#endif

/// A worker whose threads are few and strong, so that each should take several rows or columns.
template <class W>
concept Coarse = Lone<W> || W::on_host;

/// The vector lanes of one thread of a Kokkos team.
template <class Member>
struct VectorLanes {
  const Member& member;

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
    T total(0);
    Kokkos::parallel_reduce(Kokkos::ThreadVectorRange(member, n), add, total);
    return total;
  }
  template <class T, class F>
  KOBALT_INLINE T largest(int n, const F& raise) const {
    T most(0);
    Kokkos::parallel_reduce(Kokkos::ThreadVectorRange(member, n), raise, Kokkos::Max<T>(most));
    return larger(most, T(0));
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
      return Alone{};  // A host thread's lanes are a plain loop.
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
  /// A barrier takes in the other lanes too, so their number must not depend on the data.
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
  KOBALT_INLINE Alone inner() const { return {}; }
  template <class F>
  KOBALT_INLINE void once(const F& f) const {
    if (member.team_rank() == 0) f();
  }
  KOBALT_INLINE void sync() const { member.team_barrier(); }
};

template <class W>
concept SharesBarriers = W::shares_barriers;

/// Whether `mask` holds for any matrix that shares this worker's barriers or lanes.
template <Worker W, class M>
KOBALT_INLINE bool any_at_work([[maybe_unused]] const W& worker, const M& mask) {
  if constexpr (requires { worker.any_group(mask); }) {
    return worker.any_group(mask);
  } else {
    return any(mask);
  }
}

/// The first argument of an in-kernel call.
template <class C>
concept Caller = std::same_as<C, ThisThread> || Kokkos::is_team_handle_v<C> || Worker<C>;

template <Caller C>
KOBALT_INLINE auto worker_for(const C& caller) {
  if constexpr (std::same_as<C, ThisThread>) {
    return Alone{};
  } else if constexpr (Worker<C>) {
    return caller;
  } else {
    return WholeTeam<C>{caller};
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
