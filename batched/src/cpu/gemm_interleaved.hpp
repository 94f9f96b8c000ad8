// The batched GEMM on a CPU where the batch's own index runs fastest, as in LayoutLeft. A span then
// holds one entry of several products, and nothing has to be packed. The loop over the spans lies
// within a few terms of a tile, so that memory is read in long runs.
#pragma once

#include <algorithm>
#include <array>

#include "kobalt/routine/gemm.hpp"
#include "src/cpu/single/blas.hpp"
#include "src/cpu/single/scratch.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

template <Scalar T>
class InterleavedGemmKernel {
  using S = Span<T>;
  using V = typename S::V;
  static constexpr int side = ComplexNumber<T> ? 2 : 3;  // of a tile
  static constexpr int terms_at_once = 4;                // With more, their lines evict each other.
  static constexpr int line = 64 / sizeof(T);
  static constexpr int widest = 32 * line;

 public:
  int width = line;

  /// It takes whole cache lines, few enough that each thread has some, and one if it must copy.
  InterleavedGemmKernel(const GemmBatch<T>& batch, int threads) : batch_(batch) {
    if (lies_well(batch.a) && lies_well(batch.b))
      width = static_cast<int>(
          std::clamp<std::int64_t>(batch.c.count / threads / line * line, line, widest));
  }

  std::size_t workspace_bytes() const {
    return sizeof(T) * (room_for(batch_.a) + room_for(batch_.b));
  }

  void run(std::int64_t first, std::int64_t last, void* workspace) const {
    if (2 * batch_.c.count <= larger(S::size, 2) && try_along_rows()) return;
    T* const for_a = static_cast<T*>(workspace);
    T* const for_b = for_a + room_for(batch_.a);
    for (std::int64_t next = first; next < last; next += width) {
      const int count = static_cast<int>(smaller<std::int64_t>(width, last - next));
      multiply(interleaved(batch_.a, next, count, for_a, next == first),
               interleaved(batch_.b, next, count, for_b, next == first), matrix_at(batch_.c, next),
               count);
    }
  }

 private:
  bool lies_well(const Batch<const T>& x) const {
    return is_spaced_by(x, 1) || batch_.c.count == 1;
  }
  std::size_t room_for(const Batch<const T>& x) const {
    return lies_well(x) ? 0 : x.rows * x.cols * width;
  }

  /// The first of so many matrices, each of whose entries is followed by the others'. A matrix that
  /// serves them all is copied only at the `start`.
  Matrix<const T> interleaved(const Batch<const T>& x, std::int64_t first, int count, T* room,
                              bool start) const {
    if (lies_well(x)) return matrix_at(x, first);
    const auto [m, n] = shape_of(x);
    const Matrix<T> copy{room, m, n, std::int64_t{n} * width, width};
    for (int t = 0; t < count && (start || !serves_all(x)); ++t)
      copy_matrix(Thread{}, matrix_at(x, first + t),
                  Matrix<T>{room + t, m, n, copy.row_stride, width});
    return copy.as_const();
  }

  void multiply(Matrix<const T> a, Matrix<const T> b, Matrix<T> c, int count) const {
    in_tiles<side>(c.rows, [&](int i, auto rows) {
      in_tiles<side>(c.cols, [&](int j, auto cols) {
        tile<decltype(rows)::value, decltype(cols)::value>(a.from(i, 0), b.from(0, j), c.from(i, j),
                                                           count);
      });
    });
  }

  /// A few products would leave most of each span empty, so theirs lie along the rows of B and C,
  /// where that repays. Each entry is rounded as in a long batch.
  bool try_along_rows() const {
    const int count = static_cast<int>(batch_.c.count);
    const auto [m, n] = shape_of(batch_.c);
    const bool gapless =
        lies_well(batch_.b) && batch_.b.col_stride == count && batch_.c.col_stride == count;
    if (gapless && count == 1 && n > 1) {
      multiply_lone(matrix_at(batch_.a, 0), matrix_at(batch_.b, 0), matrix_at(batch_.c, 0));
    } else if (smaller(smaller(m, n), shape_of(batch_.a).cols) >= 5 * count) {
      for (int t = 0; t < count; ++t) multiply_on_copies(t);
    } else if (gapless && n >= larger(2 * S::size, 16) * (m > 1 ? 2 : 1)) {
      for (int i = 0; i < m; ++i) multiply_woven_row(i, count);
    } else {
      return false;
    }
    return true;
  }

  KOBALT_HOST_KERNEL void multiply_on_copies(int t) const {
    const Scratch<T> b(shape_of(batch_.b), true);
    Blas<T>::copy(matrix_at(batch_.b, t), b);
    on_copy_by_rows(matrix_at(batch_.c, t), batch_.beta != T(0),
                    [&](Matrix<T> c) { multiply_lone(matrix_at(batch_.a, t), b.as_const(), c); });
  }

