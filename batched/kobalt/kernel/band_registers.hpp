// Narrow bands in one thread, which keeps in its registers what the next steps need.
#pragma once

#include "kobalt/algorithm/band_lu.hpp"
#include "kobalt/step/stopping.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Cholesky's factorisation of an `unbanded` lower triangle with up to K diagonals below the main
/// one, in its outer-product form. Each entry is read once.
template <int K, Scalar T>
KOBALT_INLINE Result<T> band_cholesky_in_registers(Matrix<T> a, int width) {
  T owed[K + 1][K + 1] = {};  // by entry r of the c-th column from here
  bool definite = true;
  int top = 0;
  const auto held = [&](int j, int r) KOBALT_BODY { return r <= width && r < a.rows - j; };
  const auto load = [&](int j) KOBALT_BODY {
    Kokkos::Array<T, K + 1> column;
    unrolled<K + 1>([&](int r) KOBALT_BODY { column[r] = held(j, r) ? a(j + r, j) : T(0); });
    return column;
  };
  loads_ahead<steps_at_once<T>(K + 4)>(0, a.cols, load, [&](int j, auto l) KOBALT_BODY {
    unrolled<K + 1>([&](int r) KOBALT_BODY { top = larger(top, exponent_field(l[r])); });
    const Roots<Real<T>> pivot = cholesky_pivot(re(l[0]) - re(owed[0][0]), definite);
    unrolled<K + 1>([&](int r) KOBALT_BODY {
      l[r] = r == 0 ? T(pivot.root) : select(definite, pivot.inverse * (l[r] - owed[0][r]), T(0));
      if (held(j, r)) a(j + r, j) = l[r];
    });
    unrolled<K>([&](int c) KOBALT_BODY {
      in_order<K>(K - c, [&](int r) KOBALT_BODY {
        owed[c][r] = mul_add(conjugate(l[c + 1]), l[c + 1 + r], owed[c + 1][r]);
      });
    });
  });
  return direct_result<T>(top < Format<Float<T>>::special, definite, Status::not_positive_definite);
}

KOBALT_INLINE constexpr int widest_cholesky(int number_bytes) { return number_bytes <= 8 ? 8 : 4; }

/// Whether the worker and the band suit that.
template <Worker W, Number T>
KOBALT_INLINE bool try_band_cholesky_in_registers(const W& /*worker*/, [[maybe_unused]] Matrix<T> a,
                                                  [[maybe_unused]] int width,
                                                  [[maybe_unused]] Result<T>& outcome) {
  if constexpr (std::same_as<W, Thread> && holds_bands<T>) {
    return with_width<widest_cholesky(sizeof(T))>(width, [&](auto k) KOBALT_BODY {
      outcome = band_cholesky_in_registers<decltype(k)::value>(a, width);
    });
  } else {
    return false;
  }
}

/// `apply_band_steps` with up to K diagonals in L.
template <int K, Scalar T, class P>
KOBALT_INLINE void apply_band_steps_in_registers(Matrix<const T> lu, int lower,
                                                 Vector<const P> pivots, Vector<T> b, int first,
                                                 int last) {
  const int end = last + smaller(lower, b.size - last);
  T x[K + 1];
  unrolled<K>([&](int t) KOBALT_BODY { x[t] = t < end - first ? b[first + t] : T(0); });
  const auto held = [&](int k, int t) KOBALT_BODY { return t <= lower && t < b.size - k; };
  struct Step {
    int place;
    T incoming;
    T l[K];
  };
  const auto load = [&](int k) KOBALT_BODY {
    Step step{larger(as_index(pivots[k]), -1) - k, K < end - k ? b[k + K] : T(0), {}};
    unrolled<K>([&](int t) KOBALT_BODY { step.l[t] = held(k, t + 1) ? lu(k + t + 1, k) : T(0); });
    return step;
  };
  loads_ahead<steps_at_once<T>(K + 2)>(first, last, load, [&](int k, const Step& step) KOBALT_BODY {
    x[K] = step.incoming;
    const T old = x[0];
    T top = old;
    unrolled<K>([&](int t) KOBALT_BODY { top = select(step.place == t + 1, x[t + 1], top); });
    set_nan_if(step.place < 0 || !held(k, step.place), top);
    b[k] = top;
    unrolled<K>([&](int t) KOBALT_BODY {
      const T own = select(step.place == t + 1, old, x[t + 1]);
      x[t] = t < lower ? mul_add(-top, step.l[t], own) : x[t + 1];
    });
  });
  in_order<K>(end - last, [&](int t) KOBALT_BODY { b[last + t] = x[t]; });
}

/// `apply_band_steps`, by the faster way.
template <class S, class P, Number T>
KOBALT_INLINE void apply_band_l(Matrix<const S> lu, int lower, Vector<const P> pivots, Vector<T> b,
                                int first, int last) {
  if constexpr (holds_bands<T>) {
    if (with_width<8>(lower, [&](auto k) KOBALT_BODY {
          apply_band_steps_in_registers<decltype(k)::value>(lu, lower, pivots, b, first, last);
        }))
      return;
  }
  apply_band_steps(lu, lower, pivots, b, first, last);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
