// Which entries of a `Side` x `Side` part of C each of 32 lanes sums, and how they reach memory.
#pragma once

#include "kobalt/step/product.hpp"
#include "src/gpu/packed_range.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// The lanes form a grid of 8 x 4. A lane's rows and pairs of columns are 8 apart. If `Odd`, they
/// are neighbours, which keeps the lanes in different banks where lines have an odd length.
template <class T, int Side, bool Odd>
class Part {
 public:
  static constexpr int lanes = 32;
  static constexpr int down = Side / 8;    ///< rows a lane
  static constexpr int across = Side / 8;  ///< pairs of columns
  template <class Wide>
  using Sums = Wide[down / 2][across][4];

  explicit Part(const Batch<T>& c)
      : paired_(sizeof(T) <= 8 && c.col_stride == 1 &&
                reinterpret_cast<std::uintptr_t>(c.data) % (2 * sizeof(T)) == 0 &&
                (c.cols | c.row_stride | c.batch_stride) % 2 == 0) {}

  bool stores_pairs() const { return paired_; }

  __device__ static int lane_row() { return static_cast<int>(threadIdx.x) % lanes / 4; }
  __device__ static int lane_col() { return static_cast<int>(threadIdx.x) % 4; }

  __device__ static int row(int r) { return Odd ? down * lane_row() + r : 8 * r + lane_row(); }
  /// The first or second of pair s, for that column of lanes. If a lane cannot store both at once,
  /// then the four lanes of a row write four neighbours each time.
  __device__ int col(int s, int lane, int second) const {
    if constexpr (Odd) return across * (2 * lane + second) + s;
    return 8 * s + (paired_ ? 2 * lane + second : lane + 4 * second);
  }

  template <class Wide>
  __device__ void store(const Sums<Wide>& sums, Blend<T> blend, Matrix<T> c) const
    requires(!Odd)
  {
    struct alignas(sizeof(T) <= 8 ? 2 * sizeof(T) : alignof(T)) Pair {
      T at[2];
    };
    const Matrix<T> own = c.from(lane_row(), col(0, lane_col(), 0));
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

  /// Puts the sums that lie within `to` there, as they are.
  template <class Wide>
  __device__ void stage(const Sums<Wide>& sums, Matrix<T> to) const {
    unrolled<down>([&](int r) {
      unrolled<2 * across>([&](int s) {
        const int j = col(s / 2, lane_col(), s % 2);
        const auto sum = static_cast<T>(sums[r / 2][s / 2][2 * (r % 2) + s % 2]);
        if (row(r) < to.rows && j < to.cols) to(row(r), j) = sum;
      });
    });
  }

 private:
  bool paired_;
};

/// Blends staged sums into whole rows of C. Aligned words spare the L2 cache the stores that fill
/// only part of a sector.
template <class T>
__device__ void store_stretch(const T* sums, Blend<T> blend, T* c, int count, int thread,
                              int threads) {
  const int loose = PackedRange<T>{c, count}.each_word(thread, threads, [&](int t) {
    const Word<T> own = *reinterpret_cast<const Word<T>*>(sums + t);
    Word<T> word = {};
    if (blend.reads_c()) word = *reinterpret_cast<Word<T>*>(c + t);
    unrolled<word_size<T>>([&](int u) { blend.into(&word.at[u], own.at[u]); });
    *reinterpret_cast<Word<T>*>(c + t) = word;
  });
  if (loose < count) blend.into(c + loose, sums[loose]);
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
