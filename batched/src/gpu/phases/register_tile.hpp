// A reduction to two diagonals with the matrix in registers. The threads of a square grid each
// hold every so-manyth entry of every so-manyth row, so all stay busy as the matrix shrinks.
// Vectors pass between them through shared memory.
#pragma once

#include "kobalt/step/reflector.hpp"
#include "kobalt/worker/lane_group.hpp"
#include "src/gpu/phases/state.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// A thread's entry (r, c) is the matrix's (origin + r width + p, origin + c width + q). When a
/// grid's width of steps is done, the entries move up and left. So the first `Live` rows and
/// columns hold all that is left, and one rolled loop serves many steps.
template <Scalar T>
class RegisterTile {
 public:
  static constexpr int own = sizeof(T) > 8 ? 6 : 8;
  static constexpr int widest_grid = 16;
  static constexpr int most_rows = widest_grid * own;
  /// A thread's part of a vector. In shared memory, its odd length spreads the banks.
  using Part = T[own + 1];
  static constexpr int vectors = 4;

  Matrix<T> a;  ///< where the reflectors go; it has no rows if the threads have no matrix
  T x[own][own];
  int origin = 0;
  int p;
  int q;

  /// The grid is 2^`shift` wide.
  __device__ RegisterTile(void* shared, int shift)
      : p((vector_lane() >> shift) & ((1 << shift) - 1)),
        q(vector_lane() & ((1 << shift) - 1)),
        shift_(shift),
        partial_(static_cast<Part*>(shared) + (vector_lane() >> 2 * shift << 2 * shift)),
        passed_(static_cast<Part*>(shared) + vector_length() +
                (vector_lane() >> 2 * shift << shift)) {}

  static std::size_t shared_bytes(int threads, int shift) {
    return sizeof(Part) * (threads + vectors * (threads >> shift));
  }

  __device__ __forceinline__ int width() const { return 1 << shift_; }
  __device__ __forceinline__ int row(int r) const { return origin + (r << shift_) + p; }
  __device__ __forceinline__ int column(int c) const { return origin + (c << shift_) + q; }
  __device__ __forceinline__ bool leads() const { return p == 0 && q == 0 && a.rows > 0; }

  /// Of a vector that is being passed, the part of those threads that have this p, or this q.
  __device__ __forceinline__ Part& part(int vector, int line) const {
    return passed_[vector * (vector_length() >> shift_) + line];
  }
  __device__ __forceinline__ T& entry(int vector, int i) const {
    return part(vector, i & (width() - 1))[(i - origin) >> shift_];
  }

  __device__ __forceinline__ void load() {
    unrolled<own * own>([&](int t) {
      const int i = row(t / own);
      const int j = column(t % own);
      x[t / own][t % own] = i < a.rows && j < a.cols ? a(i, j) : T(0);
    });
  }
  template <int Live>
  __device__ __forceinline__ void advance() {
    unrolled<Live * Live>([&](int t) {
      const bool inner = t / Live + 1 < Live && t % Live + 1 < Live;
      x[t / Live][t % Live] = inner ? x[(t / Live + 1) % own][(t % Live + 1) % own] : T(0);
    });
    origin += width();
  }

  /// Passes column k. A barrier must follow.
  template <int Live>
  __device__ __forceinline__ void pass_column(int k, int vector) const {
    if (column(0) == k) unrolled<Live>([&](int r) { part(vector, p)[r] = x[r][0]; });
  }

  /// The part of a vector for that line, with zeros up to entry `head`.
  template <int Live>
  __device__ __forceinline__ void take_tail(int vector, int line, int head, T (&to)[Live]) const {
    unrolled<Live>([&](int t) {
      to[t] = t < 2 && origin + (t << shift_) + line <= head ? T(0) : part(vector, line)[t];
    });
  }
  /// Turns that into the part of a reflector.
  template <int Live>
  __device__ __forceinline__ void scale_tail(const T& scale, int line, int head,
                                             T (&v)[Live]) const {
    unrolled<Live>([&](int t) {
      v[t] = t < 2 && origin + (t << shift_) + line == head ? T(1) : product(scale, v[t]);
    });
  }
  /// The reflector that takes a vector, from entry `head` on, to that entry. `v` becomes its part
  /// for the thread's columns.
  template <int Live>
  __device__ __forceinline__ Reflector<T> reflector_of(int vector, int head, T (&v)[Live]) const {
    take_tail(vector, q, head, v);
    Real<T> tail2 = 0;
    unrolled<Live>([&](int c) { tail2 = add_abs2(v[c], tail2); });
    const Reflector<T> h = make_reflector(entry(vector, head), along_row(tail2));
    scale_tail(h.scale, q, head, v);
    return h;
  }
  /// Writes that to a row or a column of the matrix, with tau at its head.
  template <int Live>
  __device__ __forceinline__ void keep(const T (&v)[Live], const T& tau, int head,
                                       Vector<T> to) const {
    if (p != 0 || a.rows == 0) return;
    unrolled<Live>([&](int c) {
      if (const int j = column(c); j >= head && j < to.size) to[j] = j == head ? tau : v[c];
    });
  }

