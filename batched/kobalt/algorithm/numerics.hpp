// Sorting entries into NaN, Inf, subnormal, zero and ordinary, by their bits alone.
// LAPACK has no counterpart.
#pragma once

#include "kobalt/core/bits.hpp"
#include "kobalt/core/matrix.hpp"
#include "kobalt/core/narrow.hpp"
#include "kobalt/core/numerics_types.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// An entry as `Parts` unsigned integers. Without their signs, they order as the numbers do.
template <class Unsigned, int FractionBits, int Parts = 1>
struct Encoding {
  using Bits = Unsigned;
  static constexpr int parts = Parts;
  static constexpr Bits size_mask = static_cast<Bits>(~Bits{0}) >> 1;
  static constexpr Bits least_normal = Bits{1} << FractionBits;
  static constexpr Bits infinity = size_mask - (least_normal - 1);

  /// The size of the p-th part from `entries` on.
  KOBALT_INLINE static Bits size_at(const void* entries, std::int64_t p) {
    return bits_at<Bits>(entries, p) & size_mask;
  }
};

template <class T>
KOBALT_INLINE constexpr auto encoding_of() {
  if constexpr (std::same_as<Stored<T>, Half>) {
    return Encoding<std::uint16_t, 10>{};
  } else if constexpr (std::same_as<Stored<T>, BFloat16>) {
    return Encoding<std::uint16_t, 7>{};
  } else {
    using F = Format<Real<T>>;
    return Encoding<typename F::Bits, F::fraction_bits, parts<T>>{};
  }
}

/// Counts, and the least key among the bad entries.
struct NumericsTally {
  static constexpr std::int64_t nowhere = std::numeric_limits<std::int64_t>::max();
  std::int64_t nan = 0;
  std::int64_t inf = 0;
  std::int64_t subnormal = 0;
  std::int64_t zero = 0;
  std::int64_t first = nowhere;

  /// A complex entry counts once, as the first of NaN, Inf and subnormal that either part is.
  template <class E>
  KOBALT_INLINE void add(const void* entry, std::int64_t key, bool subnormals_are_bad) {
    const auto x = E::size_at(entry, 0);
    const auto y = E::size_at(entry, E::parts - 1);
    const auto top = larger(x, y);
    const bool special = top >= E::infinity;
    const bool tiny = (x != 0 && x < E::least_normal) || (y != 0 && y < E::least_normal);
    zero += top == 0;
    if (!special && !tiny) return;
    nan += top > E::infinity;
    inf += top == E::infinity;
    subnormal += !special;
    if (special || subnormals_are_bad) first = smaller(first, key);
  }

  KOBALT_INLINE void join(const NumericsTally& other) {
    nan += other.nan;
    inf += other.inf;
    subnormal += other.subnormal;
    zero += other.zero;
    first = smaller(first, other.first);
  }

  /// For keys that count the entries of rows x cols matrices row by row.
  KOBALT_INLINE NumericsReport report(std::int64_t rows, std::int64_t cols) const {
    if (first == nowhere) return {nan, inf, subnormal, zero, {}};
    return {nan, inf, subnormal, zero, {first / cols / rows, first / cols % rows, first % cols}};
  }
};

/// One of a batch's three indices.
struct Axis {
  std::int64_t extent;
  std::int64_t stride;
  std::int64_t weight;  ///< in an entry's key
  int slope;            ///< in column - row
};
using Axes = Axis[3];  ///< the fastest is last

/// What a quick look at a range of entries finds. The counts hold unless it `needs_more`.
struct Glance {
  bool needs_more;
  int zeros;
  int subnormals;
};

/// The entries of a part are those with low <= column - row <= high.
struct Stripe {
  static constexpr std::int64_t open = std::int64_t{1} << 62;
  std::int64_t low = -open;
  std::int64_t high = open;

  KOBALT_INLINE static Stripe of(Part part) {
    if (is_lower_part(part)) return {-open, part == Part::lower ? 0 : -1};
    if (part == Part::whole) return {};
    return {part == Part::upper ? 0 : 1, open};
  }
  KOBALT_INLINE bool holds(std::int64_t i, std::int64_t j) const {
    return low <= j - i && j - i <= high;
  }
};

KOBALT_INLINE bool is_valid(const NumericsOptions& options) {
  return options.part >= Part::whole && options.part <= Part::strictly_upper;
}

template <class T>
KOBALT_INLINE NumericsReport inspect_matrix(Matrix<const T> a, const NumericsOptions& options) {
  const Stripe band = Stripe::of(options.part);
  NumericsTally tally;
  for (int i = 0; i < a.rows; ++i) {
    for (int j = 0; j < a.cols; ++j) {
      if (!band.holds(i, j)) continue;
      tally.add<decltype(encoding_of<T>())>(&a(i, j), std::int64_t{i} * a.cols + j,
                                            options.subnormals);
    }
  }
  return tally.report(a.rows, a.cols);
}

}  // namespace kobalt::impl::inline KOBALT_ABI
