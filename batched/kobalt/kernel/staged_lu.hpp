// LU in the registers of a group of lanes, on a matrix that is staged in shared memory. Each lane
// has `Own` rows, a group's width apart, and no extent may be above the number that all of them
// have.
//
// Rows stay in their lanes, and note their places. Each step moves their entries one to the left,
// so that a short loop runs on registers. Unrolled, it would not fit in the instruction cache.
#pragma once

#include "kobalt/algorithm/linear_system.hpp"
#include "kobalt/kernel/pivot_divisor.hpp"
#include "kobalt/kernel/word.hpp"
#include "kobalt/worker/lanes.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Shared memory through which a pivot row reaches all lanes.
template <Scalar T, int N>
struct PivotRow {
  Word<T> words[N / word_size<T> | 1];  // odd, so that the groups of a warp meet in no bank
};

/// `eliminate`, for a b of at most one column. Without `pivots`, L is not kept.
template <Scalar T, Lanes G, int Own>
class StagedLu {
  static constexpr int width = G::width;
  static constexpr int n = Own * width;
  static constexpr int word = word_size<T>;

 public:
  KOBALT_LANE StagedLu(const G& group, PivotRow<T, n>& passed, Matrix<T> a, Matrix<T> b,
                       Vector<int> pivots, bool on_diagonal)
      : group_(group), passed_(passed), a_(a), b_(b), pivots_(pivots), on_diagonal_(on_diagonal) {}

  /// With `Scaled`, it is `eliminate_scaled`.
  template <bool Scaled>
  KOBALT_LANE Elimination<T> run([[maybe_unused]] Vector<Real<T>> factors) {
    if (a_.empty()) return result_;
    unrolled<Own>([&](int r) {
      const int own = r * width + group_.lane();
      const int i = smaller(own, a_.rows - 1);
      place_[r] = own < a_.rows ? own : -1;
      unrolled<n>([&](int j) { rows_[r][j] = j < a_.cols ? a_(i, j) : T(0); });
      right_[r] = b_.empty() ? T(0) : b_(i, 0);
      if constexpr (Scaled) scale(r, factors[i]);
    });
    steps_from<n>(0);
    group_.sync();
    return result_;
  }

 private:
  KOBALT_LANE void scale(int r, Real<T> factor) {
    unrolled<n>([&](int j) { rows_[r][j] = factor * rows_[r][j]; });
    right_[r] = factor * right_[r];
  }

  /// At most `Live` columns are left.
  template <int Live>
  KOBALT_LANE void steps_from(int k) {
    KOBALT_NO_UNROLL
    for (; k < a_.rows && a_.cols - k > Live - 4; ++k) step<Live>(k);
    if constexpr (Live > 4) steps_from<Live - 4>(k);
  }

  /// The place of the first largest entry. As integers, sizes keep their order, and a NaN is one
  /// more of them. Their upper 32 bits nearly always decide.
  KOBALT_LANE int find_pivot(int k) const {
    constexpr unsigned one_row = n * n;
    bool leads[Own];
    unrolled<Own>([&](int r) { leads[r] = place_[r] >= k; });
    // Returns the sum of `one_row` and the place, over the rows that still lead.
    const auto keep_largest = [&](const auto& key) {
      unsigned top = 0;
      unrolled<Own>([&](int r) { top = larger(top, leads[r] ? key(r) : 0U); });
      top = largest_across<1, width>(group_, top);
      unsigned tally = 0;
      unrolled<Own>([&](int r) {
        leads[r] = leads[r] && key(r) == top;
        tally += leads[r] ? one_row + place_[r] : 0;
      });
      return sum_across<1, width>(group_, tally);
    };
    using Bits = typename Format<Real<T>>::Bits;
    const auto size = [&](int r) {
      if constexpr (ComplexNumber<T>)
        return bits_as<Bits>(pivot_size(rows_[r][0]));
      else
        return bits_as<Bits>(rows_[r][0]);
    };
    unsigned tally = keep_largest([&](int r) {
      return static_cast<unsigned>(size(r) >> (8 * sizeof(Bits) - 32)) & (~0U >> 1);
    });
    if (group_.any_together(tally >= 2 * one_row)) {
      if constexpr (sizeof(Bits) > 4)
        keep_largest([&](int r) { return static_cast<unsigned>(size(r)); });
      tally = keep_largest([&](int r) { return static_cast<unsigned>(n - place_[r]); });
    }
    return static_cast<int>(tally - one_row);
  }

  template <int Live>
  KOBALT_LANE void step(int k) {
    const int found = find_pivot(k);
    const int from = on_diagonal_ ? k : found;
    group_.sync();
    unrolled<Own>([&](int r) {
      if (place_[r] == from) {
        unrolled<Live / word>([&](int w) {
          Word<T> moved;
          unrolled<word>([&](int t) { moved.at[t] = rows_[r][w * word + t]; });
          passed_.words[w] = moved;
        });
        if (!b_.empty()) b_(k, 0) = right_[r];
      }
      place_[r] = place_[r] == from ? k : (place_[r] == k ? from : place_[r]);
    });
    group_.sync();

    const T pivot = passed_.words[0].at[0];
    result_.odd = result_.odd != (from != k);
    result_.regular = result_.regular && !is_zero(pivot);
    const PivotDivisor<T> divide(is_zero(pivot) ? T(1) : pivot);
    T factors[Own];
    unrolled<Own>([&](int r) { factors[r] = divide(rows_[r][0]); });
    share_out<Live>(group_, a_.cols - k,
                    [&](int t) { a_(k, k + t) = reinterpret_cast<const T*>(&passed_)[t]; });
    if (pivots_.size > 0) {
      if (group_.lane() == 0) pivots_[k] = from;
      share_out<n - Live + 3>(group_, k,
                              [&](int j) { Kokkos::kokkos_swap(a_(k, j), a_(from, j)); });
      unrolled<Own>([&](int r) {
        if (place_[r] > k) a_(place_[r], k) = factors[r];
      });
    }

    // Rows that have had their turn go on with numbers that nothing reads.
    unrolled<Live / word>([&](int w) {
      const Word<T> above = passed_.words[w];
      unrolled<word * Own>([&](int u) {
        const int r = u % Own;
        const int j = w * word + u / Own;
        if (j > 0) rows_[r][j - 1] = mul_add(-factors[r], above.at[u / Own], rows_[r][j]);
      });
    });
    if (b_.empty()) return;
    const T above = b_(k, 0);
    unrolled<Own>([&](int r) { right_[r] = mul_add(-factors[r], above, right_[r]); });
  }

  const G& group_;
  PivotRow<T, n>& passed_;
  Matrix<T> a_;
  Matrix<T> b_;
  Vector<int> pivots_;
  bool on_diagonal_;
  Elimination<T> result_;
  T rows_[Own][n];
  T right_[Own];
  int place_[Own];
};

}  // namespace kobalt::impl::inline KOBALT_ABI
