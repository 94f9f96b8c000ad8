// The CPU's quick look at a stretch of entries; see numerics_kernel.hpp.
#pragma once

#include <utility>

#include "kobalt/algorithm/numerics.hpp"
#include "kobalt/cpu/native.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

struct HostScreen {
  static constexpr bool on_host = true;

  /// Several streams far apart keep more loads in flight than one.
  static constexpr int run_bytes = 4096;
  static constexpr int abreast = 16;

  /// `stencil(r)` points to a mask for each part of run r. Entries with none of its bits set do not
  /// count.
  template <class E, int Runs, class Stencil = std::nullptr_t>
  KOBALT_HOST_INLINE static Glance glance(const void* entries, int count, int step,
                                          const Stencil& stencil = nullptr) {
    using Signed = std::make_signed_t<typename E::Bits>;
    using V = native::Register<Signed>;
    constexpr int lanes = native::lanes<Signed>;
    V zero_parts{};
    V tiny_parts{};
    V special{};
    const auto other_part = [](V x) {
      return native::crossed<E::parts - 1>(x, std::make_integer_sequence<int, lanes>{});
    };
    const auto look = [&](V bits, V counted) {
      const V size = bits & counted & Signed{E::size_mask};
      const V zero = size == 0;
      const V tiny = (size < Signed{E::least_normal}) & ~zero;
      special |= size >= Signed{E::infinity};
      zero_parts -= zero & other_part(zero) & counted;
      tiny_parts -= tiny | other_part(tiny);
    };
    const auto* const parts = static_cast<const Signed*>(entries);
    const int end = count * E::parts;
    int p = 0;
    for (; p + lanes <= end; p += lanes) {
      KOBALT_UNROLL
      for (int r = 0; r < Runs; ++r) {
        V counted = ~V{};
        if constexpr (!std::is_null_pointer_v<Stencil>) counted = native::load<V>(stencil(r) + p);
        look(native::load<V>(parts + p + r * step * E::parts), counted);
      }
    }
    NumericsTally rest;  // Only a single run has any.
    for (; p < end; p += E::parts) rest.add<E>(parts + p, 0, false);
    const auto total = [](V counts) {
      int sum = 0;
      for (int lane = 0; lane < lanes; ++lane) sum += static_cast<int>(counts[lane]);
      return sum / E::parts;
    };
    return {native::any<float>((native::Integers<float>)special != 0) || rest.first == 0,
            total(zero_parts) + static_cast<int>(rest.zero),
            total(tiny_parts) + static_cast<int>(rest.subnormal)};
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
