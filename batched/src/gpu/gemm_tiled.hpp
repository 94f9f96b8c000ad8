// GEMM through shared memory. A block takes a tile of C in each of a few matrices, and every 32
// threads a `Side` x `Side` part of one, on the tensor cores where they take the type. Elsewhere
// those threads share nothing but the block's barriers, so they may be half of a wavefront.
#pragma once

#include "kobalt/kernel/mma.hpp"
#include "kobalt/routine/gemm.hpp"
#include "src/gpu/gemm_panel.hpp"
#include "src/gpu/launch.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// The products are formed in `Factor`, which may be wider than `In`.
template <class In, int Side, class Factor = In>
class TiledGemmKernel {
  using T = Accumulator<In>;
  static constexpr int down = Side / 8;    // rows of C a lane: g, g + 8, ...
  static constexpr int across = Side / 8;  // pairs of columns
  static constexpr int lanes = 32;         // of a part
  static_assert(lanes == warp_size || !mma::takes<Factor>);
  using Sums = Accumulator<Factor>[down / 2][across][4];

 public:
  static constexpr int max_threads = Side == 16 ? 512 : 256;
  static constexpr int min_blocks = (Side == 16 ? sizeof(In) : sizeof(Factor)) > 8 ? 1 : 2;

  /// C must not be empty.
  TiledGemmKernel(const GemmBatch<In>& batch, std::size_t shared_limit) : batch_(batch) {
    const Shape c = shape_of(batch.c);
    const auto parts = [](int extent, int most) {
      return smaller((extent - 1) / Side + 1, most / Side);
    };
    // Where the products take long, a taller block would have no other to work while it loads.
    constexpr bool slow = sizeof(In) > 8 || (Side == 32 && sizeof(Factor) > sizeof(In));
    const int tallest = (slow ? 2 : 4) * Side;
    parts_across_ = Divider(parts(c.cols, 64));
    parts_ = Divider(parts(c.rows, tallest) * parts_across_.divisor());
    tile_ = {smaller(c.rows, parts(c.rows, tallest) * Side), smaller(c.cols, 64)};
    tiles_across_ = tasks_for(c.cols, tile_.cols);
    tiles_ = tasks_for(c.rows, tile_.rows) * tiles_across_;
    matrices_ = larger((Side == 16 ? 4 : 2) / parts_.divisor(), 1);
    if (const int threads = lanes * matrices_ * parts_.divisor();
        threads % warp_size != 0 && 2 * threads <= max_threads)
      matrices_ *= 2;
    set_depth(64);
    // Copies of less than 16 bytes wait in the L1 cache, which has what shared memory leaves.
    if (std::same_as<In, double> && Side == 32 && !(a_.is_aligned() && b_.is_aligned()))
      set_depth(32);
    for (const int depth : {32, 16}) {  // Two blocks should share a multiprocessor.
      if (2 * grid().shared_bytes > shared_limit) set_depth(depth);
    }
    paired_ = sizeof(T) <= 8 && batch.c.col_stride == 1 &&
              reinterpret_cast<std::uintptr_t>(batch.c.data) % (2 * sizeof(T)) == 0 &&
              (batch.c.cols | batch.c.row_stride | batch.c.batch_stride) % 2 == 0;
  }

  bool stores_pairs() const { return paired_; }

  Grid grid() const {
    return {tasks_for(batch_.c.count, matrices_) * tiles_, lanes * matrices_ * parts_.divisor(),
            sizeof(In) * (matrices_ * (a_.room() + b_.room()) + Side)};
  }

