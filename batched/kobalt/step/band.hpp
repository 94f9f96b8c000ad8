// Band matrices: their storage as a matrix, and the steps that their methods share.
#pragma once

#include "kobalt/step/elimination.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The matrix that LAPACK's band storage stands for. Only its entries in the band may be touched.
template <class T>
KOBALT_INLINE Matrix<T> unbanded(Matrix<T> ab, int diagonal_row, int rows) {
  return {ab.data + (ab.empty() ? 0 : diagonal_row * ab.row_stride), rows, ab.cols, ab.row_stride,
          ab.col_stride - ab.row_stride};
}

/// Whether the columns from `first` to `last` - 1 of a band are finite.
template <Worker W, Number T>
KOBALT_INLINE Mask<T> is_band_finite(const W& worker, Matrix<T> a, Band band, int first, int last) {
  using I = Index<T>;
  const auto of_column = [&](int t, int /*zero*/) KOBALT_BODY {
    const int j = first + t;
    I top(0);
    for (int i = larger(j - band.upper, 0); i < j + smaller(band.lower + 1, a.rows - j); ++i)
      top = larger(top, exponent_field(a(i, j)));
    return top;
  };
  return largest_field_of<T>(worker, {last - first, 1}, Entries::all, of_column) <
         I(Format<Float<T>>::special);
}

/// An entry of a matrix that may serve all the lanes of a T.
template <Number T, class S>
KOBALT_INLINE T in_each(const S& x) {
  if constexpr (Packed<T> && Scalar<S>) {
    return broadcast<T>(x);
  } else {
    return x;
  }
}

/// Whether a thread keeps the nearest entries of a narrow band in its registers.
template <class T>
inline constexpr bool holds_bands = on_device ? Scalar<T> : std::floating_point<T>;

/// The steps, of so many loads each, whose loads a GPU's thread issues before it waits for one.
template <class T>
KOBALT_INLINE constexpr int steps_at_once(int loads) {
  return on_device && Scalar<T> ? larger((sizeof(T) > 8 ? 12 : 24) / loads, 1) : 1;
}

/// f(i, load(i)) for `first` <= i < `last`, with the loads of so many steps before them all.
template <int Steps, class Load, class F>
KOBALT_INLINE void loads_ahead(int first, int last, const Load& load, const F& f) {
  for (; first < last; first += smaller(Steps, last - first)) {
    decltype(load(first)) loaded[Steps];
    unrolled<Steps>([&](int t)
                        KOBALT_BODY { loaded[t] = load(first + smaller(t, last - 1 - first)); });
    in_order<Steps>(last - first, [&](int t) KOBALT_BODY { f(first + t, loaded[t]); });
  }
}

/// Calls f(fixed<K>) for the least power of two from 2 to `Most` that holds the width, if any does.
template <int Most, int K = 2, class F>
KOBALT_INLINE bool with_width([[maybe_unused]] int width, [[maybe_unused]] const F& f) {
  if constexpr (K > Most) {
    return false;
  } else {
    if (width > K) return with_width<Most, 2 * K>(width, f);
    f(std::integral_constant<int, K>{});
    return true;
  }
}

/// `substitute_band` for a lower triangle, with the last K unknowns in registers. They are all that
/// a row needs, unless K and `Steps` are 1.
template <int K, int Steps, class S, Number T>
KOBALT_INLINE void substitute_lower_band(Matrix<const S> a, TriangleOf form, int width, Vector<T> b,
                                         int first, int last) {
  const auto entry = [&](int i, int j)
                         KOBALT_BODY { return conjugate_if<S>(form.conjugated, a(i, j)); };
  T known[K];
  unrolled<K>([&](int t) KOBALT_BODY {
    known[t] = t < smaller(width, first) ? T(b[first - 1 - t]) : T(0);
  });
  struct Row {
    T given;
    S entries[K + 1];  // from the diagonal on, to the left
  };
  const auto load = [&](int i) KOBALT_BODY {
    Row row;
    row.given = b[i];
    row.entries[0] = form.unit ? S(1) : entry(i, i);
    unrolled<K>([&](int t) KOBALT_BODY {
      row.entries[t + 1] = t < smaller(width, i) ? entry(i, i - 1 - t) : S(0);
    });
    return row;
  };
  loads_ahead<Steps>(first, last, load, [&](int i, const Row& row) KOBALT_BODY {
    T sum = row.given;
    for (int k = larger(i - width, 0); K == 1 && k < i - K; ++k)
      sum = mul_add(-in_each<T>(entry(i, k)), b[k], sum);
    unrolled<K>([&](int turn) KOBALT_BODY {
      const int t = K - 1 - turn;
      if (t < width) sum = mul_add(-in_each<T>(row.entries[t + 1]), known[t], sum);
      known[t] = known[larger(t - 1, 0)];
    });
    if (!form.unit) {
      const Reciprocal<S> divide(row.entries[0]);
      sum = product(in_each<T>(divide.inverse), T(in_each<Real<T>>(divide.scale) * sum));
    }
    b[i] = known[0] = sum;
  });
}

/// Finds the unknowns from `first` to `last` - 1 of one column, in the order of the substitution.
/// The triangle has `width` diagonals beside its main one.
template <class S, Number T>
KOBALT_INLINE void substitute_band(Matrix<const S> a, TriangleOf form, int width, Vector<T> b,
                                   int first, int last) {
  if (first >= last) return;
  if (form.transposed) a = a.transposed();
  if (!form.lower) {
    a = reversed(a, true);
    b = reversed(as_column(b), false).col(0);
  }
  if constexpr (holds_bands<T>) {
    if (with_width < on_device && sizeof(T) <= 8
            ? 16
            : 4 > (width, [&](auto k) KOBALT_BODY {
                constexpr int most = decltype(k)::value;
                substitute_lower_band<most, steps_at_once<T>(most + 2)>(a, form, width, b, first,
                                                                        last);
              }))
      return;
  }
  substitute_lower_band<1, 1>(a, form, width, b, first, last);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
