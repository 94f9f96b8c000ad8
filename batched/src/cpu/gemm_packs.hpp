// The batched real GEMM on a CPU with a product in each SIMD lane. It suits small products whose
// rows would fill little of a register. Its sums are those of gemm_kernel.hpp, term by term.
#pragma once

#include "kobalt/kernel/simd/pack_mover.hpp"
#include "kobalt/routine/gemm.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// C is M x N, and the larger of those is the number of terms. Both are 0 for any shape.
template <std::floating_point T, int M, int N>
struct PackedGemmKernel {
  /// A product has no long chains to hide, so it takes packs of one cache line.
  using P = PackOfWidth<T, 64 / sizeof(T)>;
  static constexpr int width = P::width;
  static constexpr int terms = larger(M, N);
  GemmBatch<T> batch;

  template <class F>
  void each_operand(const F& f) {
    each_gemm_operand(batch, f);
  }
  std::size_t workspace_bytes() const {
    return sizeof(P) * (batch.a.rows * batch.a.cols + (batch.b.rows + batch.c.rows) * batch.c.cols);
  }

  KOBALT_HOST_KERNEL void run(std::int64_t first, std::int64_t last, void* workspace) const {
    P* next = static_cast<P*>(workspace);
    const Operand<const T, M, terms> a(batch.a, next);
    const Operand<const T, terms, N> b(batch.b, next);
    const Operand<T, M, N> c(batch.c, next);
    const Blend<P> blend{batch.alpha, batch.beta};
    for (; first < last; first += width) {
      const Mover mover{{first, static_cast<int>(smaller<std::int64_t>(width, last - first))}};
      a.load(mover);
      b.load(mover);
      if (blend.reads_c()) c.load(mover);
      Product<P, false, false>{a.matrix().as_const(), b.matrix().as_const(), c.matrix(), blend}
          .template on_packs<terms>();
      c.store(mover);
    }
  }

 private:
  using Mover = BasicPackMover<false>;

  /// Its packs are in the order of its memory, so that a transposed one moves in whole lines too.
  template <class E, int Rows, int Cols>
  class Operand {
    static constexpr int size = Rows * Cols;

   public:
    KOBALT_HOST_INLINE Operand(const Batch<E>& given, P*& next)
        : turned_(Rows != Cols ? Rows == 1
                               : given.rows == 1 || given.row_stride < given.col_stride),
          all_(turned_ ? transpose_each(given) : given),
          packs_(std::exchange(next, next + given.rows * given.cols)) {}

    KOBALT_HOST_INLINE Matrix<P> matrix() const { return turned_ ? tile().transposed() : tile(); }
    KOBALT_HOST_INLINE void load(const Mover& mover) const {
      size > 0 ? mover.load_inline<size>(all_, tile(), Entries::all) : mover.load(all_, tile());
    }
    KOBALT_HOST_INLINE void store(const Mover& mover) const {
      size > 0 ? mover.store_inline<size>(tile(), all_, Entries::all) : mover.store(tile(), all_);
    }

   private:
    KOBALT_HOST_INLINE Matrix<P> tile() const {
      const auto [m, n] = size > 0 ? tall({Rows, Cols}) : shape_of(all_);
      return {packs_, m, n, n, 1};
    }

    bool turned_;
    Batch<E> all_;
    P* packs_;
  };
};

}  // namespace kobalt::impl::inline KOBALT_ABI
