// The kernels of a routine that is a Hermitian eigenvalue problem between two steps of its own.
// Such a routine has
//   survey(worker, x)                       what both steps must know of the inputs; it only reads
//   reduce(worker, x, known, room)          which fills the lower triangle of `room.c`
//   eigh_operands(x, room)                  c, and the places of its w and V
//   finish(worker, x, known, room, outcome)
#pragma once

#include "kobalt/call/dispatch.hpp"
#include "kobalt/routine/eigh.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <template <class> class Of, Number X>
struct EighRoom {
  Of<X> c;
  Of<X> square;
  Of<Real<X>> column;
};

template <KernelScalar T>
struct AroundEighQuery {
  KOBALT_FUNCTION constexpr std::size_t operator()(Shape a,
                                                   Ownership of_a = Ownership::borrowed) const {
    const int n = tall(a).rows;
    const std::size_t squares = of_a == Ownership::staged ? 1 : 2;
    return larger(squares * Arena<T>::matrix_size(n, n) + 2 * static_cast<std::size_t>(n),
                  std::size_t{1});
  }
};

template <Worker W, Number X>
KOBALT_INLINE EighRoom<Matrix, X> take_eigh_room(Work<X>& work, Matrix<const X> a) {
  const EighRoom<Matrix, X> room{work.place_for(a), matrix_for<W>(work.arena, a.shape()),
                                 as_column(real_parts(work.arena.vector(a.rows)))};
  work.of_a = Ownership::staged;
  return room;
}

template <class R>
KOBALT_INLINE Eigh<typename R::Value> eigh_within(const R& routine, bool wants_v) {
  return {{}, R::name, routine.iteration(), wants_v};
}

/// All three, where `solve(eigh, its operands)` is the middle one.
template <Worker W, class R, class X, Number E, class Solve>
KOBALT_INLINE Outcome<E> around_eigh(const W& worker, const R& routine, const X& x,
                                     const EighRoom<Matrix, E>& room, const Solve& solve) {
  const auto known = routine.survey(worker, x);
  worker.sync();
  routine.reduce(worker, x, known, room);
  const auto [w, v] = R::eigh_operands(x, room);
  Outcome<E> outcome = solve(
      eigh_within(routine, !v.empty()),
      typename Eigh<typename R::Value>::template Operands<Matrix, E>{room.c.as_const(), w, v});
  worker.sync();
  if (Sequential<W> && all(outcome.needs_fallback)) return outcome;
  Outcome<E> finished = routine.finish(worker, x, known, room, outcome);
  finished.needs_fallback = outcome.needs_fallback;
  return finished;
}

/// Such a routine's `general`.
template <Worker W, class R, class X, Number E>
KOBALT_INLINE Outcome<E> around_general_eigh(const W& worker, const R& routine, const X& x,
                                             Work<E> work) {
  const EighRoom<Matrix, E> room = take_eigh_room<W>(work, x.a);
  return around_eigh(worker, routine, x, room, [&](const auto& eigh, const auto& own) KOBALT_BODY {
    return screened_general(worker, eigh, own, work);
  });
}

/// And its `fallback`.
template <Worker W, class R, class X, Number E>
KOBALT_INLINE Outcome<E> around_graded_eigh(const W& worker, const R& routine, const X& x,
                                            Work<E> work) {
  const EighRoom<Matrix, E> room = take_eigh_room<W>(work, x.a);
  return around_eigh(worker, routine, x, room, [&](const auto& eigh, const auto& own) KOBALT_BODY {
    return eigh.fallback(worker, own, work);
  });
}

/// In a user's kernel, `eigh` makes its own choice of kernel.
struct AroundEigh : General {
  template <class K, Worker W, class R, class X, class T>
  KOBALT_INLINE static Report run(const W& worker, const R& routine, const X& x, Work<T> work) {
    return run_in<K>(worker, routine, x, take_eigh_room<W>(work, x.a), work);
  }

  template <class K, Worker W, class R, class X, class T>
  KOBALT_INLINE static Report run_in(const W& worker, const R& routine, const X& x,
                                     const EighRoom<Matrix, T>& room, const Work<T>& work) {
    return around_eigh(worker, routine, x, room,
                       [&](const auto& eigh, const auto& own)
                           KOBALT_BODY { return run_routine<K>(worker, eigh, own, work); });
  }
};

template <class T>
struct AroundEighInRegisters : InRegisters<T, 3, RealNumber<T> ? 4 : 3, 6> {
  static constexpr int cpu = 3;
  static constexpr int gpu = 3;

  template <int N, class R, class X, class E>
  KOBALT_INLINE static Outcome<E> run(const R& routine, const X& x, Work<E> work) {
    E c[N][N];
    E square[N][N];
    Real<E> column[N][1];
    return around_eigh(
        Unrolled<N>{}, routine, x, EighRoom<Matrix, E>{slice(c), slice(square), slice(column)},
        [&](const auto& eigh, const auto& own)
            KOBALT_BODY { return EighInRegisters<T>::template run<N>(eigh, own, work); });
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
