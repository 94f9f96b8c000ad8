// The batched GEMM on a CPU for a C of one column or one row, which GEMM's tiles would hardly fill.
#pragma once

#include "kobalt/routine/gemm.hpp"
#include "src/cpu/single/blas.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T>
struct GemvKernel {
  static constexpr int width = 1;
  GemmBatch<T> batch;  ///< with one column

  explicit GemvKernel(const GemmBatch<T>& given)
      : batch(given.c.cols == 1 ? given : transposed_products(given)) {}

  std::size_t workspace_bytes() const { return sizeof(T) * (batch.b.rows + batch.c.rows); }

  void run(std::int64_t first, std::int64_t last, void* workspace) const {
    T* const own_x = static_cast<T*>(workspace);
    T* const sums = own_x + batch.b.rows;
    const Blend<T> blend{batch.alpha, batch.beta};
    const bool copies_x = batch.b.row_stride != 1 || (ComplexNumber<T> && batch.conjugate_b);
    for (; first < last; ++first) {
      const Vector<const T> x = vector_at(batch.b, first);
      const Vector<T> y = vector_at(batch.c, first);
      for (int k = 0; copies_x && k < x.size; ++k) own_x[k] = widened(x[k], batch.conjugate_b);
      std::fill_n(sums, y.size, T(0));
      Blas<T>::gemv(1, {matrix_at(batch.a, first), batch.conjugate_a}, copies_x ? own_x : x.data,
                    sums);
      for (int i = 0; i < y.size; ++i) blend.into(&y[i], sums[i]);
    }
  }
};

/// One of the kernels for a product at a time, as `launch_separated` takes it.
template <class Kernel, Scalar T>
struct OnAnyStrides {
  static constexpr int width = 1;
  GemmBatch<T> batch;

  template <class F>
  void each_operand(const F& f) {
    each_gemm_operand(batch, f);
  }
  /// No strides need more than those that it starts with.
  std::size_t workspace_bytes() const { return Kernel(batch).workspace_bytes(); }
  void run(std::int64_t first, std::int64_t last, void* workspace) const {
    Kernel(batch).run(first, last, workspace);
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
