// Strided slices of memory. Algorithms see every View, C array and packed tile as one of these.
#pragma once

#include <cstdint>

#include "kobalt/core/slopes.hpp"
#include "kobalt/core/types.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// A number whose parts may lie apart in memory has a class for a pointer; see sacado.hpp.
template <class T>
struct PointerTo : std::type_identity<T*> {};
template <class T>
using Pointer = typename PointerTo<T>::type;

template <class T>
struct Vector {
  Pointer<T> data = nullptr;
  int size = 0;
  std::int64_t stride = 1;

  KOBALT_INLINE decltype(auto) operator[](int i) const { return data[i * stride]; }
  KOBALT_INLINE Vector from(int i) const { return {data + i * stride, size - i, stride}; }
  KOBALT_INLINE Vector first(int count) const { return {data, count, stride}; }
  KOBALT_INLINE Vector<const T> as_const() const { return {data, size, stride}; }
};

/// Each matrix's own entry of `x`.
template <KernelScalar T>
KOBALT_INLINE T pick(Vector<T> x, int i) {
  return x[i];
}

/// The default, 0 x 0, also stands for an output that is not wanted.
template <class T>
struct Matrix {
  Pointer<T> data = nullptr;
  int rows = 0;
  int cols = 0;
  std::int64_t row_stride = 0;
  std::int64_t col_stride = 0;

  KOBALT_INLINE decltype(auto) operator()(int i, int j) const {
    return data[i * row_stride + j * col_stride];
  }
  KOBALT_INLINE Shape shape() const { return {rows, cols}; }
  KOBALT_INLINE bool empty() const { return rows == 0 || cols == 0; }
  KOBALT_INLINE Vector<T> row(int i) const { return {data + i * row_stride, cols, col_stride}; }
  KOBALT_INLINE Vector<T> col(int j) const { return {data + j * col_stride, rows, row_stride}; }
  KOBALT_INLINE Vector<T> diagonal() const {
    return {data, smaller(rows, cols), row_stride + col_stride};
  }
  KOBALT_INLINE Matrix block(int i, int j, int height, int width) const {
    return {data + (i * row_stride + j * col_stride), height, width, row_stride, col_stride};
  }
  /// The trailing block whose first entry is (i, j).
  KOBALT_INLINE Matrix from(int i, int j) const { return block(i, j, rows - i, cols - j); }
  KOBALT_INLINE Matrix transposed() const { return {data, cols, rows, col_stride, row_stride}; }
  KOBALT_INLINE Matrix<const T> as_const() const {
    return {data, rows, cols, row_stride, col_stride};
  }
};

/// That of the matrix or its transpose, whichever is at least as tall as it is wide.
KOBALT_INLINE constexpr Shape tall(Shape a) { return a.rows < a.cols ? Shape{a.cols, a.rows} : a; }

template <class T>
KOBALT_INLINE Shape shape_of(Matrix<T> a) {
  return a.shape();
}

KOBALT_INLINE constexpr Shape shape_of(Shape a) { return a; }

template <class T>
KOBALT_INLINE Matrix<T> as_column(Vector<T> x) {
  return {x.data, x.size, 1, x.stride, 0};
}

/// The same entries, in the reverse order of rows, and of columns too if that is asked for.
template <class T>
KOBALT_INLINE Matrix<T> reversed(Matrix<T> a, bool columns) {
  return {a.from(a.rows - 1, columns ? a.cols - 1 : 0).data, a.rows, a.cols, -a.row_stride,
          columns ? -a.col_stride : a.col_stride};
}

/// For an input that is known to be a copy, or to be given up.
template <class T>
KOBALT_INLINE Matrix<std::remove_const_t<T>> writable(Matrix<T> a) {
  if constexpr (std::is_pointer_v<Pointer<T>>) {
    return {const_cast<std::remove_const_t<T>*>(a.data), a.rows, a.cols, a.row_stride,
            a.col_stride};
  } else {
    return {a.data, a.rows, a.cols, a.row_stride, a.col_stride};
  }
}

