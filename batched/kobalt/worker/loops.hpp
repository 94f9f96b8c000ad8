// Loops over a worker that the algorithms share.
#pragma once

#include "kobalt/worker/worker.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

KOBALT_INLINE constexpr int divide_up(int n, int by) { return n / by + (n % by != 0); }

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

/// The same, with the worker's own bound.
template <Worker W, class F>
KOBALT_INLINE void in_order(const W& /*worker*/, int n, const F& f) {
  in_order<bound_of<W>>(n, f);
}

/// f(j) for first <= j < last, spread over the worker or unrolled.
template <Worker W, class F>
KOBALT_INLINE void for_each_from(const W& worker, int first, int last, const F& f) {
  if constexpr (bound_of<W> > 0) {
    in_order(worker, last, [&](int j) KOBALT_BODY {
      if (j >= first) f(j);
    });
  } else {
    worker.for_each(last - first, [&](int t) KOBALT_BODY { f(first + t); });
  }
}

/// f(i, j) for each entry of a matrix of the given shape.
template <Worker W, class F>
KOBALT_INLINE void for_each_entry(const W& worker, Shape shape, const F& f) {
  if constexpr (bound_of<W> > 0) {
    worker.for_each(shape.rows, [&](int i) KOBALT_BODY {
      worker.for_each(shape.cols, [&](int j) KOBALT_BODY { f(i, j); });
    });
  } else if constexpr (Sequential<W>) {
    for (int i = 0; i < shape.rows; ++i) {
      for (int j = 0; j < shape.cols; ++j) f(i, j);
    }
  } else if constexpr (TakesStrips<W>) {
    worker.for_each(shape.rows, [&](int i) KOBALT_BODY {
      for (int j = 0; j < shape.cols; ++j) f(i, j);
    });
  } else if constexpr (requires { worker.each_entry(shape, f); }) {
    worker.each_entry(shape, f);
  } else {
    // Bands of rows keep the flat index in 32 bits, where a GPU divides much faster.
    if (shape.cols == 0) return;
    const int band = larger((1 << 30) / shape.cols, 1);
    for (std::int64_t top = 0; top < shape.rows; top += band) {
      const int height = static_cast<int>(smaller<std::int64_t>(band, shape.rows - top));
      worker.for_each(height * shape.cols, [&](int t) KOBALT_BODY {
        f(static_cast<int>(top) + t / shape.cols, t % shape.cols);
      });
    }
  }
}

enum class Entries : bool { all, lower };

template <Worker W, class F>
KOBALT_INLINE void for_each_entry(const W& worker, Shape shape, Entries which, const F& f) {
  for_each_entry(worker, shape, [&](int i, int j) KOBALT_BODY {
    if (which == Entries::all || j <= i) f(i, j);
  });
}

template <Worker W, class T>
KOBALT_INLINE void copy_matrix(const W& worker, Matrix<const T> from, Matrix<T> to,
                               Entries which = Entries::all) {
  for_each_entry(worker, to.shape(), which,
                 [&](int i, int j) KOBALT_BODY { to(i, j) = from(i, j); });
}

/// Whether a loop over all entries, in any order, should take a's transpose, to run along memory.
template <Worker W, class T>
KOBALT_INLINE bool goes_by_columns(Matrix<T> a) {
  return ColumnOriented<W> && a.row_stride < a.col_stride;
}

/// A place for a matrix, in the order that suits the worker.
template <Worker W, class T>
KOBALT_INLINE Matrix<T> matrix_for(Arena<T>& arena, Shape shape) {
  const auto [m, n] = shape;
  return ColumnOriented<W> ? arena.matrix(n, m).transposed() : arena.matrix(m, n);
}

template <int N>
inline constexpr std::integral_constant<int, N> fixed;

template <int N, class F>
KOBALT_INLINE void unrolled(const F& f) {
  in_order<N>(N, f);
}

