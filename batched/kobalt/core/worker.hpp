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
concept Lone = std::same_as<W, Alone>;

/// The vector lanes of one thread of a Kokkos team.
template <class Member>
struct VectorLanes {
  const Member& member;

  template <class F>
  KOBALT_INLINE void for_each(int n, const F& f) const {
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(member, n), f);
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

/// A Kokkos team: its threads and their vector lanes.
template <class Member>
struct WholeTeam {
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
    if constexpr (Kokkos::SpaceAccessibility<typename Member::execution_space,
                                             Kokkos::HostSpace>::accessible) {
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

/// f(0) to f(n - 1), in order. A static `Bound` on n unrolls the loop, so that a small matrix can
/// stay in registers.
template <int Bound, class F>
KOBALT_INLINE void in_order(int n, const F& f) {
  if constexpr (Bound > 0) {
    KOBALT_UNROLL
    for (int i = 0; i < Bound; ++i) {
      if (i < n) f(i);
    }
  } else {
    for (int i = 0; i < n; ++i) f(i);
  }
}

/// f(i, j) for each entry of a matrix of the given shape.
template <Worker W, class F>
KOBALT_INLINE void for_each_entry(const W& worker, Shape shape, const F& f) {
  if constexpr (Lone<W>) {
    for (int i = 0; i < shape.rows; ++i) {
      for (int j = 0; j < shape.cols; ++j) f(i, j);
    }
  } else {
    // Bands of rows keep the flat index in 32 bits, where a GPU divides much faster.
    if (shape.cols == 0) return;
    const int band = larger((1 << 30) / shape.cols, 1);
    for (std::int64_t top = 0; top < shape.rows; top += band) {
      const int height = static_cast<int>(smaller<std::int64_t>(band, shape.rows - top));
      worker.for_each(height * shape.cols,
                      [&](int t) { f(static_cast<int>(top) + t / shape.cols, t % shape.cols); });
    }
  }
}

template <Worker W, class T>
KOBALT_INLINE void copy_matrix(const W& worker, Matrix<const T> from, Matrix<T> to) {
  for_each_entry(worker, to.shape(), [&](int i, int j) { to(i, j) = from(i, j); });
}

template <int N>
inline constexpr std::integral_constant<int, N> fixed;

template <int N, class F>
KOBALT_INLINE void unrolled(const F& f) {
  in_order<N>(N, f);
}

/// Covers first <= i < last in order, with calls f(i, fixed<Length>) and then f(i, fixed<1>).
template <int Length, class F>
KOBALT_INLINE void in_runs(int first, int last, const F& f) {
  if constexpr (Length > 1) {
    for (; first + Length <= last; first += Length) f(first, std::integral_constant<int, Length>{});
  }
  for (; first < last; ++first) f(first, std::integral_constant<int, 1>{});
}

/// Steps of an update, on `Width` entries each, whose loads should all come before their stores.
/// A GPU thread issues in order, and no compiler moves a load past a store that may alias it.
template <class T, int Width>
inline constexpr int run_length =
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
    Width == 1 ? 4 : (sizeof(T) <= 8 ? 2 : 1);
#else
    1;
#endif

/// Covers 0 <= i < n with calls f(i, width), where the width is a compile-time constant. A lone
/// thread takes `Width` at a time, to overlap their chains of dependent operations.
template <int Width, Worker W, class F>
KOBALT_INLINE void for_each_strip(const W& worker, int n, const F& f) {
  if constexpr (Lone<W>) {
    in_runs<Width>(0, n, f);
  } else {
    worker.for_each(n, [&](int i) { f(i, std::integral_constant<int, 1>{}); });
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