  __device__ void operator()(std::int64_t task, void* shared) const {
    Shape corner{0, 0};
    if (tiles_ > 1) {
      const std::int64_t tile = task % tiles_;
      corner = {static_cast<int>(tile / tiles_across_) * tile_.rows,
                static_cast<int>(tile % tiles_across_) * tile_.cols};
      task /= tiles_;
    }
    int part = static_cast<int>(threadIdx.x) / lanes;
    const int own = parts_.split(part);
    const int thread = lanes * part + static_cast<int>(threadIdx.x) % lanes;
    const std::int64_t index = task * matrices_ + own;
    const int top = parts_across_.split(part) * Side;
    const int left = part * Side;

    const Shape c = shape_of(batch_.c);
    const Shape filled{smaller(tile_.rows, c.rows - corner.rows) - top,
                       smaller(tile_.cols, c.cols - corner.cols) - left};
    const bool at_work = index < batch_.c.count && filled.rows > 0 && filled.cols > 0;
    In* const a = static_cast<In*>(shared) + own * (a_.room() + b_.room());
    In* const b = a + a_.room();

    Sums sums = {};
    const int terms = shape_of(batch_.a).cols;
    for (int k = 0; k < terms; k += depth_) {
      if (k > 0) __syncthreads();
      if (index < batch_.c.count) {
        a_.load(a, index, corner.rows, k, thread);
        b_.load(b, index, corner.cols, k, thread);
      }
      finish_copies();
      __syncthreads();
      if (!at_work) continue;
      const Share share{a + a_.skew(index, corner.rows, k) + top * a_.line_stride(),
                        b + b_.skew(index, corner.cols, k) + left * b_.line_stride(), filled,
                        smaller(depth_, terms - k)};
      a_.is_deep() && !b_.is_deep() ? accumulate<true>(sums, share)
                                    : accumulate<false>(sums, share);
    }
    if (at_work)
      store(sums, matrix_at(batch_.c, index).from(corner.rows + top, corner.cols + left));
  }

 private:
  /// One part's inputs in shared memory.
  struct Share {
    const In* a;
    const In* b;
    Shape filled;
    int depth;
  };

  void set_depth(int most) {
    depth_ = smaller(larger(shape_of(batch_.a).cols, 1), most);
    a_ = Panel<In>(batch_.a, tile_.rows, depth_, lanes * parts_.divisor());
    b_ = Panel<In>(transpose_each(batch_.b), tile_.cols, depth_, lanes * parts_.divisor());
  }

  __device__ static int lane_row() { return static_cast<int>(threadIdx.x) % lanes / 4; }
  __device__ static int lane_col() { return static_cast<int>(threadIdx.x) % 4; }

  /// The column, among 8, of a lane's first or second sum. If it cannot store both at once, then
  /// the four lanes of a row write four neighbours each time.
  __device__ int column(int lane, int second) const {
    return paired_ ? 2 * lane + second : lane + 4 * second;
  }

  /// A lane's run of entries of a line, with zeros from `end` on if `Last`.
  template <bool Last>
  __device__ static mma::Fragment<Factor> fragment(const In* line, int stride, int k, int end,
                                                   bool conjugated) {
    if constexpr (mma::run<In> == 1) {
      return static_cast<Factor>(Last && k >= end ? In(0) : widened(line[k * stride], conjugated));
    } else {
      using Bits = std::conditional_t<sizeof(In) == 1, std::uint8_t, std::uint16_t>;
      const auto* const bits = reinterpret_cast<const Bits*>(line);
      std::uint32_t packed = 0;
      unrolled<mma::run<In>>([&](int t) {
        if (!Last || k + t < end)
          packed |= std::uint32_t{bits[(k + t) * stride]} << 8 * sizeof(In) * t;
      });
      return packed;
    }
  }

