// A block reduces a matrix to two diagonals in one pass over its rows for each step, where the
// general code makes four. A warp takes a row at a time, gives it the step's reflectors,
// and adds it to the sums that the next step's reflector needs.
// Van Zee, van de Geijn, Quintana-Orti and Elizondo, ACM Trans. Math. Software 39 (2012).
#pragma once

#include <algorithm>

#include "kobalt/worker/block.hpp"
#include "src/gpu/phases/register_tile.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// One block's state, for a matrix of which each lane of a warp has up to `Own` columns.
template <Scalar T, int Own>
struct RowPasses {
  /// A lane's entries of a row.
  using Part = T[Own];

  LaneGroup<warp_size> warp;
  Matrix<T> a;
  /// Each warp's share of the next column's products with every column.
  Matrix<T> sums;
  /// Two rows that pass from one thread to the others.
  Matrix<T> passed;

  /// f(which of a lane's entries, its column)
  template <class F>
  __device__ void each_own(const F& f) const {
    unrolled<Own>([&](int c) { f(c, c * warp_size + warp.lane()); });
  }
  __device__ bool is_after(int k, int j) const { return j > k && j < a.cols; }

  template <class X>
  __device__ X over_row(const X& x) const {
    return sum_across<1, warp_size>(warp, x);
  }
  __device__ T total(int j) const {
    return Thread{}.sum<T>(sums.rows, [&](int own, T& sum) { sum = sum + sums(own, j); });
  }

  /// Each row i > k goes through `update(i, x, head, next)`, with its entries x after column k,
  /// that in column k, and a copy of that in column k + 1. The sums then take the rows after k +
  /// `lead`.
  template <class Update>
  __device__ void pass(int k, int lead, const Update& update) const {
    const int own = vector_lane() / warp_size;
    Part products = {};
    const auto load = [&](int i) {
      Row row{};
      const T* const from = a.row(smaller(i, a.rows - 1)).data;
      each_own([&](int c, int j) { row.x[c] = is_after(k, j) ? from[j] : T(0); });
      if (k >= 0) row.head = from[k];
      if (k + 1 < a.cols) row.next = from[k + 1];
      return row;
    };
    Row coming;
    if (looks_ahead && k + 1 + own < a.rows) coming = load(k + 1 + own);
    for (int i = k + 1 + own; i < a.rows; i += sums.rows) {
      Row row = looks_ahead ? coming : load(i);
      if (looks_ahead && i + sums.rows < a.rows) coming = load(i + sums.rows);
      update(i, row.x, row.head, row.next);
      const T factor = i > k + lead ? conjugate(row.next) : T(0);
      T* const to = a.row(i).data;
      warp.sync();
      each_own([&](int c, int j) {
        products[c] = mul_add(factor, row.x[c], products[c]);
        if (is_after(k, j)) to[j] = row.x[c];
      });
      if (k >= 0 && warp.lane() == 0) to[k] = row.head;
    }
    each_own([&](int c, int j) { sums(own, j) = products[c]; });
    __syncthreads();
  }

 private:
  /// A warp loads its next row while it works on one, if it has the registers.
  static constexpr bool looks_ahead = sizeof(Part) <= 128;
  struct Row {
    Part x;
    T head;
    T next;
  };
};

/// The first steps, on the matrix where it lies.
template <Scalar T, class Method, int Own>
struct RowPassKernel {
  static constexpr int max_threads = sizeof(T) * Own > 64 ? 256 : 512;
  static constexpr int min_blocks = 1;
  static constexpr int widest = warp_size * Own;
  Reduction<T> x;
  int steps;

  Grid grid() const {
    return {x.a.count, max_threads, sizeof(T) * (max_threads / warp_size + 2) * widest};
  }

  __device__ void operator()(std::int64_t b, void* shared) const {
    if (x.is_left(b)) return;
    constexpr int warps = max_threads / warp_size;
    const Matrix<T> sums{static_cast<T*>(shared), warps, widest, widest, 1};
    const RowPasses<T, Own> passes{{}, matrix_at(x.a, b), sums, sums.block(warps, 0, 2, widest)};
    Method::reduce(passes, x.diagonals_at(b), steps);
  }
};

/// For a matrix too wide for that, all steps by the general code.
template <Scalar T, class Method>
struct WideReductionKernel {
  static constexpr int max_threads = 512;
  static constexpr int min_blocks = 1;
  Reduction<T> x;

  __device__ void operator()(std::int64_t b, void* /*shared*/) const {
    if (!x.is_left(b)) Method::general(matrix_at(x.a, b), x.diagonals_at(b));
  }
};

/// As soon as what is left of the matrix fits in a block's registers, the reduction goes on there.
template <class Method, Scalar T>
void launch_reduction(const char* label, const Space& space, const Reduction<T>& x) {
  const auto [m, n] = shape_of(x.a);
  const int in_memory = std::clamp(m - RegisterTile<T>::most_rows, 0, n);
  const auto try_passes = [&, cols = n](const auto& kernel) {
    return cols <= kernel.widest && launch_if_fits(label, space, kernel.grid(), kernel);
  };
  if (in_memory > 0 && !try_passes(RowPassKernel<T, Method, 256 / warp_size>{x, in_memory}) &&
      !try_passes(RowPassKernel<T, Method, 512 / warp_size>{x, in_memory})) {
    using Wide = WideReductionKernel<T, Method>;
    return launch(label, space, {x.a.count, Wide::max_threads}, Wide{x});
  }
  if (in_memory == n) return;
  const TileReductionKernel<T, Method> kernel(x, in_memory);
  launch(label, space, kernel.grid(), kernel);
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
