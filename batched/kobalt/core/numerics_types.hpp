// The plain types of `check_numerics`. Structs only ever gain trailing members.
#pragma once

#include <cstdint>

#include "kobalt/core/types.hpp"

namespace kobalt {

/// The entries of each matrix that count, as the operand is passed.
enum class Part : std::int8_t { whole, lower, upper, strictly_lower, strictly_upper };

struct NumericsOptions {
  Part part = Part::whole;
  bool subnormals = false;  ///< whether a subnormal entry is bad, as NaN and Inf are
};

/// One entry of a batch, or -1 throughout for none.
struct Place {
  std::int64_t matrix = -1;
  std::int64_t row = -1;
  std::int64_t col = -1;

  friend bool operator==(const Place&, const Place&) = default;
};

struct NumericsReport {
  std::int64_t nan = 0;
  std::int64_t inf = 0;
  std::int64_t subnormal = 0;
  std::int64_t zero = 0;
  Place first;  ///< the bad entry with the least matrix, then row, then column

  /// Whether no entry is bad.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION bool ok() const { return first.matrix < 0; }
};

namespace impl {

KOKKOS_INLINE_FUNCTION constexpr bool is_lower_part(Part part) {
  return part == Part::lower || part == Part::strictly_lower;
}
KOKKOS_INLINE_FUNCTION constexpr bool is_upper_part(Part part) {
  return part == Part::upper || part == Part::strictly_upper;
}

}  // namespace impl
}  // namespace kobalt