/// Covers first <= i < last in order, with calls f(i, fixed<Length>), then at most one of half that
/// if it is still 4 long, and then f(i, fixed<1>).
template <int Length, class F>
KOBALT_INLINE void in_runs(int first, int last, const F& f) {
  if constexpr (Length > 1) {
    for (; first + Length <= last; first += Length) f(first, std::integral_constant<int, Length>{});
  }
  if constexpr (Length >= 8) {
    in_runs<Length / 2>(first, last, f);
  } else {
    for (; first < last; ++first) f(first, std::integral_constant<int, 1>{});
  }
}

/// Covers 0 <= i < n in order, with calls f(i, fixed<Length>), and then one for all that is left.
template <int Length, class F>
KOBALT_INLINE void in_tiles(int n, const F& f) {
  static_assert(Length <= 4);
  int i = 0;
  for (; i + Length <= n; i += Length) f(i, std::integral_constant<int, Length>{});
  if constexpr (Length > 3) {
    if (n - i == 3) f(i, std::integral_constant<int, 3>{});
  }
  if constexpr (Length > 2) {
    if (n - i == 2) f(i, std::integral_constant<int, 2>{});
  }
  if constexpr (Length > 1) {
    if (n - i == 1) f(i, std::integral_constant<int, 1>{});
  }
}

/// Steps of an update, on `Width` entries each, whose loads should all come before their stores.
/// A GPU thread issues in order, and no compiler moves a load past a store that may alias it.
template <class T, int Width>
inline constexpr int run_length =
    !on_device || CustomNumber<T> ? 1 : (Width == 1 ? 4 : (sizeof(T) <= 8 ? 2 : 1));

/// Covers 0 <= i < n with calls f(i, width), where the width is a compile-time constant. A thread
/// that `TakesStrips` has `Width` at a time, to overlap their chains of dependent operations.
template <int Width, Worker W, class F>
KOBALT_INLINE void for_each_strip(const W& worker, int n, const F& f) {
  if constexpr (Sequential<W>) {
    in_runs<Width>(0, n, f);
  } else if constexpr (TakesStrips<W>) {
    worker.for_each(n / Width + 1, [&](int strip) KOBALT_BODY {
      in_runs<Width>(strip * Width, strip * Width + smaller(Width, n - strip * Width), f);
    });
  } else {
    worker.for_each(n, [&](int i) KOBALT_BODY { f(i, std::integral_constant<int, 1>{}); });
  }
}

/// Whether a thread's lanes should share a column: few long ones would leave most lanes idle.
template <Worker W>
KOBALT_INLINE bool shares_columns(const W& worker, Shape shape) {
  return !Sequential<decltype(worker.inner())> &&
         shape.rows > 4 * static_cast<std::int64_t>(shape.cols);
}

/// f(inner, j) for each column, where the inner worker is for the loops down that column.
template <Worker W, class F>
KOBALT_INLINE void for_each_column(const W& worker, Shape shape, const F& f) {
  if constexpr (bound_of<W> > 0) {
    in_order(worker, shape.cols, [&](int j) KOBALT_BODY { f(worker, j); });
  } else if constexpr (Sequential<decltype(worker.inner())>) {
    worker.for_each(shape.cols, [&](int j) KOBALT_BODY { f(worker.inner(), j); });
  } else if (shares_columns(worker, shape)) {
    worker.split(shape.cols, [&](int j) KOBALT_BODY { f(worker.inner(), j); });
  } else {
    worker.for_each(shape.cols, [&](int j) KOBALT_BODY { f(Thread{}, j); });
  }
}

template <Worker W, Number T>
KOBALT_INLINE void set_identity(const W& worker, Matrix<T> a) {
  if constexpr (ColumnOriented<W>) {
    if (goes_by_columns<W>(a)) a = a.transposed();
    for_each_entry(worker, a.shape(), [&](int i, int j) KOBALT_BODY { a(i, j) = T(0); });
    worker.for_each(a.diagonal().size, [&](int i) KOBALT_BODY { a(i, i) = T(1); });
  } else {
    for_each_entry(worker, a.shape(),
                   [&](int i, int j) KOBALT_BODY { a(i, j) = i == j ? T(1) : T(0); });
  }
  worker.sync();
}

