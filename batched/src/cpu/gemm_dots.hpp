// The batched real GEMM on a CPU for a C whose rows would not fill a register. Each entry is then a
// dot product, with SIMD along a contiguous row of A and a copy of a column of B.
#pragma once

#include "kobalt/routine/gemm.hpp"
#include "src/cpu/single/blas.hpp"
#include "src/cpu/single/span.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <std::floating_point T>
class DotsGemmKernel {
  using S = Span<T>;
  using V = typename S::V;
  static constexpr int height = 4;  // of a tile

 public:
  static constexpr int width = 1;

  explicit DotsGemmKernel(const GemmBatch<T>& batch)
      : batch_(batch), pitch_(in_whole_spans<T>(shape_of(batch.a).cols)) {}

  std::size_t workspace_bytes() const {
    return sizeof(T) * pitch_ * (batch_.b.cols + (copies_a() ? batch_.a.rows : 0));
  }

  KOBALT_HOST_KERNEL void run(std::int64_t first, std::int64_t last, void* workspace) const {
    const auto [terms, n] = shape_of(batch_.b);
    const Matrix<T> columns{static_cast<T*>(workspace), terms, n, 1, pitch_};
    const Matrix<T> rows{columns.data + std::int64_t{pitch_} * n, shape_of(batch_.a).rows, terms,
                         pitch_, 1};
    const bool copies_b = batch_.b.row_stride != 1;
    const Blend<T> blend{batch_.alpha, batch_.beta};
    for (; first < last; ++first) {
      const Matrix<const T> a = matrix_at(batch_.a, first);
      const Matrix<const T> b = matrix_at(batch_.b, first);
      const Matrix<T> c = matrix_at(batch_.c, first);
      if (copies_a()) Blas<T>::copy(a, rows);
      if (copies_b) copy_matrix(Thread{}, b.transposed(), columns.transposed());
      in_tiles<3>(n, [&](int j, auto cols) KOBALT_BODY {
        strip<decltype(cols)::value>(copies_a() ? rows.as_const() : a,
                                     (copies_b ? columns.as_const() : b).from(0, j), c.from(0, j),
                                     blend);
      });
    }
  }

 private:
  bool copies_a() const { return batch_.a.col_stride != 1; }

  template <int Cols>
  KOBALT_HOST_INLINE static void strip(Matrix<const T> a, Matrix<const T> b, Matrix<T> c,
                                       Blend<T> blend) {
    for (int i = 0; i < c.rows; i += height) {
      const T* rows[height];  // The last tile repeats the last row.
      unrolled<height>([&](int r)
                           KOBALT_BODY { rows[r] = a.row(smaller(i + r, c.rows - 1)).data; });
      V sums[Cols][height] = {};
      for_each_span<T>(a.cols, [&](auto span) KOBALT_BODY {
        V right[Cols];
        unrolled<Cols>([&](int s) KOBALT_BODY { right[s] = span.load(b.col(s).data); });
        unrolled<height>([&](int r) KOBALT_BODY {
          const V left = native::held(span.load(rows[r]));
          unrolled<Cols>([&](int s) KOBALT_BODY {
            sums[s][r] = native::fused<T>(left, right[s], sums[s][r]);
          });
        });
      });
      T totals[Cols][larger(height, S::size)];
      unrolled<Cols>([&](int s) KOBALT_BODY {
        gather_totals(sums[s]);
        for (int r = 0; r < height; r += S::size)
          native::store(&totals[s][r], blend.alpha * sums[s][r]);
      });
      const auto each = [&](const auto& f) KOBALT_BODY {
        in_order<height>(smaller(height, c.rows - i), [&](int r) KOBALT_BODY {
          unrolled<Cols>([&](int s) KOBALT_BODY { f(c(i + r, s), totals[s][r]); });
        });
      };
      if (blend.reads_c()) {
        each([&](T& entry, T total) KOBALT_BODY { entry = mul_add(blend.beta, entry, total); });
      } else {
        each([](T& entry, T total) KOBALT_BODY { entry = total; });
      }
    }
  }

  /// The total of x[r] goes to lane r of x[0], or where that has too few lanes, of the next whole
  /// register's first.
  template <int Block = 1>
  KOBALT_HOST_INLINE static void gather_totals(V (&x)[height]) {
    if constexpr (Block < S::size) {
      constexpr std::make_integer_sequence<int, S::size> lanes{};
      if constexpr (Block < height) {
        unrolled<height / Block / 2>([&](int t) KOBALT_BODY {
          V& own = x[2 * Block * t];
          native::exchange_blocks<Block>(own, x[2 * Block * t + Block], lanes);
          own += x[2 * Block * t + Block];
        });
      } else {
        x[0] += native::crossed<Block>(x[0], lanes);
      }
      gather_totals<2 * Block>(x);
    }
  }

  GemmBatch<T> batch_;
  int pitch_;
};

}  // namespace kobalt::impl::inline KOBALT_ABI
