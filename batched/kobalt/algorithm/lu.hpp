// LU with partial pivoting, in the format of LAPACK's getrf.
#pragma once

#include "kobalt/algorithm/elimination.hpp"
#include "kobalt/algorithm/iteration.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Number T>
struct Elimination {
  Mask<T> regular{true};  ///< no pivot was zero
  Mask<T> odd{false};     ///< the number of exchanges
};

/// What a pivot is chosen by, as in LAPACK.
template <Number T>
KOBALT_INLINE Real<T> pivot_size(const T& x) {
  return ComplexNumber<T> ? magnitude(re(x)) + magnitude(im(x)) : magnitude(re(x));
}

template <Number T>
KOBALT_INLINE Mask<T> is_zero(const T& x) {
  return pivot_size(x) == Real<T>(0);
}

/// The place of x's first largest entry from k on. It is in range even among NaN.
template <Worker W, Number T>
KOBALT_INLINE Index<T> find_pivot(const W& worker, Vector<T> x, int k) {
  using R = Real<T>;
  const auto lanes = worker.inner();
  if constexpr (Lone<std::remove_const_t<decltype(lanes)>>) {
    return place_of_largest(x.size, k, [&](int i) { return pivot_size(x[i]); });
  } else {
    const int count = x.size - k;
    const R top = lanes.template largest<R>(
        count, [&](int i, R& most) { most = larger(pivot_size(x[k + i]), most); });
    const int from_end = lanes.template largest<int>(count, [&](int i, int& most) {
      most = larger(most, pivot_size(x[k + i]) == top ? count - i : 0);
    });
    return from_end == 0 ? k : x.size - from_end;
  }
}

/// Eliminates below a(k, k), in a and in b, and says whether that pivot was not zero.
template <Worker W, Number T>
KOBALT_INLINE Mask<T> lu_step(const W& worker, Matrix<T> a, Matrix<T> b, int k) {
  const Mask<T> usable = !is_zero(a(k, k));
  const Divisor<T> divide(select(usable, a(k, k), T(1)));
  const Vector<T> tail = a.col(k).from(k + 1);
  worker.for_each(tail.size, [&](int i) { tail[i] = divide(tail[i]); });
  worker.sync();
  subtract_outer(worker, tail.as_const(), false, a.row(k).from(k + 1).as_const(),
                 a.from(k + 1, k + 1));
  if (!b.empty())
    subtract_outer(worker, tail.as_const(), false, b.row(k).as_const(), b.from(k + 1, 0));
  worker.sync();
  return usable;
}

inline constexpr int panel_width = 4;

/// Makes the steps of `panel`, which starts on the diagonal, in the same rows of b.
template <Number T>
KOBALT_INLINE void apply_panel(Matrix<const T> panel, Matrix<T> b) {
  const auto update = [&](int i, int depth) {
    const auto factors =
        Run<T, panel_width>::of([&](int t) { return -panel(i, smaller(t, depth - 1)); });
    for (int j = 0; j < b.cols; ++j) {
      T x = b(i, j);
      in_order<panel_width>(depth, [&](int t) { x = mul_add(factors[t], b(t, j), x); });
      b(i, j) = x;
    }
  };
  int i = 1;
  for (; i < b.rows && smaller(i, panel.cols) < panel_width; ++i) update(i, smaller(i, panel.cols));
  for (; i < b.rows; ++i) update(i, panel_width);
}

/// `lu_step` for packs, which outgrow the nearest cache early: what lies to the right of a panel
/// waits for its last step, and is then passed over once.
template <Worker W, Number T>
KOBALT_INLINE Mask<T> panel_step(const W& worker, Matrix<T> a, Matrix<T> b, int k) {
  const bool waits = a.rows > 16;
  const int first = k - k % panel_width;
  const int end = waits ? smaller(first + panel_width, smaller(a.rows, a.cols)) : a.cols;
  const Mask<T> usable =
      lu_step(worker, a.block(0, 0, a.rows, end), b.block(0, 0, b.rows, waits ? 0 : b.cols), k);
  if (waits && k + 1 == end) {
    const Matrix<const T> panel = a.block(first, first, a.rows - first, end - first).as_const();
    if (end < a.cols) apply_panel(panel, a.from(first, end));
    if (!b.empty()) apply_panel(panel, b.from(first, 0));
  }
  return usable;
}

template <int Bound, Worker W, Number T>
KOBALT_INLINE Elimination<T> eliminate_columns(const W& worker, Matrix<T> a, Matrix<T> b,
                                               Vector<Index<T>> pivots) {
  Elimination<T> result;
  in_order<Bound>(smaller(a.rows, a.cols), [&](int k) {
    const Index<T> place = find_pivot(worker, a.col(k), k);
    const Mask<T> stays = place == Index<T>(k);
    result.odd = (stays && result.odd) || (!stays && !result.odd);
    worker.sync();
    exchange_rows<Bound>(worker, a, k, place);
    if (!b.empty()) exchange_rows<Bound>(worker, b, k, place);
    if (pivots.size > 0) worker.once([&] { pivots[k] = place; });
    worker.sync();
    Mask<T> usable(true);
    if constexpr (Bound == 0 && !Scalar<T>) {
      usable = panel_step(worker, a, b, k);
    } else {
      usable = lu_step(worker, a, b, k);
    }
    result.regular = result.regular && usable;
  });
  return result;
}

/// P a = L U in place, and b = L^-1 P b. Either of b and `pivots` may be empty; without `pivots`, L
/// may be lost.
template <int Bound = 0, Worker W, Number T>
KOBALT_INLINE Elimination<T> eliminate(const W& worker, Matrix<T> a, Matrix<T> b,
                                       Vector<Index<T>> pivots) {
  if constexpr (requires { worker.eliminate(a, b, pivots); }) {
    return worker.eliminate(a, b, pivots);
  } else {
    return eliminate_columns<Bound>(worker, a, b, pivots);
  }
}

/// No step removes a NaN or an Inf, so the factors show those of the input and any overflow.
template <Worker W, Number T>
KOBALT_INLINE Outcome<T> lu_outcome(const W& worker, Matrix<T> lu, const Mask<T>& regular) {
  return direct_outcome<T>(is_finite(worker, lu), regular, Status::singular);
}

template <int Bound = 0, Worker W, Number T>
KOBALT_INLINE Outcome<T> pivoted_lu(const W& worker, Matrix<T> a, Vector<Index<T>> pivots) {
  return lu_outcome(worker, a, eliminate<Bound>(worker, a, Matrix<T>{}, pivots).regular);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
