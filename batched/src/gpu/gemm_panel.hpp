// Copying a block's share of a GEMM input into shared memory, in the order in which it is stored.
#pragma once

#include "kobalt/core/batch.hpp"
#include "kobalt/kernel/async_copy.hpp"
#include "kobalt/worker/loops.hpp"
#include "src/gpu/divider.hpp"
#include "src/gpu/packed_range.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// Tiles of `lines` x `depth` from a batch of A or of B transposed. `threads` threads load one.
/// An `Odd` panel serves only where it `is_odd_range`.
template <class In, bool Odd = false>
class Panel {
 public:
  Panel() = default;

  /// `spaced` says that neighbouring rows of lanes may read lines that are four apart, as B's are.
  Panel(const Batch<const In>& batch, int lines, int depth, int threads, bool spaced = false)
      : deep_(batch.rows == 1 || (batch.cols > 1 && batch.col_stride <= batch.row_stride)),
        batch_(deep_ ? batch : transpose_each(batch)),
        tile_(deep_ ? Shape{lines, depth} : Shape{depth, lines}) {
    const auto address =
        static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(batch.data) % 16);
    const std::int64_t sizes =
        tile_.cols | batch_.cols | batch_.row_stride | batch_.batch_stride | address / size;
    if (batch_.col_stride == 1 && address % size == 0) {
      while (unit_ * size < 16 && sizes % (2 * unit_) == 0) unit_ *= 2;
    }
    if (unit_ * size < 4) unit_ = 1;
    in_parts_ = address % size != 0;
    along_row_ = Divider(smaller(tile_.cols / unit_, threads));
    rows_a_turn_ = threads / along_row_.divisor();
    // An odd multiple of this many entries spreads a fragment's rows over all banks.
    const int quantum = size < 4 ? 16 / size : (size == 16 && spaced ? 1 : 4);
    pitch_ = ((tile_.cols + quantum - 1) / quantum | 1) * quantum;
    // The bank conflicts of unpadded rows cost less than copying entries singly.
    flat_ = (Odd || unit_ * size < 4) && batch_.col_stride == 1 && tile_.cols == batch_.cols &&
            batch_.row_stride == batch_.cols;
    threads_ = threads;
    if (flat_) pitch_ = tile_.cols;
    shared_size_ = flat_ ? PackedRange<In>::shared_size(tile_.rows * pitch_) : tile_.rows * pitch_;
  }

  bool is_aligned() const { return unit_ == word; }
  bool is_odd_range() const { return flat_ && pitch_ % 2 == 1 && !in_parts_; }
  /// The bytes that each copy moves, and to which both its ends must be aligned.
  __host__ __device__ int copy_bytes() const {
    return may_straddle && in_parts_ ? size / 2 : unit_ * size;
  }

  /// Entries of shared memory for one tile, and the strides within them.
  __host__ __device__ int shared_size() const { return shared_size_; }
  __device__ int line_stride() const { return deep_ ? pitch_ : 1; }
  __device__ int depth_stride() const { return deep_ ? 1 : pitch_; }
  __device__ bool is_deep() const { return deep_; }

  /// How far into its place the tile at (line, k) of matrix b starts.
  __device__ int skew(std::int64_t b, int line, int k) const {
    return is_flat() ? PackedRange<In>::skew(rest_of(b, line, k).data) : 0;
  }

  /// An entry too narrow for an asynchronous copy. To store it, a thread must wait for its load.
  struct Loose {
    In* to = nullptr;
    In value{};
    __device__ void store() const {
      if (size < 4 && to != nullptr) *to = value;
    }
  };

  /// Starts to copy that tile. What lies outside the matrix stays unset.
  __device__ Loose load(In* to, std::int64_t b, int line, int k, int thread) const {
    const Matrix<const In> rest = rest_of(b, line, k);
    const int rows = smaller(rest.rows, tile_.rows);
    if (is_flat()) return copy_flat(to, rest.data, rows * tile_.cols, thread);
    const int top = along_row_.split(thread);
    if (top >= rows_a_turn_) return {};
    KOBALT_NO_UNROLL
    for (int j = thread * unit_; j < smaller(rest.cols, tile_.cols);
         j += along_row_.divisor() * unit_) {
      const Run run{to + top * pitch_ + j, &rest(top, j), rows_a_turn_ * pitch_,
                    rows_a_turn_ * rest.row_stride, rows - top};
      if constexpr (may_straddle) {
        if (in_parts_) {
          copy<size / 2, 2>(run);
          continue;
        }
      }
      const int bytes = copy_bytes();
      if (bytes == 16) copy<16>(run);
      if (size <= 8 && bytes == 8) copy<8>(run);
      if (size <= 4 && bytes == 4) copy<4>(run);
      if (size < 4 && bytes < 4) copy_singly(run);
    }
    return {};
  }

 private:
  static constexpr int size = sizeof(In);
  static constexpr int word = word_size<In>;
  /// Kokkos can be built so that a complex number is aligned only as its parts are.
  static constexpr bool may_straddle = alignof(In) < size;

  /// A thread's units down one column of the tile.
  struct Run {
    In* to;
    const In* from;
    int to_step;
    std::int64_t from_step;
    int rows;
  };

  __device__ bool is_flat() const { return Odd || (size < 4 && flat_); }
  __device__ Matrix<const In> rest_of(std::int64_t b, int line, int k) const {
    return matrix_at(batch_, b).from(deep_ ? line : k, deep_ ? k : line);
  }

  template <int Bytes, int Count = 1>
  __device__ void copy(Run run) const {
    KOBALT_NO_UNROLL
    for (; run.rows > 0;
         run.rows -= rows_a_turn_, run.to += run.to_step, run.from += run.from_step) {
      for (int at = 0; at < Count * Bytes; at += Bytes)
        start_copy<Bytes>(reinterpret_cast<char*>(run.to) + at,
                          reinterpret_cast<const char*>(run.from) + at);
    }
  }

  /// Rows that follow each other go as one range, placed so that its whole words stay aligned.
  __device__ Loose copy_flat(In* to, const In* from, int count, int thread) const {
    to += PackedRange<In>::skew(from);
    const int loose = PackedRange<In>{from, count}.each_word(
        thread, threads_, [&](int t) { start_copy<16>(to + t, from + t); });
    if (loose >= count) return {};
    if constexpr (size >= 4) start_copy<size>(to + loose, from + loose);
    return size < 4 ? Loose{to + loose, from[loose]} : Loose{};
  }

  /// No copy of less than 4 bytes is asynchronous, so a thread makes many loads before it stores.
  __device__ void copy_singly(Run run) const {
    constexpr int together = 16;
    for (; run.rows > 0; run.rows -= together * rows_a_turn_) {
      In values[together] = {};
      unrolled<together>([&](int u) {
        if (u * rows_a_turn_ < run.rows) values[u] = *run.from;
        run.from += run.from_step;
      });
      unrolled<together>([&](int u) {
        if (u * rows_a_turn_ < run.rows) *run.to = values[u];
        run.to += run.to_step;
      });
    }
  }

  bool deep_ = true;       // k is the faster index
  Batch<const In> batch_;  // turned so that its columns are the faster index,
  Shape tile_{};           // and this likewise
  Divider along_row_;      // threads along a row
  int rows_a_turn_ = 1;
  int unit_ = 1;  // entries in one copy
  int pitch_ = 0;
  int shared_size_ = 0;
  int threads_ = 0;
  bool in_parts_ = false;
  bool flat_ = false;  // the tile is one range of memory, and is copied as that
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