  /// The sum over the threads that have the same p.
  template <class X>
  __device__ __forceinline__ X along_row(X value) const {
    const LaneGroup<warp_size> warp;
    KOBALT_NO_UNROLL
    for (int bit = 1; bit < width(); bit *= 2) value = value + warp.from(warp.lane() ^ bit, value);
    return value;
  }

  /// The thread's terms of the sums along its rows, or down its columns.
  __device__ __forceinline__ Part& terms() const { return partial_[(p << shift_) + q]; }
  /// f(r, sum) for the rows of this p, once each. They share a warp, so it needs no barrier.
  template <int Live, class F>
  __device__ __forceinline__ void each_row_sum(const F& f) const {
    LaneGroup<warp_size>{}.sync();
    KOBALT_NO_UNROLL
    for (int r = q; r < Live; r += width()) f(r, total(p << shift_, 1, r));
  }
  /// f(c, sum) for the columns of this q, once each.
  template <int Live, class F>
  __device__ __forceinline__ void each_column_sum(const F& f) const {
    __syncthreads();
    KOBALT_NO_UNROLL
    for (int c = p; c < Live; c += width()) f(c, total(q, width(), c));
  }

 private:
  __device__ __forceinline__ T total(int first, int stride, int t) const {
    T sums[2] = {};
#pragma unroll 4
    for (int s = 0; s < width(); s += 2)
      unrolled<2>([&](int u) { sums[u] = sums[u] + partial_[first + (s + u) * stride][t]; });
    return sums[0] + sums[1];
  }

  int shift_;
  Part* partial_;
  Part* passed_;
};

/// The steps from `first` on. All matrices of a block have one shape, and so share its barriers.
template <Scalar T, class Method>
struct TileReductionKernel {
  using Tile = RegisterTile<T>;
  static constexpr int max_threads = Tile::widest_grid * Tile::widest_grid;
  static constexpr int min_blocks = sizeof(T) == 4 ? 2 : 1;
  Reduction<T> x;
  int first;
  int shift = 1;

  TileReductionKernel(const Reduction<T>& reduction, int first_step)
      : x(reduction), first(first_step) {
    while (x.a.rows - first > (std::int64_t{Tile::own} << shift)) ++shift;
  }

  Grid grid() const {
    const int threads = larger(1 << 2 * shift, warp_size);
    return {tasks_for(x.a.count, threads >> 2 * shift), threads,
            Tile::shared_bytes(threads, shift)};
  }

  __device__ void operator()(std::int64_t task, void* shared) const {
    const std::int64_t wanted = (task * vector_length() + vector_lane()) >> 2 * shift;
    const std::int64_t b = smaller(wanted, x.a.count - 1);
    Tile tile(shared, shift);
    tile.a = matrix_at(x.a, b).from(first, first);
    const Shape shape = tile.a.shape();
    if (wanted != b || x.is_left(b)) tile.a.rows = 0;
    if (__syncthreads_or(tile.a.rows) == 0) return;
    tile.load();
    const Diagonals<Real<T>> all = x.diagonals_at(b);
    run<Tile::own>(tile, shape, {all.d.from(first), all.e.from(first)});
  }

 private:
  template <int Live>
  __device__ __forceinline__ static void run(Tile& tile, Shape shape,
                                             const Diagonals<Real<T>>& diagonals) {
    KOBALT_NO_UNROLL
    while (shape.cols > tile.origin && shape.rows - tile.origin > (Live - 2) * tile.width()) {
      KOBALT_NO_UNROLL
      for (int k = tile.origin; k < smaller(tile.origin + tile.width(), shape.cols); ++k)
        Method::template step<Live>(tile, k, diagonals);
      tile.template advance<Live>();
    }
    if constexpr (Live > 2) run<Live - 2>(tile, shape, diagonals);
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
