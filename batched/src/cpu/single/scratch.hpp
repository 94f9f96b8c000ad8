// Memory that a step on one large matrix takes for itself.
#pragma once

#include <memory>

#include "src/cpu/single/span.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Whether a's rows are nearer to contiguous than its columns. The strides of LayoutLeft vary with
/// the batch's length, but this does not, so it may decide how a result is rounded.
template <class T>
KOBALT_HOST_INLINE bool lies_by_rows(Matrix<T> a) {
  return a.cols > 1
             ? a.rows <= 1 || magnitude<double>(a.col_stride) <= magnitude<double>(a.row_stride)
             : a.rows <= 1;
}

/// A matrix whose lines start on whole spans, and fall into different sets of the cache. Its
/// entries have no values yet.
template <Scalar T>
class Scratch : public Matrix<T> {
 public:
  Scratch(Shape shape, bool by_rows) {
    const auto [lines, length] = by_rows ? shape : Shape{shape.cols, shape.rows};
    const std::int64_t spans = in_whole_spans<T>(length) / Span<T>::size | 1;
    if (lines * spans > std::ssize(own_))
      heap_ = std::make_unique_for_overwrite<Block[]>(lines * spans);
    const Matrix<T> all{reinterpret_cast<T*>(heap_ ? heap_.get() : &own_[0]), lines, length,
                        spans * Span<T>::size, 1};
    static_cast<Matrix<T>&>(*this) = by_rows ? all : all.transposed();
    bytes_ = lines * spans * sizeof(Block);
  }
  /// A vector, as one row.
  explicit Scratch(int size) : Scratch({1, size}, true) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  /// Also the rest of each line's last span.
  void clear() const { memset(static_cast<void*>(this->data), 0, bytes_); }
  T& operator[](int i) const { return this->data[i]; }
  Matrix<T> matrix() const { return *this; }

 private:
  struct alignas(native::bytes) Block {
    unsigned char bytes[native::bytes];
  };
  Block own_[4096 / sizeof(Block)];
  std::unique_ptr<Block[]> heap_;
  std::size_t bytes_;
};

}  // namespace kobalt::impl::inline KOBALT_ABI
