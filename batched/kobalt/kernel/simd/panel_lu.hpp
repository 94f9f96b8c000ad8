// LU on packs, in panels of a few columns.
#pragma once

#include "kobalt/algorithm/lu.hpp"
#include "kobalt/kernel/simd/pack.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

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

/// Packs outgrow the nearest cache early, so what lies to the right of a panel
/// waits for its last step, and is then passed over once.
template <Number T>
KOBALT_INLINE Mask<T> lu_step(const PackWorker& /*worker*/, Matrix<T> a, Matrix<T> b, int k) {
  const bool waits = a.rows > 16;
  const int first = k - k % panel_width;
  const int end = waits ? smaller(first + panel_width, smaller(a.rows, a.cols)) : a.cols;
  const Mask<T> usable =
      lu_step(Thread{}, a.block(0, 0, a.rows, end), b.block(0, 0, b.rows, waits ? 0 : b.cols), k);
  if (waits && k + 1 == end) {
    const Matrix<const T> panel = a.block(first, first, a.rows - first, end - first).as_const();
    if (end < a.cols) apply_panel(panel, a.from(first, end));
    if (!b.empty()) apply_panel(panel, b.from(first, 0));
  }
  return usable;
}

}  // namespace kobalt::impl::inline KOBALT_ABI
