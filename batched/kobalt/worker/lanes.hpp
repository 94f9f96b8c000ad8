// A group of lanes as a worker, and loops and reductions within one. Like the lane kernels, they
// are written against the members of `LaneGroup` and not the type, so the tests can run them on a
// CPU.
#pragma once

#include "kobalt/core/bits.hpp"
#include "kobalt/worker/loops.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class G>
concept Lanes = requires(const G& group) { group.from(group.lane(), G::width); };

/// f(0) to f(N - 1), for a lane's own registers.
template <int N, class F>
KOBALT_LANE void each(const F& f) {
  KOBALT_LANE_UNROLL
  for (int i = 0; i < N; ++i) f(i);
}

/// f(i) for 0 <= i < n, a lane each in turn. The loop is unrolled, for n up to `Most`.
template <int Most, Lanes G, class F>
KOBALT_LANE void share_out(const G& group, int n, const F& f) {
  each<(Most + G::width - 1) / G::width>([&](int turn) {
    if (const int i = turn * G::width + group.lane(); i < n) f(i);
  });
}

/// The least power of two that is at least n, or 1024. Like all that a kernel's choice rests on, it
/// has no loop of unknown length, which nvcc would run even on constants.
KOBALT_INLINE constexpr int power_of_two_for(int n) {
  int power = 1;
  KOBALT_UNROLL
  for (int step = 0; step < 10; ++step) power *= power < n ? 2 : 1;
  return power;
}

/// The lanes that suit a matrix of this shape, where a warp has `most`: as few as leave each 256
/// bytes of it, and for Jacobi's method one for each pair of columns.
KOBALT_INLINE constexpr int best_width(int number_bytes, Shape shape, int most) {
  const auto [m, n] = tall(shape);
  if (m <= 4) return 1;
  const int bytes = power_of_two_for(m) * power_of_two_for(n) * power_of_two_for(number_bytes);
  return smaller(larger(larger(bytes / 256, power_of_two_for(n) / 2), 2), most);
}

/// Combines across the lanes that differ in the bits from `Low` to below `High`. `combine` must be
/// commutative: then all of them get the same bits. If the bounds are not a power of two apart,
/// they are those of the whole group.
template <int Low, int High, Lanes G, class T, class Combine>
KOBALT_LANE T across(const G& group, T value, const Combine& combine) {
  constexpr bool by_halves = (High / Low & (High / Low - 1)) == 0;
  static_assert(by_halves || (Low == 1 && High == G::width));
  KOBALT_LANE_UNROLL
  for (int bit = Low; bit < High; bit *= 2) {
    const int other = group.lane() ^ bit;
    if constexpr (by_halves) {
      value = combine(value, group.from(other, value));
    } else {
      const T theirs = group.from(smaller(other, High - 1), value);
      value = other < High ? combine(value, theirs) : value;
    }
  }
  return by_halves ? value : group.from(0, value);
}

template <int Low, int High, Lanes G, class T>
KOBALT_LANE T sum_across(const G& group, T value) {
  return across<Low, High>(group, value, [](const T& a, const T& b) { return a + b; });
}

template <int Low, int High, Lanes G, class T>
KOBALT_LANE T largest_across(const G& group, T value) {
  return across<Low, High>(group, value, [](const T& a, const T& b) { return larger(a, b); });
}

/// Each lane takes whole rows or columns, so the algorithms need no reduction across lanes.
template <Lanes G>
struct LaneWorker {
  static constexpr bool takes_columns = true;
  G group{};

  template <class F>
  KOBALT_LANE void for_each(int n, const F& f) const {
    KOBALT_NO_UNROLL
    for (int i = group.lane(); i < n; i += G::width) f(i);
  }
  /// By whole rows or columns, which costs no division.
  template <class F>
  KOBALT_LANE void each_entry(Shape shape, const F& f) const {
    if (shape.cols > G::width / 2 || shape.cols >= shape.rows) {
      for_each(shape.cols, [&](int j) { along(shape.rows, [&](int i) { f(i, j); }); });
    } else {
      for_each(shape.rows, [&](int i) { along(shape.cols, [&](int j) { f(i, j); }); });
    }
  }
  template <class F>
  KOBALT_LANE void split(int n, const F& f) const {
    for_each(n, f);
  }
  KOBALT_LANE Thread inner() const { return {}; }
  template <class F>
  KOBALT_LANE void once(const F& f) const {
    if (group.lane() == 0) f();
  }
  KOBALT_LANE void sync() const { group.sync(); }

  KOBALT_LANE int largest_field(int own) const { return largest_across<1, G::width>(group, own); }

 private:
  /// A narrow group has short rows and columns. Unrolling their loops would only crowd the
  /// instruction cache.
  template <class F>
  KOBALT_LANE static void along(int n, const F& f) {
    if constexpr (G::width <= 8) {
      KOBALT_NO_UNROLL
      for (int i = 0; i < n; ++i) f(i);
    } else {
      for (int i = 0; i < n; ++i) f(i);
    }
  }
};

template <class T, Lanes G, class F>
  requires std::floating_point<T>
KOBALT_LANE T sum_for_all(const LaneWorker<G>& worker, int n, const F& add) {
  T own(0);
  worker.for_each(n, [&](int i) { add(i, own); });
  return sum_across<1, G::width>(worker.group, own);
}

template <class T, Lanes G, class F>
  requires std::floating_point<T>
KOBALT_LANE T largest_for_all(const LaneWorker<G>& worker, int n, const F& raise) {
  T own(0);
  worker.for_each(n, [&](int i) { raise(i, own); });
  return largest_across<1, G::width>(worker.group, own);
}

template <Lanes G, class F>
KOBALT_LANE auto once_for_all(const LaneWorker<G>& worker, const F& f) {
  using Returned = decltype(f());
  struct Words {
    int at[sizeof(Returned) / sizeof(int)];
  } words{};
  worker.once([&] { words = bits_as<Words>(f()); });
  for (int& word : words.at) word = worker.group.from(0, word);
  return bits_as<Returned>(words);
}

/// The groups of lanes that a worker is made of: `count()` of them, which may be 0, each `width`
/// wide. The calling lane is in `own(worker)`, unless its `index()` is beyond the count.
template <class W>
struct GroupsOf {
  static constexpr int width = 0;
};

template <Lanes G>
struct GroupsOf<LaneWorker<G>> {
  using Group = G;
  static constexpr int width = G::width;

  KOBALT_LANE static constexpr int count() { return 1; }
  KOBALT_LANE static constexpr int index() { return 0; }
  KOBALT_LANE static G own(const LaneWorker<G>& worker) { return worker.group; }
};

template <class W>
concept OneGroup = std::same_as<W, LaneWorker<typename GroupsOf<W>::Group>>;

/// The `value` that the first group has, for a worker that may have others.
template <Worker W, class T>
KOBALT_INLINE T from_first_group(const W& /*worker*/, const T& value) {
  return value;
}

/// f(group, i) for 0 <= i < n, spread over the worker's groups.
template <Worker W, class F>
KOBALT_LANE void share_among_groups(const W& worker, int n, const F& f) {
  using Groups = GroupsOf<W>;
  if (Groups::index() >= Groups::count()) return;
  KOBALT_NO_UNROLL
  for (int i = Groups::index(); i < n; i += Groups::count()) f(Groups::own(worker), i);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
