// The choice of kernel for one problem, inside a user's kernel.
#pragma once

#include "kobalt/call/kernels.hpp"
#include "kobalt/worker/team.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class Entry, class K>
inline constexpr bool suits_outputs =
    Entry::matrix_out == Wanted::either || Entry::matrix_out == K::matrix_out;

template <class W>
concept PassesReports = requires(const W& worker, Report (*f)()) { once_for_all(worker, f); };

/// Whether a team should leave a tiny problem to one of its threads. On a GPU, that pays only if it
/// need not learn the outcome.
template <class W, class R>
inline constexpr bool delegates =
    !OneGroup<W> && (!R::reports || (TakesStrips<W> && PassesReports<W> && !R::gives_numbers));

template <class R, Worker W, class F>
KOBALT_INLINE Report by_one_thread(const W& worker, const F& f) {
  if constexpr (R::reports) {
    return once_for_all(worker, f);
  } else {
    worker.once([&]() KOBALT_BODY { f(); });
    return {};
  }
}

/// Runs a `OneThread` kernel on its own copy of the M x N matrix `a`.
template <class Entry, int M, int N, Worker W, class R, class X, class T>
KOBALT_INLINE Report run_in_registers(const W& worker, const R& routine, X x, Work<T> /*lent*/) {
  return by_one_thread<R>(worker, [&]() KOBALT_BODY {
    const Entries moved = R::lower_only ? Entries::lower : Entries::all;
    const auto given = x.a.block(0, 0, M, N);
    X original = x;
    original.a = given;
    T own[M][N];
    T spare[N];
    copy_matrix(Unrolled<larger(M, N)>{}, given.as_const(), slice(own), moved);
    x.a = {slice(own).data, M, N, N, 1};
    Report report = Entry::template run<larger(M, N)>(
        routine, x, CopyWork(Arena<T>(&spare[0]), [&]() KOBALT_BODY { return original; }));
    if constexpr (R::has_fallback) {
      if (!KOBALT_LIKELY(!report.needs_fallback))
        report = on_copies<N>(routine, original, [&](const X& copies) KOBALT_BODY {
          return run_small_fallback<N>(routine, copies);
        });
    }
    if constexpr (std::same_as<decltype(x.a), Matrix<T>>)
      copy_matrix(Unrolled<larger(M, N)>{}, slice(own).as_const(), given, moved);
    return report;
  });
}

/// Whether the worker gives a matrix of this static shape to one thread.
template <class Entry, class K, class W, class R>
KOBALT_INLINE constexpr bool suits_registers() {
  if constexpr (std::derived_from<Entry, OneThread>) {
    constexpr Shape known{K::rows, K::cols};
    const int most = on_device ? Entry::gpu : Entry::cpu;
    const int entries = known.rows * known.cols;
    const bool fits = Entry::oblong ? tall(known).rows <= 16 && entries <= most * most
                                    : known.rows == known.cols && known.rows <= most;
    return entries > 0 && fits && (Sequential<W> || (delegates<W, R> && entries <= 16));
  } else {
    return false;
  }
}

template <class Entry, int N>
concept HasCommonSizeFrom = std::derived_from<Entry, OneThread> && (Entry::common >> N) != 0;

/// The sizes that a `OneThread` kernel takes with run-time extents. On a GPU's team, their
/// registers would slow every other size.
template <class Entry, class K, int N = 2, Worker W, class R, class X, class T>
KOBALT_INLINE bool try_common_size([[maybe_unused]] const W& worker,
                                   [[maybe_unused]] const R& routine, [[maybe_unused]] const X& x,
                                   [[maybe_unused]] Work<T> work, [[maybe_unused]] Report& report) {
  if constexpr (!HasCommonSizeFrom<Entry, N> || !suits_outputs<Entry, K> ||
                !(Sequential<W> || (TakesStrips<W> && delegates<W, R>))) {
    return false;
  } else {
    if constexpr ((Entry::common >> N & 1) != 0) {
      if (routine.size(x) == Shape{N, N}) {
        report = run_in_registers<Entry, N, N>(worker, routine, x, work);
        return true;
      }
    }
    return try_common_size<Entry, K, N + 1>(worker, routine, x, work, report);
  }
}

/// A closed form with run-time extents. On a GPU, the registers for 4 x 4 would slow other sizes.
template <class Entry, int N = 2, class R, class X>
KOBALT_INLINE bool try_closed_form([[maybe_unused]] const R& routine, [[maybe_unused]] const X& x,
                                   [[maybe_unused]] Report& report) {
  if constexpr (is_closed_form<Entry> && N <= (on_device ? 3 : 4)) {
    if constexpr (Entry::template suits<Known<N, N>, typename R::Value>()) {
      if (x.a.shape() == Shape{N, N})
        return Entry::template attempt<Known<N, N>>(routine, x, report);
      return try_closed_form<Entry, N + 1>(routine, x, report);
    }
  }
  return false;
}

template <class Entry, class K, class F, class T>
KOBALT_INLINE constexpr bool suits_lanes() {
  if constexpr (std::derived_from<Entry, OnLanes> && Scalar<T>) {
    return suits_outputs<Entry, K> && Entry::template holds<T, F>() &&
           (K::has_work || !Entry::template needs_work<T, F>);
  } else {
    return false;
  }
}

