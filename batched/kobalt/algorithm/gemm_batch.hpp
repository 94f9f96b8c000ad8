// A batch of products, as it crosses into the compiled library and reaches the kernels.
#pragma once

#include "kobalt/core/batch.hpp"
#include "kobalt/core/narrow.hpp"

namespace kobalt::impl {

template <class In>
struct GemmBatch {
  using T = Accumulator<In>;
  Batch<const In> a;
  Batch<const In> b;
  Batch<T> c;
  T alpha;
  T beta;
  bool conjugate_a;
  bool conjugate_b;
};

/// The shape of all three operands if they are square with their rows back to back, or else none.
template <class In>
Shape packed_square(const GemmBatch<In>& batch) {
  const std::int64_t n = batch.c.rows;
  const auto fits = [&](const auto& x) {
    return x.rows == n && x.cols == n && x.row_stride == n && x.col_stride == 1;
  };
  return fits(batch.a) && fits(batch.b) && fits(batch.c) ? shape_of(batch.c) : Shape{0, 0};
}

}  // namespace kobalt::impl
