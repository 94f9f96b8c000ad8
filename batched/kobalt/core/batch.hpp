// The descriptor to which the batch level reduces a View, so that its kernels compile only once.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "kobalt/core/cpu_check.hpp"
#include "kobalt/core/flipped.hpp"

namespace kobalt {

template <class Space>
concept ExecutionSpace = Kokkos::is_execution_space_v<Space>;

}  // namespace kobalt

// These cross into the compiled library, so they stand outside the inline namespace.
namespace kobalt::impl {

class RaggedIndex;

/// Where `count` matrices of one shape lie. Vectors are columns, and scalars 1 x 1.
struct Layout {
  std::int64_t count = 0;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t batch_stride = 0;  ///< with `offsets`, just a number that divides all of them
  std::int64_t row_stride = 0;
  std::int64_t col_stride = 0;
  int rank = 0;  ///< of the View; 0 for `kobalt::none`
  /// In a call on mixed sizes, which of the operand's matrices these are.
  const std::int64_t* indices = nullptr;
  const std::int64_t* offsets = nullptr;  ///< of each of a ragged operand's matrices
  /// Set until a ragged operand is narrowed to one shape. Of its strides, only the 1 is known.
  const RaggedIndex* ragged = nullptr;
};

template <class T>
struct Batch : Layout {
  T* data = nullptr;
};

inline namespace KOBALT_ABI {

template <class X>
concept Ragged = requires { typename std::remove_cvref_t<X>::IsRagged; };

/// That of a batch's matrices, as its A has it: 3, or more for each further leading index.
template <class A>
inline constexpr int batch_rank = larger(Traits<A>::rank, 3);

/// A batch of vectors has one index less than its matrices, or is a ragged batch of single columns.
template <class X, int Rank>
inline constexpr int vectors_rank = Ragged<X> ? Rank : Rank - 1;
template <class X, int Rank, class T>
concept InputVectors = InputOf<X, vectors_rank<X, Rank>, T>;
template <class X, int Rank, class T>
concept OutputVectors = Output<X, vectors_rank<X, Rank>, T>;
template <class X, int Rank>
concept InfoList = Output<X, Rank - 2, Info>;

template <class V, class Space>
concept ReachableFrom =
    IsNone<V> || Kokkos::SpaceAccessibility<Space, typename V::memory_space>::accessible != 0;

template <class Space, class... Views>
inline constexpr bool can_reach = (ReachableFrom<Views, Space> && ...);

template <class Space, class... Views>
constexpr void require_reach() {
  static_assert(
      can_reach<Space, Views...>,
      "kobalt: every View of a batch call must be in memory that its execution space can reach.");
}

/// Before each way into the library's kernels.
template <ExecutionSpace Space>
void require_runnable() {
  if constexpr (std::same_as<typename Space::memory_space, Kokkos::HostSpace>) require_cpu();
}

template <class T>
KOBALT_INLINE Batch<T> transpose_each(Batch<T> batch) {
  Kokkos::kokkos_swap(batch.rows, batch.cols);
  Kokkos::kokkos_swap(batch.row_stride, batch.col_stride);
  return batch;
}

template <class T>
KOBALT_INLINE Matrix<T> transpose_each(Matrix<T> one) {
  return one.transposed();
}

/// The operand of a product from the left or the right, where a vector is a row. In a kernel, the
/// entry point has seen to that.
template <class X>
KOBALT_INLINE constexpr X seen_from([[maybe_unused]] bool right, const X& x) {
  if constexpr (std::derived_from<X, Layout>) {
    return right && x.rank == 2 ? transpose_each(x) : x;
  } else {
    return x;
  }
}

/// The same operand for the transposed product, if that is the one from the left.
template <class X>
KOBALT_INLINE X as_from_left(bool right, const X& x) {
  return right ? transpose_each(seen_from(right, x)) : x;
}

/// A View of the wrong type is described as empty: a static_assert has already said what is wrong.
template <class T, class V>
Batch<T> describe(const V& view) {
  Batch<T> batch;
  if constexpr (!std::is_convertible_v<Element<V>*, T*>) {
    return batch;
  } else if constexpr (Flipped<V>) {
    return V::exchanged ? transpose_each(describe<T>(view.view)) : describe<T>(view.view);
  } else if constexpr (Ragged<V>) {
    const auto own = descriptor_of(view);
    batch = {own, reinterpret_cast<T*>(own.data)};
  } else if constexpr (Kokkos::is_view_v<V>) {
    const auto extent = [&](int r) { return static_cast<std::int64_t>(view.extent(r)); };
    const auto stride = [&](int r) { return static_cast<std::int64_t>(view.stride(r)); };
    constexpr int rank = Traits<V>::rank;
    batch = {{extent(0), rank > 1 ? extent(1) : 1, rank > 2 ? extent(2) : 1, stride(0),
              rank > 1 ? stride(1) : 0, rank > 2 ? stride(2) : 0, rank},
             reinterpret_cast<T*>(view.data())};
  }
  if (batch.count == 1 && std::is_const_v<T>) batch.batch_stride = 0;
  return batch;
}

/// The same memory as another type of the same size, or as `const void`.
template <class To, class T>
Batch<To> viewed_as(const Batch<T>& batch) {
  return {batch, reinterpret_cast<To*>(batch.data)};
}

/// The shape of a batch whose extents have been checked.
KOBALT_INLINE Shape shape_of(const Layout& batch) {
  return {static_cast<int>(batch.rows), static_cast<int>(batch.cols)};
}

/// Whether each matrix starts `distance` entries after the one before.
KOBALT_INLINE bool is_spaced_by(const Layout& batch, std::int64_t distance) {
  return batch.indices == nullptr && batch.batch_stride == distance;
}

/// Whether one matrix stands for each of the batch.
KOBALT_INLINE bool serves_all(const Layout& batch) {
  return batch.offsets == nullptr && batch.batch_stride == 0;
}

KOBALT_INLINE std::int64_t offset_at(const Layout& batch, std::int64_t b) {
  if (batch.indices == nullptr) return b * batch.batch_stride;
  b = batch.indices[b];
  return batch.offsets == nullptr ? b * batch.batch_stride : batch.offsets[b];
}

/// The matrices `first` to `first + count - 1`.
template <class T>
Batch<T> range_of(Batch<T> batch, std::int64_t first, std::int64_t count) {
  if (batch.indices != nullptr) {
    batch.indices += first;
  } else if (batch.data != nullptr) {
    batch.data += first * batch.batch_stride;
  }
  batch.count = count;
  return batch;
}

/// Row-major matrices, back to back.
template <class T>
Batch<T> packed_batch(T* data, std::int64_t count, Shape shape) {
  return {{count, shape.rows, shape.cols, std::int64_t{shape.rows} * shape.cols, shape.cols, 1, 3},
          data};
}

/// The same block of each matrix.
template <class T>
KOBALT_INLINE Batch<T> block_of(Batch<T> batch, int i, int j, Shape shape) {
  batch.data += i * batch.row_stride + j * batch.col_stride;
  batch.rows = shape.rows;
  batch.cols = shape.cols;
  return batch;
}

template <class T>
KOBALT_INLINE Matrix<T> matrix_at(const Batch<T>& batch, std::int64_t b) {
  const Shape shape = shape_of(batch);
  return {batch.data + offset_at(batch, b), shape.rows, shape.cols, batch.row_stride,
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

}  // namespace KOBALT_ABI
}  // namespace kobalt::impl
