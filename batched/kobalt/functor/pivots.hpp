// The Laswp and ApplyPivot functors.
#pragma once

#include "kobalt/functor/forms.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

__attribute__((noinline, cold)) KOBALT_FUNCTION void say_outside(const char* functor, int length) {
  Kokkos::printf("kobalt's %s functor: a pivot lies outside the %d places of its operand\n",
                 functor, length);
}

/// Exchanges rows k and `place(k)` for each k below `count`, unless one of those is no row of a.
template <Worker W, class T, class PlaceOf>
KOBALT_INLINE int exchange_listed(const char* functor, const W& worker, Matrix<T> a, int count,
                                  bool forward, const PlaceOf& place) {
  worker.sync();
  unsigned last = count > 0 ? count - 1 : 0;
  for (int k = 0; k < count; ++k) last = larger(last, static_cast<unsigned>(place(k)));
  const bool fits = count == 0 || (last < static_cast<unsigned>(a.rows) && !lacks_data(a));
  if (!KOBALT_LIKELY(fits)) say_outside(functor, a.rows);
  // A GPU's threads exchange different rows, and its cache holds those of only one column.
  for_each_strip<on_device ? 1 : strip_columns<T>>(
      worker, fits ? a.cols : 0, [&](int j, auto width) KOBALT_BODY {
        using Row = Run<T, decltype(width)::value>;
        for (int step = 0; step < count; ++step) {
          const int k = forward ? step : count - 1 - step;
          const int other = place(k);
          const Row old = Row::load(&a(k, j), a.col_stride);
          Row::load(&a(other, j), a.col_stride).store(&a(k, j), a.col_stride);
          old.store(&a(other, j), a.col_stride);
        }
      });
  worker.sync();
  return fits ? 0 : refused;
}

template <class Direct, class Mode, class... Member>
struct LaswpFunctor {
  template <class Pivots, class A>
  KOBALT_FLATTEN static int invoke(const Member&... member, const Pivots& piv, const A& a) {
    const auto pivots = columns_of(piv).col(0);
    return exchange_listed("Laswp", worker_of<Mode>(member...), columns_of(a), pivots.size,
                           is_forward<Direct>,
                           [&](int k) KOBALT_BODY { return as_index(pivots[k]); });
  }
};

/// Step k exchanges k and k + p(k). On either side, a vector's own entries are exchanged.
template <class Side, class Direct, class Mode, class... Member>
struct ApplyPivotFunctor {
  template <class Pivots, class A>
    requires(!std::integral<Pivots>)
  KOBALT_FLATTEN static int invoke(const Member&... member, const Pivots& p, const A& a) {
    const auto steps = columns_of(p).col(0);
    return run(worker_of<Mode>(member...), a, steps.size,
               [&](int k) KOBALT_BODY { return k + static_cast<int>(steps[k]); });
  }
  template <class A>
  KOBALT_FLATTEN static int invoke(const Member&... member, int p, const A& a) {
    return run(worker_of<Mode>(member...), a, 1, [&](int) KOBALT_BODY { return p; });
  }

 private:
  template <Worker W, class A, class PlaceOf>
  KOBALT_INLINE static int run(const W& worker, const A& a, int count, const PlaceOf& place) {
    const auto given = columns_of(a);
    return alone_if_one(worker, [&](const auto& who) KOBALT_BODY {
      return exchange_listed("ApplyPivot", who,
                             is_left<Side> || is_vector(a) ? given : given.transposed(), count,
                             is_forward<Direct>, place);
    });
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI

namespace kobalt {

KOBALT_FORMS(Laswp, (class Direct), LaswpFunctor, Direct)
KOBALT_FORMS(ApplyPivot, (class ArgSide, class Direct), ApplyPivotFunctor, ArgSide, Direct)

}  // namespace kobalt
