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

  template <class E, int Runs>
  KOBALT_HOST_INLINE static Glance glance(const void* entries, int count, int step) {
    using Signed = std::make_signed_t<typename E::Bits>;
    using V = native::Register<Signed>;
    constexpr int lanes = native::lanes<Signed>;
    V zero_parts{};
    V tiny_parts{};
    V special{};
    const auto look = [&]<int... Lane>(V bits, std::integer_sequence<int, Lane...>) {
      const V size = bits & Signed{E::size_mask};
      const V zero = size == 0;
      const V tiny = (size < Signed{E::least_normal}) & ~zero;
      special |= size >= Signed{E::infinity};
      zero_parts -= zero & __builtin_shufflevector(zero, zero, (Lane ^ (E::parts - 1))...);
      tiny_parts -= tiny | __builtin_shufflevector(tiny, tiny, (Lane ^ (E::parts - 1))...);
    };
    const auto* const parts = static_cast<const Signed*>(entries);
    const int end = count * E::parts;
    int p = 0;
    for (; p + lanes <= end; p += lanes) {
      KOBALT_UNROLL
      for (int r = 0; r < Runs; ++r) {
        V bits;
        memcpy(&bits, parts + p + r * step * E::parts, sizeof bits);
        look(bits, std::make_integer_sequence<int, lanes>{});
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
