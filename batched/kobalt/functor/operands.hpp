// The functors' operands. One of them gives the sizes, and the others may be larger.
#pragma once

#include <Kokkos_DynRankView.hpp>

#include "kobalt/call/in_kernel.hpp"
#include "kobalt/functor/tags.hpp"
#include "kobalt/kernel/simd/pack_worker.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <class T>
std::remove_const_t<T> entry_in(Matrix<T> a);
template <class X>
using Entry = decltype(entry_in(columns_of(std::declval<const X&>())));

/// A matrix whose entries fill one range of memory as one column, and any other as it is.
template <class T>
KOBALT_INLINE Matrix<T> without_gaps(Matrix<T> a) {
  const std::int64_t size = std::int64_t{a.rows} * a.cols;
  const bool filled = (a.col_stride == 1 && a.row_stride == a.cols) ||
                      (a.row_stride == 1 && a.col_stride == a.rows);
  return filled && size < 1 << 30 ? Matrix<T>{a.data, static_cast<int>(size), 1, 1, 0} : a;
}

/// What a functor returns for an operand that it cannot use.
inline constexpr int refused = 1;

__attribute__((noinline, cold)) KOBALT_FUNCTION void say_too_small(const char* functor,
                                                                   const char* name, Shape is,
                                                                   Shape least) {
  Kokkos::printf(
      "kobalt's %s functor: %s is %d x %d, but must have data and be at least %d x %d, of which "
      "neither may be negative\n",
      functor, name, is.rows, is.cols, least.rows, least.cols);
}

/// Cuts the operands of one call down to their sizes, and says which is too small for that.
struct Trimmer {
  const char* functor;
  bool fits = true;

  template <class T>
  KOBALT_INLINE Matrix<T> operator()(const char* name, Matrix<T> a, Shape shape) {
    const Matrix<T> part = a.block(0, 0, shape.rows, shape.cols);
    if (!KOBALT_LIKELY(static_cast<unsigned>(shape.rows) <= static_cast<unsigned>(a.rows) &&
                       static_cast<unsigned>(shape.cols) <= static_cast<unsigned>(a.cols) &&
                       !lacks_data(part))) {
      say_too_small(functor, name, a.shape(), shape);
      fits = false;
    }
    return part;
  }
  template <class X>
  KOBALT_INLINE auto whole(const char* name, const X& x) {
    const auto a = columns_of(x);
    return (*this)(name, a, a.shape());
  }
  template <class X>
  KOBALT_INLINE auto matrix(const char* name, const X& x, Shape shape) {
    return (*this)(name, columns_of(x), shape);
  }
  template <class X>
  KOBALT_INLINE auto vector(const char* name, const X& x, int size) {
    return matrix(name, x, {size, 1}).col(0);
  }
  /// Right-hand sides: as many as there are.
  template <class X>
  KOBALT_INLINE auto sides(const char* name, const X& x, int rows) {
    return matrix(name, x, {rows, columns_of(x).cols});
  }
  /// Workspace for a matrix, which may be given as one or as any range of as many scalars.
  template <class X>
  KOBALT_INLINE auto room(const char* name, const X& x, Shape shape) {
    auto w = columns_of(x);
    if (w.rows >= shape.rows && w.cols >= shape.cols) return (*this)(name, w, shape);
    w = (*this)(name, without_gaps(w), {shape.rows * shape.cols, 1});
    return decltype(w){w.data, shape.rows, shape.cols, shape.cols * w.row_stride, w.row_stride};
  }
};

template <class Trans, class T>
KOBALT_INLINE Matrix<T> as_tagged(Matrix<T> a) {
  return is_transposed<Trans>() ? a.transposed() : a;
}

template <class Trans, class X>
inline constexpr Shape tagged_shape =
    is_transposed<Trans>() ? Shape{static_shape_of<const X>.cols, static_shape_of<const X>.rows}
                           : static_shape_of<const X>;

/// A trimmed input, for a routine that takes `adjoint`.
template <int Rows, int Cols, bool Conjugated, class T>
KOBALT_INLINE auto as_input(Matrix<T> a) {
  return FlippedMatrix<std::remove_const_t<T>, Rows, Cols, Conjugated, void>{{a.as_const()}};
}

/// A caller's alpha for entries of type T. A real one stays real.
template <class T, class Alpha>
KOBALT_INLINE auto factor_for(const Alpha& alpha) {
  if constexpr (Scalar<T> && std::is_arithmetic_v<Alpha>) {
    return static_cast<Real<T>>(alpha);
  } else {
    return coefficient<T>(alpha);
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
