// Solving with a triangular band matrix, a row at a time.
// Golub and Van Loan, Matrix Computations, 4th edition, section 4.3.
// The BLAS's counterpart is tbsv.
#pragma once

#include "kobalt/step/band.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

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
    const auto held = [&](auto k) KOBALT_BODY {
      constexpr int most = decltype(k)::value;
      substitute_lower_band<most, steps_at_once<T>(most + 2)>(a, form, width, b, first, last);
    };
    if (with_width<widest_held_triangle<T>>(width, held)) return;
  }
  substitute_lower_band<1, 1>(a, form, width, b, first, last);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