template <class T, int Rows, int Cols>
KOBALT_INLINE Matrix<T> slice(T (&array)[Rows][Cols]) {
  return {reinterpret_cast<T*>(&array), Rows, Cols, Cols, 1};
}

template <class T, int Size>
  requires(!std::is_array_v<T>)
KOBALT_INLINE Vector<T> slice(T (&array)[Size]) {
  return {&array[0], Size, 1};
}

/// The real parts of `x`, as storage for real numbers.
template <Number T>
KOBALT_INLINE Vector<Real<T>> real_parts(Vector<T> x) {
  if constexpr (RealNumber<T>) {
    return x;
  } else {
    return {real_storage(x.data), x.size, x.stride * parts<T>};
  }
}

/// The start of each entry of a vector, as storage for anything that is no larger than its value.
struct Bytes {
  void* data;
  std::int64_t stride;
};

template <Number T>
KOBALT_INLINE Bytes bytes_of(Vector<T> x) {
  if constexpr (std::is_pointer_v<Pointer<T>>) {
    return {x.data, x.stride * std::int64_t{sizeof(T)}};
  } else {
    return x.data.bytes(x.stride);
  }
}

/// Hands out consecutive pieces of a strided workspace, whose length the caller has checked.
template <class T>
class Arena {
 public:
  /// With `lanes`, each row of a few times that length ends on a whole SIMD register of that many,
  /// and matrices take up to twice their `matrix_size`.
  KOBALT_INLINE explicit Arena(Pointer<T> data, std::int64_t stride = 1, int lanes = 0)
      : next_(data), stride_(stride), lanes_(lanes) {}

  /// Scalars that `matrix` takes. Rows are padded to an odd length, so that the threads of a GPU
  /// meet no bank conflicts whether each has a row or a column.
  KOBALT_INLINE static constexpr std::size_t matrix_size(int rows, int cols) {
    return static_cast<std::size_t>(rows) * static_cast<std::size_t>(cols | 1);
  }

  KOBALT_INLINE Matrix<T> matrix(int rows, int cols) {
    if (lanes_ > 0 && rows > 0 && cols >= (rows > 2 ? 2 : 4) * lanes_) {
      const std::size_t pitch = static_cast<std::size_t>(((cols - 1) / lanes_ + 1) | 1) * lanes_;
      if constexpr (std::is_pointer_v<Pointer<T>>)
        take(-(reinterpret_cast<std::uintptr_t>(next_) / sizeof(T) + cols) % lanes_);
      return {take(rows * pitch), rows, cols, static_cast<std::int64_t>(pitch), 1};
    }
    if constexpr (Packed<T>) {  // Packs move fastest without gaps.
      if (cols < 16) return {take(matrix_size(rows, cols)), rows, cols, cols * stride_, stride_};
    }
    return {take(matrix_size(rows, cols)), rows, cols, (cols | 1) * stride_, stride_};
  }

  KOBALT_INLINE Vector<T> vector(int size) { return {take(size), size, stride_}; }

  /// Room for so many of a wider type, from an arena without gaps that is aligned for it.
  template <class Wider>
  KOBALT_INLINE Arena<Wider> piece(std::size_t count) {
    return Arena<Wider>(reinterpret_cast<Wider*>(take(count * parts<Wider> / parts<T>)));
  }

  /// What is left, as a built-in number in each entry.
  KOBALT_INLINE auto plain_rest() {
    const Bytes rest = bytes_of(vector(0));
    return Arena<Float<T>>(static_cast<Float<T>*>(rest.data),
                           rest.stride / std::int64_t{sizeof(Float<T>)});
  }

 private:
  KOBALT_INLINE Pointer<T> take(std::size_t count) {
    const Pointer<T> piece = next_;
    next_ = next_ + static_cast<std::int64_t>(count) * stride_;
    return piece;
  }

  Pointer<T> next_;
  std::int64_t stride_;
  int lanes_;
};

}  // namespace kobalt::impl::inline KOBALT_ABI
