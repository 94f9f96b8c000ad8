// An operand of a batch call as its caller gave it, without its type.
#pragma once

#include <array>
#include <span>

#include "kobalt/core/batch.hpp"

// These cross into the compiled library, so they stand outside the inline namespace.
namespace kobalt::impl {

struct Argument {
  static constexpr int most_indices = 8;
  using List = std::array<std::int64_t, most_indices>;

  bool given = false;  ///< not for `kobalt::none`
  const void* data = nullptr;
  std::size_t entry_bytes = 0;
  bool is_signed = false;
  bool flipped = false;     ///< it came through `transposed` or `adjoint`,
  bool transposed = false;  ///< an odd number of times
  int rank = 0;
  List extents{};
  List strides{};
  Layout ragged;  ///< a `RaggedBatch` has this, with a rank, in place of those lists
};

struct Arguments {
  std::span<const Argument> operands;  ///< in the order of the routine's `each`, and then `info`
  Argument mask;
};

inline namespace KOBALT_ABI {

template <class V>
Argument argument_of([[maybe_unused]] const V& view) {
  Argument x;
  if constexpr (Flipped<V>) {
    x = argument_of(view.view);
    x.flipped = true;
    x.transposed = V::exchanged;
  } else if constexpr (!IsNone<V>) {
    x.given = true;
    x.entry_bytes = sizeof(Element<V>);
    x.is_signed = std::is_signed_v<Element<V>>;
    if constexpr (Ragged<V>) {
      const auto own = descriptor_of(view);
      x.data = own.data;
      x.rank = own.rank;
      x.ragged = own;
    } else {
      x.data = view.data();
      x.rank = static_cast<int>(view.rank());
      for (int r = 0; r < x.rank; ++r) {
        x.extents.at(r) = static_cast<std::int64_t>(view.extent(r));
        x.strides.at(r) = static_cast<std::int64_t>(view.stride(r));
      }
    }
  }
  return x;
}

}  // namespace KOBALT_ABI
}  // namespace kobalt::impl
