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
  KOBALT_HOST_INLINE static int zeros(const void* entries, int count, int step) {
    using Signed = std::make_signed_t<typename E::Bits>;
    using V = native::Register<Signed>;
    constexpr int lanes = native::lanes<Signed>;
    V zero_parts{};
    V unusual{};
    const auto look = [&]<int... Lane>(V bits, std::integer_sequence<int, Lane...>) {
      const V size = bits & Signed{E::size_mask};
      const V zero = size == 0;
      unusual |= (size >= Signed{E::infinity}) | ((size < Signed{E::least_normal}) & ~zero);
      zero_parts -= zero & __builtin_shufflevector(zero, zero, (Lane ^ (E::parts - 1))...);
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
    for (; p < end; p += E::parts) rest.add<E>(parts + p, 0, true);
    if (native::any<float>((native::Integers<float>)unusual != 0) || rest.first == 0) return -1;
    int total = 0;
    for (int lane = 0; lane < lanes; ++lane) total += static_cast<int>(zero_parts[lane]);
    return total / E::parts + static_cast<int>(rest.zero);
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