template <class Inner, Number T>
KOBALT_INLINE Real<T> squared_norm(const Inner& inner, Vector<T> x) {
  return inner.template sum<Real<T>>(
      x.size, [&](int i, Real<T>& sum) KOBALT_BODY { sum = add_abs2(x[i], sum); });
}

/// Reductions whose terms are costly, such as whole rows. Every thread and lane must call these,
/// and gets the result. A group of lanes overloads them, to share the terms out.
template <class T, Worker W, class F>
KOBALT_INLINE T sum_for_all(const W& worker, int n, const F& add) {
  return worker.inner().template sum<T>(n, add);
}

template <class T, Worker W, class F>
KOBALT_INLINE T largest_for_all(const W& worker, int n, const F& raise) {
  return worker.inner().template largest<T>(n, raise);
}

/// What `find()` returns to one thread, for all of them. It passes through `place`.
template <Worker W, class T, class Find>
KOBALT_INLINE T found_once(const W& worker, Vector<T> place, const Find& find) {
  worker.sync();
  worker.once([&] { place[0] = find(); });
  worker.sync();
  return place[0];
}

/// Exchanges two columns of the matrices that `mask` picks.
template <Worker W, class M, class T>
KOBALT_INLINE void swap_columns_if(const W& worker, const M& mask, Matrix<T> a, int i, int j) {
  worker.for_each(a.rows, [&](int r) KOBALT_BODY {
    // NOLINTBEGIN(performance-unnecessary-copy-initialization): both places change
    const T x = a(r, i);
    const T y = a(r, j);
    // NOLINTEND(performance-unnecessary-copy-initialization)
    a(r, i) = select(mask, y, x);
    a(r, j) = select(mask, x, y);
  });
}

/// Exchanges row k with each matrix's own row `place`. On a GPU or a pack, an `Unrolled` thread
/// picks no row by a run-time index, and its `place` must not be before k.
template <Worker W, class T, class I>
KOBALT_INLINE void exchange_rows(const W& worker, Matrix<T> a, int k, const I& place) {
  if constexpr (bound_of<W> > 0 && std::integral<I> && !on_device) {
    // A CPU would branch on each comparison, and mispredict it.
    worker.for_each(a.cols, [&](int j) KOBALT_BODY {
      const T old = a(k, j);
      a(k, j) = a(place, j);
      a(place, j) = old;
    });
  } else if constexpr (bound_of<W> > 0) {
    in_order(worker, a.rows, [&](int i) KOBALT_BODY {
      if (i > k) swap_columns_if(worker, place == I(i), a.transposed(), k, i);
    });
  } else if constexpr (std::integral<I>) {
    if (place != k) swap_columns_if(worker, true, a.transposed(), k, place);
  } else {
    worker.once([&]() KOBALT_BODY { exchange_lanes(a, k, place); });
  }
}

/// The first j in [first, n) whose `size(j)` is largest.
template <class Size>
KOBALT_INLINE auto place_of_largest(int n, int first, const Size& size) {
  auto best = size(first);
  using I = Index<decltype(best)>;
  I place(first);
  for (int j = first + 1; j < n; ++j) {
    place = select(size(j) > best, I(j), place);
    best = larger(size(j), best);
  }
  return place;
}

template <RealNumber R>
KOBALT_INLINE Index<R> place_of_largest(Vector<R> x, int first) {
  return place_of_largest(x.size, first, [&](int j) KOBALT_BODY { return x[j]; });
}

/// f(mask, j) for each j in (first, n) that is some matrix's `place`.
template <class I, class F>
KOBALT_INLINE void for_each_place(const I& place, int first, [[maybe_unused]] int n, const F& f) {
  if constexpr (std::integral<I>) {
    if (place != first) f(true, place);
  } else {
    for (int j = first + 1; j < n; ++j) {
      if (const auto here = place == I(j); any(here)) f(here, j);
    }
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
