// The descriptor to which the batch level reduces a View, so that its kernels compile only once.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "kobalt/core/operand.hpp"

namespace kobalt {

template <class Space>
concept ExecutionSpace = Kokkos::is_execution_space_v<Space>;

}  // namespace kobalt

namespace kobalt::impl {

/// `count` matrices of one shape. Vectors are columns, and scalars 1 x 1. It crosses into the
/// compiled library, so it stands outside the inline namespace.
template <class T>
struct Batch {
  T* data = nullptr;
  std::int64_t count = 0;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t batch_stride = 0;
  std::int64_t row_stride = 0;
  std::int64_t col_stride = 0;
  int rank = 0;  ///< of the View; 0 for `kobalt::none`
};

inline namespace KOBALT_ABI {

template <class V, class Space>
concept ReachableFrom =
    IsNone<V> || (Kokkos::is_view_v<V> &&
                  Kokkos::SpaceAccessibility<Space, typename V::memory_space>::accessible != 0);

template <class Space, class... Views>
inline constexpr bool can_reach = (ReachableFrom<Views, Space> && ...);

template <class Space, class... Views>
constexpr void require_reach() {
  static_assert(
      can_reach<Space, Views...>,
      "kobalt: every View of a batch call must be in memory that its execution space can reach.");
}

/// A View of the wrong type is described as empty: a static_assert has already said what is wrong.
template <class T, class V>
Batch<T> describe(const V& view) {
  Batch<T> batch;
  if constexpr (Kokkos::is_view_v<V> && std::is_convertible_v<Element<V>*, T*>) {
    const auto extent = [&](int r) { return static_cast<std::int64_t>(view.extent(r)); };
    const auto stride = [&](int r) { return static_cast<std::int64_t>(view.stride(r)); };
    constexpr int rank = Traits<V>::rank;
    batch = {view.data(),
             extent(0),
             rank > 1 ? extent(1) : 1,
             rank > 2 ? extent(2) : 1,
             extent(0) == 1 && std::is_const_v<T> ? 0 : stride(0),
             rank > 1 ? stride(1) : 0,
             rank > 2 ? stride(2) : 0,
             rank};
  }
  return batch;
}

/// The same memory as another type of the same size, or as `const void` for its extents alone.
template <class To, class T>
Batch<To> viewed_as(const Batch<T>& b) {
  return {reinterpret_cast<To*>(b.data),
          b.count,
          b.rows,
          b.cols,
          b.batch_stride,
          b.row_stride,
          b.col_stride,
          b.rank};
}

/// The shape of a batch whose extents have been checked.
template <class T>
KOBALT_INLINE Shape shape_of(const Batch<T>& batch) {
  return {static_cast<int>(batch.rows), static_cast<int>(batch.cols)};
}

template <class T>
KOBALT_INLINE Matrix<T> matrix_at(const Batch<T>& batch, std::int64_t b) {
  const Shape shape = shape_of(batch);
  return {batch.data + b * batch.batch_stride, shape.rows, shape.cols, batch.row_stride,
          batch.col_stride};
}

template <class T>
KOBALT_INLINE Vector<T> vector_at(const Batch<T>& batch, std::int64_t b) {
  return matrix_at(batch, b).col(0);
}

template <class T>
KOBALT_INLINE T& scalar_at(const Batch<T>& batch, std::int64_t b) {
  return *matrix_at(batch, b).data;
}

template <class T>
KOBALT_INLINE Batch<T> transpose_each(Batch<T> batch) {
  Kokkos::kokkos_swap(batch.rows, batch.cols);
  Kokkos::kokkos_swap(batch.row_stride, batch.col_stride);
  return batch;
}

}  // namespace KOBALT_ABI
}  // namespace kobalt::impl
