// LU of a band matrix with partial pivoting, in the format of LAPACK's gbtrf, and the uses of its
// L. Golub and Van Loan, Matrix Computations, 4th edition, section 4.3.
#pragma once

#include "kobalt/step/band.hpp"
#include "kobalt/step/pivot.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Exchanges the first of a few entries with entry `place`, and returns what is then first.
template <Number T, class I>
KOBALT_INLINE T bring_to_top(Vector<T> x, const I& place) {
  const T old = x[0];  // NOLINT(performance-unnecessary-copy-initialization): its place changes
  T top = old;
  if constexpr (std::integral<I>) {
    top = x[place];
    x[place] = old;
  } else {
    for (int i = 1; i < x.size; ++i) {
      const Mask<T> here = place == I(i);
      top = select(here, x[i], top);
      x[i] = select(here, old, x[i]);
    }
  }
  x[0] = top;
  return top;
}

/// One step of the elimination in one column, which starts at the step's row, as its `l` does.
template <class S, class I, Number T>
KOBALT_INLINE void apply_band_step(Vector<const S> l, bool exchanges, const I& place, Vector<T> x) {
  const T known = -(exchanges ? bring_to_top(x, place) : T(x[0]));
  in_runs<run_length<T, 1>>(1, x.size, [&](int i, auto run) KOBALT_BODY {
    using Part = Run<T, decltype(run)::value>;
    Part part = Part::load(x.from(i).data, x.stride);
    part.add(known, Part::of([&](int t) KOBALT_BODY { return in_each<T>(l[i + t]); }));
    part.store(x.from(i).data, x.stride);
  });
}

/// The same step in all columns of x, for packs. Their rows trade places through masks, so a strip
/// of columns shares each mask, and the exchange goes with the subtraction. No place is past
/// `lowest`.
template <Packed T>
KOBALT_INLINE void apply_band_step(Vector<const T> l, int lowest, const Index<T>& place,
                                   Matrix<T> x) {
  in_runs<(sizeof(T) <= 128 ? 4 : 2)>(0, x.cols, [&](int j, auto width) KOBALT_BODY {
    using Row = Run<T, decltype(width)::value>;
    const auto chosen = [&](int i, const Row& yes, const Row& no) KOBALT_BODY {
      const Mask<T> here = place == Index<T>(i);
      return Row::of([&](int t) KOBALT_BODY { return select(here, yes[t], no[t]); });
    };
    const Row old = Row::load(&x(0, j), x.col_stride);
    Row top = old;
    for (int i = 1; i <= lowest; ++i) top = chosen(i, Row::load(&x(i, j), x.col_stride), top);
    top.store(&x(0, j), x.col_stride);
    for (int i = 1; i < x.rows; ++i) {
      Row row = chosen(i, old, Row::load(&x(i, j), x.col_stride));
      row.add(-l[i], top);
      row.store(&x(i, j), x.col_stride);
    }
  });
}

template <Number T>
struct BandElimination {
  Mask<T> regular{true};  ///< no pivot was zero
  int end = 0;            ///< of the columns that the pivots' rows have reached

  /// The steps from `first` to `last` - 1. `a` is `unbanded`, with room for the fill-in.
  template <Worker W, class P>
  KOBALT_INLINE void advance(const W& worker, Matrix<T> a, Band band, Vector<P> pivots, int first,
                             int last) {
    const int width = band.lower + band.upper;
    const int filled = first == 0 ? 0 : first + smaller(width, a.cols - first);
    worker.for_each(last + smaller(width, a.cols - last) - filled, [&](int t) KOBALT_BODY {
      const int j = filled + t;
      for (int i = larger(j - width, 0); i < smaller(j - band.upper, a.rows); ++i) a(i, j) = T(0);
    });
    worker.sync();
    if constexpr (TakesBlocks<W>) {
      if (try_wide_band_lu(worker, a, band, pivots, regular)) return;
    }
    for (int k = first; k < last; ++k) {
      const int height = smaller(band.lower + 1, a.rows - k);
      const Vector<T> l = a.col(k).from(k).first(height);
      const Index<T> place = find_pivot(worker, l, 0);
      const int lowest = highest(place);
      end = larger(end, k + smaller(lowest + band.upper + 1, a.cols - k));
      const T old = l[0];  // NOLINT(performance-unnecessary-copy-initialization): as above
      T pivot = old;
      if constexpr (Packed<T>) {
        for (int i = 1; i <= lowest; ++i) pivot = select(place == Index<T>(i), l[i], pivot);
      } else {
        pivot = l[place];
      }
      regular = regular && !is_zero(pivot);
      const Divisor<T> divide(one_for_zero(pivot));
      worker.sync();
      worker.for_each(height - 1, [&](int i) KOBALT_BODY {
        l[i + 1] = divide(select(place == Index<T>(i + 1), old, T(l[i + 1])));
      });
      worker.once([&] {
        l[0] = pivot;
        pivots[k] = static_cast<P>(place + Index<T>(k));
      });
      worker.sync();
      const Matrix<T> rest = a.block(k, k + 1, height, end - k - 1);
      if constexpr (Packed<T>) {
        apply_band_step(l.as_const(), lowest, place, rest);
      } else {
        worker.for_each(rest.cols, [&](int j) KOBALT_BODY {
          apply_band_step(l.as_const(), lowest > 0, place, rest.col(j));
        });
      }
      worker.sync();
    }
  }
};

/// Step k's pivot, counted from the first entry of x. If it lies outside x, that entry becomes NaN.
template <Number T, class P>
KOBALT_INLINE auto place_in_band(Vector<T> x, const P& pivot, int k) {
  using I = decltype(as_index(pivot));
  const I given = as_index(pivot);
  const auto valid = !(given < I(k)) && given < I(k + x.size);
  if (!all(valid)) set_nan_if(Mask<T>(!valid), x[0]);
  return select(valid, given, I(k)) - I(k);
}

/// The steps from `first` to `last` - 1 of b = L^-1 P b, for one column.
template <class S, class P, Number T>
KOBALT_INLINE void apply_band_steps(Matrix<const S> lu, int lower, Vector<const P> pivots,
                                    Vector<T> b, int first, int last) {
  for (int k = first; k < last; ++k) {
    const Vector<T> rest = b.from(k).first(smaller(lower + 1, b.size - k));
    const auto place = place_in_band(rest, pivots[k], k);
    using I = decltype(place);
    apply_band_step(lu.col(k).from(k), std::integral<I> || !all(place == I(0)), place, rest);
  }
}

/// The transpose of all those steps.
template <Number T, class P>
KOBALT_INLINE void undo_band_steps(Matrix<const T> lu, int lower, bool conjugated,
                                   Vector<const P> pivots, Vector<T> b) {
  for (int k = b.size - 1; k >= 0; --k) {
    const Vector<T> rest = b.from(k).first(smaller(lower + 1, b.size - k));
    T sum = rest[0];
    for (int i = 1; i < rest.size; ++i)
      sum = mul_add(-conjugate_if<T>(conjugated, lu(k + i, k)), rest[i], sum);
    rest[0] = sum;
    bring_to_top(rest, place_in_band(rest, pivots[k], k));
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
