// GEMM through shared memory. A block takes a tile of C in each of a few matrices, and every 32
// threads a `Side` x `Side` part of one, on the tensor cores where they take the type. Elsewhere
// those threads share nothing but the block's barriers, so they may be half of a wavefront.
#pragma once

#include "kobalt/kernel/mma.hpp"
#include "kobalt/routine/gemm.hpp"
#include "src/gpu/gemm_panel.hpp"
#include "src/gpu/gemm_part.hpp"
#include "src/gpu/launch.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// The products are formed in `Factor`, which may be wider than `In`.
///
/// The `Odd` form is for operands whose lines have an odd length and no gap between them. It moves
/// each tile as one `PackedRange`, with no padding, so C too passes through shared memory.
template <class In, int Side, class Factor = In, bool Odd = false>
class TiledGemmKernel {
  using T = Accumulator<In>;
  using Own = Part<T, Side, Odd>;
  static constexpr int down = Own::down;
  static constexpr int across = Own::across;
  static constexpr int lanes = Own::lanes;
  static_assert(lanes == warp_size || !mma::takes<Factor>);
  using Sums = typename Own::template Sums<Accumulator<Factor>>;

 public:
  static constexpr int max_threads = Side == 16 ? 512 : 256;
  static constexpr int min_blocks =
      Odd && sizeof(In) < 4 ? 3 : ((Side == 16 ? sizeof(In) : sizeof(Factor)) > 8 ? 1 : 2);

  /// C must not be empty.
  TiledGemmKernel(const GemmBatch<In>& batch, std::size_t shared_limit)
      : batch_(batch), part_(batch.c) {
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
    if (!Odd && std::same_as<In, double> && Side == 32 && !(a_.is_aligned() && b_.is_aligned()))
      set_depth(32);
    for (const int depth : {32, 16}) {  // Two blocks should share a multiprocessor.
      if (2 * grid().shared_bytes > shared_limit) set_depth(depth);
    }
  }

  bool stores_pairs() const { return part_.stores_pairs(); }

  bool serves() const
    requires Odd
  {
    const Batch<T>& c = batch_.c;
    return a_.is_odd_range() && b_.is_odd_range() && c.col_stride == 1 &&
           c.row_stride == tile_.cols && tiles_across_ == 1 &&
           reinterpret_cast<std::uintptr_t>(c.data) % sizeof(T) == 0;
  }

  Grid grid() const {
    return {tasks_for(batch_.c.count, matrices_) * tiles_, lanes * matrices_ * parts_.divisor(),
            larger(sizeof(In) * (matrices_ * (a_.shared_size() + b_.shared_size()) + Side),
                   Odd ? sizeof(T) * matrices_ * stage_size() : 0)};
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
    In* const a = static_cast<In*>(shared) + own * (a_.shared_size() + b_.shared_size());
    In* const b = a + a_.shared_size();

    Sums sums = {};
    const int terms = shape_of(batch_.a).cols;
    for (int k = 0; k < terms; k += depth_) {
      if (k > 0) __syncthreads();
      if (index < batch_.c.count) {
        const auto of_a = a_.load(a, index, corner.rows, k, thread);
        b_.load(b, index, corner.cols, k, thread).store();
        of_a.store();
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
    const Blend<T> blend{batch_.alpha, batch_.beta};
    if constexpr (Odd) {
      T* const to = &matrix_at(batch_.c, smaller(index, batch_.c.count - 1))(corner.rows, 0);
      T* const stage = static_cast<T*>(shared) + own * stage_size() + PackedRange<T>::skew(to);
      const Matrix<T> staged{stage, filled.rows + top, c.cols, c.cols, 1};
      __syncthreads();
      if (at_work) part_.stage(sums, staged.from(top, left));
      __syncthreads();
      if (index < batch_.c.count)
        store_stretch(stage, blend, to, staged.rows * c.cols, thread, lanes * parts_.divisor());
    } else if (at_work) {
      part_.store(sums, blend,
                  matrix_at(batch_.c, index).from(corner.rows + top, corner.cols + left));
    }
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
    a_ = {batch_.a, tile_.rows, depth_, lanes * parts_.divisor()};
    b_ = {transpose_each(batch_.b), tile_.cols, depth_, lanes * parts_.divisor(), true};
  }

  __host__ __device__ int stage_size() const {
    return PackedRange<T>::shared_size(tile_.rows * tile_.cols);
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
    unrolled<down>([&](int r) { a[r] = a_line(Own::row(r)); });
    if constexpr (mma::takes<Factor>) {
      const In* b[across];
      unrolled<across>(
          [&](int s) { b[s] = b_line(part_.col(s, Own::lane_row() / 2, Own::lane_row() % 2)); });
      const auto step = [&](int first, auto last) {
        constexpr bool is_last = decltype(last)::value;
        const int k = first + Own::lane_col() * mma::run<In>;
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
      unrolled<2 * across>([&](int s) { b[s] = b_line(part_.col(s / 2, Own::lane_col(), s % 2)); });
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

  GemmBatch<In> batch_;
  Own part_;
  Panel<In, Odd> a_;
  Panel<In, Odd> b_;
  Shape tile_{};
  std::int64_t tiles_ = 0;  // of one matrix
  std::int64_t tiles_across_ = 0;
  Divider parts_;  // of one tile
  Divider parts_across_;
  int matrices_ = 0;  // of one block
  int depth_ = 0;     // values of k in shared memory at once
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