  /// `ByRows` says that A and B lie row by row, which makes most offsets constants.
  template <bool ByRows>
  __device__ void accumulate(Sums& sums, const Share& share) const {
    // A line beyond the matrix repeats the last one, or is whatever follows it in the row, for
    // which the block has `Side` entries to spare. What such lines yield is not stored.
    const auto a_line = [&](int i) {
      return share.a + smaller(i, share.filled.rows - 1) * a_.line_stride();
    };
    const auto b_line = [&](int j) {
      return share.b + (ByRows ? j : smaller(j, share.filled.cols - 1) * b_.line_stride());
    };
    const int a_step = ByRows ? 1 : a_.depth_stride();
    const int depth = share.depth;
    const In* a[down];
    unrolled<down>([&](int r) { a[r] = a_line(8 * r + lane_row()); });
    if constexpr (mma::takes<Factor>) {
      const In* b[across];
      unrolled<across>(
          [&](int s) { b[s] = b_line(8 * s + column(lane_row() / 2, lane_row() % 2)); });
      const auto step = [&](int first, auto last) {
        constexpr bool is_last = decltype(last)::value;
        const int k = first + lane_col() * mma::run<In>;
        mma::Fragment<Factor> left[down];
        unrolled<down>([&](int r) {
          left[r] = fragment<is_last>(a[r], a_step, k, depth, batch_.conjugate_a);
        });
        unrolled<across>([&](int s) {
          const auto right =
              fragment<is_last>(b[s], b_.depth_stride(), k, depth, batch_.conjugate_b);
          unrolled<down / 2>([&](int r) {
            mma::add_product<Factor>(sums[r][s], left[2 * r], left[2 * r + 1], right);
          });
        });
      };
      constexpr int stride = 4 * mma::run<In>;
      int k = 0;
      constexpr int together = ByRows ? 2 : 1;
#pragma unroll together
      for (; k + stride <= depth; k += stride) step(k, std::false_type{});
      if (k < depth) step(k, std::true_type{});
    } else {
      const In* b[2 * across];
      unrolled<2 * across>([&](int s) { b[s] = b_line(8 * (s / 2) + column(lane_col(), s % 2)); });
      constexpr int together = ByRows ? 4 : 1;
#pragma unroll together
      for (int k = 0; k < depth; ++k) {
        T left[down];
        unrolled<down>([&](int r) { left[r] = widened(a[r][k * a_step], batch_.conjugate_a); });
        unrolled<2 * across>([&](int s) {
          const T right = widened(b[s][k * b_.depth_stride()], batch_.conjugate_b);
          unrolled<down>([&](int r) {
            T& sum = sums[r / 2][s / 2][2 * (r % 2) + s % 2];
            sum = mul_add(left[r], right, sum);
          });
        });
      }
    }
  }

  __device__ void store(const Sums& sums, Matrix<T> c) const {
    struct alignas(sizeof(T) <= 8 ? 2 * sizeof(T) : alignof(T)) Pair {
      T at[2];
    };
    const Blend<T> blend{batch_.alpha, batch_.beta};
    const Matrix<T> own = c.from(lane_row(), column(lane_col(), 0));
    // put(the first entry's place, its column in `own`, the two sums) for each pair in the matrix
    const auto each_pair = [&](std::int64_t col_stride, const auto& put) {
      T* row = own.data;
      unrolled<down>([&](int r) {
        unrolled<across>([&](int s) {
          const auto* const wide = &sums[r / 2][s][2 * (r % 2)];
          const T pair[2] = {static_cast<T>(wide[0]), static_cast<T>(wide[1])};
          if (8 * r < own.rows && 8 * s < own.cols) put(row + 8 * s * col_stride, 8 * s, pair);
        });
        row += 8 * own.row_stride;
      });
    };
    if (paired_) {
      each_pair(1, [&](T* entry, int, const T* sum) {
        Pair pair = {};
        if (blend.reads_c()) pair = *reinterpret_cast<Pair*>(entry);
        unrolled<2>([&](int t) { blend.into(&pair.at[t], sum[t]); });
        *reinterpret_cast<Pair*>(entry) = pair;
      });
    } else if (own.col_stride == 1 && !blend.reads_c()) {
      each_pair(1, [&](T* entry, int j, const T* sum) {
        entry[0] = blend.alpha * sum[0];
        if (j + 4 < own.cols) entry[4] = blend.alpha * sum[1];
      });
    } else {
      each_pair(own.col_stride, [&](T* entry, int j, const T* sum) {
        blend.into(&entry[0], sum[0]);
        if (j + 4 < own.cols) blend.into(&entry[4 * own.col_stride], sum[1]);
      });
    }
  }

  GemmBatch<In> batch_;
  Panel<In> a_;
  Panel<In> b_;
  Shape tile_{};
  std::int64_t tiles_ = 0;  // of one matrix
  std::int64_t tiles_across_ = 0;
  Divider parts_;  // of one tile
  Divider parts_across_;
  int matrices_ = 0;  // of one block
  int depth_ = 0;     // values of k in shared memory at once
  bool paired_ = false;
};

template <class In, int Side, class Factor = In>
inline constexpr std::type_identity<TiledGemmKernel<In, Side, Factor>> tiled;

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