/// The first lane kernel that can be compiled for this fit.
template <class K, class F, class Entry, class... Rest, Worker W, class R, class X, class T>
KOBALT_INLINE bool try_fit(List<Entry, Rest...> /*list*/, [[maybe_unused]] const W& worker,
                           [[maybe_unused]] const R& routine, [[maybe_unused]] const X& x,
                           [[maybe_unused]] Work<T> work, [[maybe_unused]] Report& report) {
  if constexpr (suits_lanes<Entry, K, F, T>()) {
    const Shape size = routine.size(x);
    const bool within =
        (size.rows <= F::rows && size.cols <= F::cols) || (Entry::unbounded && F::cols >= 32);
    if (!within || !Entry::takes(routine, x) || !Entry::template takes_on<F>(x)) return false;
    if constexpr (Entry::shares) {
      report = Entry::template run<F>(worker, routine, x, work);
    } else if (GroupsOf<W>::index() == 0) {
      report = Entry::template run<F>(GroupsOf<W>::own(worker), routine, x, work);
    }
    return true;
  } else if constexpr (sizeof...(Rest) > 0) {
    return try_fit<K, F>(List<Rest...>{}, worker, routine, x, work, report);
  } else {
    return false;
  }
}

/// The shape that `width` lanes suit best.
template <class T>
KOBALT_INLINE constexpr Shape best_shape(int width) {
  int n = 4;
  while (n < 32 && best_width<T>({2 * n, 2 * n}, 64) <= width) n *= 2;
  return {n < 32 && best_width<T>({n, n}, 64) < width ? 2 * n : n, n};
}

/// Static extents get a kernel of their own, and run-time ones the first of a few that is large
/// enough. A team's take half the registers, since the largest limits the team's size at any n.
template <class K, Worker W, class R, class X, class T>
KOBALT_INLINE bool try_lanes(const W& worker, const R& routine, const X& x, Work<T> work,
                             Report& report) {
  constexpr int width = GroupsOf<W>::width;
  const typename R::Kernels list;
  const Shape size = routine.size(x);
  if (GroupsOf<W>::count() == 0 || size.rows == 0 || size.cols == 0) return false;
  if constexpr (K::is_static) {
    return try_fit<K, Fit<K::rows, K::cols, width>>(list, worker, routine, x, work, report);
  } else if constexpr (!OneGroup<W>) {
    return try_fit<K, Fit<16, 16, width, 128>>(list, worker, routine, x, work, report) ||
           try_fit<K, Fit<32, 32, width, 128>>(list, worker, routine, x, work, report) ||
           try_fit<K, Fit<64, 64, width, 128>>(list, worker, routine, x, work, report);
  } else {
    constexpr Shape best = best_shape<T>(width);
    if (try_fit<K, Fit<best.rows, best.cols, width>>(list, worker, routine, x, work, report))
      return true;
    if constexpr (width >= 32) {
      return try_fit<K, Fit<64, 64, width>>(list, worker, routine, x, work, report);
    } else {
      return false;
    }
  }
}

/// Whether the worker has groups of lanes, and they solved the problem.
template <class K, Worker W, class R, class X, class T>
KOBALT_INLINE bool done_on_lanes([[maybe_unused]] const W& worker,
                                 [[maybe_unused]] const R& routine, [[maybe_unused]] const X& x,
                                 [[maybe_unused]] Work<T> work, [[maybe_unused]] Report& report) {
  if constexpr (GroupsOf<W>::width > 0) {
    if (try_lanes<K>(worker, routine, x, work, report)) {
      if constexpr (R::reports) report = from_first_group(worker, report);
      if (!report.needs_fallback) return true;
      if constexpr (R::has_fallback) worker.sync();
    }
  }
  return false;
}

/// All but the smallest static sizes. One copy of this serves calls on any type of operand.
template <class K, class... Entries, Worker W, class R, class X, class T>
KOBALT_FLATTEN Report run_shared_copy(List<Entries...> /*list*/, const W& worker, const R& routine,
                                      const X& x, Work<T> work) {
  Report report{};
  if constexpr (!K::is_static) {
    if constexpr (Sequential<W>) {
      if ((try_closed_form<Entries>(routine, x, report) || ...)) return report;
    }
    if ((try_common_size<Entries, K>(worker, routine, x, work, report) || ...)) return report;
  }
  if (done_on_lanes<K>(worker, routine, x, work, report)) return report;
  using Last = typename decltype((std::type_identity<Entries>{}, ...))::type;
  report = Last::template run<K>(worker, routine, x, work);
  if constexpr (R::has_fallback && std::same_as<Last, General>) {
    if (!KOBALT_LIKELY(!report.needs_fallback)) return run_fallback(worker, routine, x, work);
  }
  return report;
}

template <class K, class Entry, class... Rest, Worker W, class R, class X, class T>
KOBALT_INLINE Report run_first(List<Entry, Rest...> /*list*/, const W& worker, const R& routine,
                               const X& x, Work<T> work) {
  if constexpr (suits_outputs<Entry, K> && suits_registers<Entry, K, W, R>()) {
    return run_in_registers<Entry, K::rows, K::cols>(worker, routine, x, work);
  } else if constexpr (sizeof...(Rest) > 0) {
    return run_first<K>(List<Rest...>{}, worker, routine, x, work);
  } else {
    return run_shared_copy<K>(typename R::Kernels{}, worker, routine, x, work);
  }
}

/// Runs the routine on checked operands. The caller synchronises before and afterwards.
template <class K, Worker W, class R, class T>
KOBALT_INLINE Report run_routine(const W& worker, const R& routine,
                                 const typename R::template Operands<Matrix>& x, Work<T> work) {
  return run_first<K>(typename R::Kernels{}, worker, routine, routine.oriented(x), work);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
