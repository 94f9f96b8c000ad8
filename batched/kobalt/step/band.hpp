// Band matrices: their storage as a matrix, and the steps that their methods share.
// The storage is that of LAPACK's gbtrf and pbtrf.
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

}  // namespace kobalt::impl::inline KOBALT_ABI