  /// Row i of all the products is one line, in which they take turns. So do their entries of A, in
  /// each row of `turns`, and a span reads that from whichever product it starts with.
  KOBALT_HOST_KERNEL void multiply_woven_row(int i, int count) const {
    const Matrix<const T> b = matrix_at(batch_.b, 0);
    const Scratch<T> turns({b.rows, S::size + count - 1}, true);
    for (int place = 0; place < turns.cols; ++place) {
      const Vector<const T> row = matrix_at(batch_.a, place % count).row(i);
      for (int k = 0; k < b.rows; ++k) turns(k, place) = row[k];
    }
    const auto sum = [&](const auto... spans) KOBALT_BODY {
      constexpr int many = sizeof...(spans);
      const std::array own{spans...};
      const std::array starts{WholeSpan<T>{spans.first % count}...};
      SpanDot<T> sums[many];
      for (int k = 0; k < b.rows; ++k) {
        unrolled<many>([&](int s) KOBALT_BODY {
          sums[s].add(starts[s].load(turns.row(k).data), own[s].load(b.row(k).data));
        });
      }
      unrolled<many>(
          [&](int s) KOBALT_BODY { finish(own[s], sums[s], matrix_at(batch_.c, 0).row(i).data); });
    };
    const int length = b.cols * count;
    int first = 0;
    const auto whole = [&](int s) { return WholeSpan<T>{first + s * S::size}; };
    for (; first + 4 * S::size <= length; first += 4 * S::size)
      sum(whole(0), whole(1), whole(2), whole(3));
    for (; first < length; first += S::size)
      sum(PartSpan<T>{first, smaller(S::size, length - first)});
  }

  /// For a B and a C with contiguous rows.
  KOBALT_HOST_KERNEL void multiply_lone(Matrix<const T> a, Matrix<const T> b, Matrix<T> c) const {
    in_tiles<4>(c.rows, [&](int i, auto rows) KOBALT_BODY {
      constexpr int height = decltype(rows)::value;
      for_each_span<T>(c.cols, [&](auto span) KOBALT_BODY {
        SpanDot<T> sums[height];
        for (int k = 0; k < a.cols; ++k) {
          const V row = span.load(b.row(k).data);
          unrolled<height>([&](int r) KOBALT_BODY { sums[r].add(S::each(a(i + r, k)), row); });
        }
        unrolled<height>([&](int r) KOBALT_BODY { finish(span, sums[r], c.row(i + r).data); });
      });
    });
  }

  template <int Rows, int Cols>
  KOBALT_HOST_KERNEL void tile(Matrix<const T> a, Matrix<const T> b, Matrix<T> c, int count) const {
    V waiting[widest / S::size][Rows][Cols][parts<T>];
    // A few matrices fill too little of each line to gain by the runs.
    const int stretch = count > line ? terms_at_once : a.cols;
    int first = 0;
    do {
      const int last = smaller(first + stretch, a.cols);
      for_each_span<T>(count, [&](auto span) KOBALT_BODY {
        auto& kept = waiting[span.first / S::size];
        SpanDot<T> sums[Rows][Cols];
        const auto each = [](const auto& f) KOBALT_BODY {
          unrolled<Rows>([&](int r)
                             KOBALT_BODY { unrolled<Cols>([&](int s) KOBALT_BODY { f(r, s); }); });
        };
        if (first > 0)
          each([&](int r, int s)
                   KOBALT_BODY { sums[r][s] = {kept[r][s][0], kept[r][s][parts<T> - 1]}; });
        for (int k = first; k < last; ++k)
          each([&](int r, int s)
                   KOBALT_BODY { sums[r][s].add(span.load(&a(r, k)), span.load(&b(k, s))); });
        if (last < a.cols)
          return each([&](int r, int s) KOBALT_BODY {
            kept[r][s][parts<T> - 1] = sums[r][s].crossed;
            kept[r][s][0] = sums[r][s].straight;
          });
        each([&](int r, int s) KOBALT_BODY { finish(span, sums[r][s], &c(r, s)); });
      });
      first = last;
    } while (first < a.cols);
  }

  template <class Place>
  KOBALT_HOST_INLINE void finish(Place span, const SpanDot<T>& sum, T* c) const {
    V result = S::product(batch_.alpha, sum.each(batch_.conjugate_a, batch_.conjugate_b));
    if (batch_.beta != T(0)) {
      const V old = span.load(c);
      result = S::mul_add(batch_.beta, old, S::times_i(old), result);
    }
    span.store(c, result);
  }

  GemmBatch<T> batch_;
};

}  // namespace kobalt::impl::inline KOBALT_ABI
