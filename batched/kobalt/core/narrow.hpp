// Storage types of 16 bits, and the wide type in which GEMM accumulates each input type.
#pragma once

#include <Kokkos_Core.hpp>

#include "kobalt/core/bits.hpp"

namespace kobalt {

/// IEEE binary16, on every back end. It converts to float exactly, and from float to the nearest.
struct Half {
  std::uint16_t bits;

  Half() = default;
  KOKKOS_INLINE_FUNCTION explicit Half(float value) : bits(rounded(value)) {}

  KOKKOS_INLINE_FUNCTION operator float() const {  // NOLINT(google-explicit-constructor)
    const std::uint32_t size = bits & 0x7fffU;
    const std::uint32_t normal = (size << 13) + (size >= 0x7c00U ? 224U << 23 : 112U << 23);
    const auto subnormal =
        Kokkos::bit_cast<std::uint32_t>(static_cast<float>(static_cast<int>(size)) * 0x1p-24F);
    const std::uint32_t small = size < 0x400U ? ~0U : 0U;
    return Kokkos::bit_cast<float>((subnormal & small) | (normal & ~small) |
                                   (bits & 0x8000U) << 16);
  }

 private:
  KOKKOS_INLINE_FUNCTION static std::uint16_t rounded(float value) {
    const auto wide = Kokkos::bit_cast<std::uint32_t>(value);
    const std::uint32_t size = wide & 0x7fffffffU;
    const int exponent = static_cast<int>(size >> 23) - 112;
    std::uint32_t result = 0;
    if (exponent >= 31) {
      result = size > 0x7f800000U ? 0x7e00U : 0x7c00U;
    } else if (exponent >= -10) {
      // A carry out of the fraction raises the exponent, up to Inf.
      const int dropped = exponent > 0 ? 13 : 14 - exponent;
      const std::uint32_t exact =
          exponent > 0 ? size - (112U << 23) : (size & 0x7fffffU) | 0x800000U;
      result = (exact + (1U << (dropped - 1)) - 1 + (exact >> dropped & 1)) >> dropped;
    }
    return static_cast<std::uint16_t>(result | (wide >> 16 & 0x8000U));
  }
};

/// The upper half of a float. It converts to float exactly, and from float to the nearest.
struct BFloat16 {
  std::uint16_t bits;

  BFloat16() = default;
  KOKKOS_INLINE_FUNCTION explicit BFloat16(float value) : bits(rounded(value)) {}

  KOKKOS_INLINE_FUNCTION operator float() const {  // NOLINT(google-explicit-constructor)
    return Kokkos::bit_cast<float>(std::uint32_t{bits} << 16);
  }

 private:
  KOKKOS_INLINE_FUNCTION static std::uint16_t rounded(float value) {
    const auto wide = Kokkos::bit_cast<std::uint32_t>(value);
    const bool nan = (wide & 0x7fffffffU) > 0x7f800000U;
    return static_cast<std::uint16_t>(
        (nan ? wide | 0x400000U : wide + 0x7fffU + (wide >> 16 & 1)) >> 16);
  }
};

namespace impl {

/// Kobalt's type with the same bits. Where Kokkos' 16-bit types are plain float, they stay that.
template <class T>
using Stored = std::conditional_t<
    Scalar<T>, T,
    std::conditional_t<
        std::same_as<T, Kokkos::Experimental::half_t>, Half,
        std::conditional_t<std::same_as<T, Kokkos::Experimental::bhalf_t>, BFloat16, T>>>;

template <class T>
concept SixteenBit = std::same_as<Stored<T>, Half> || std::same_as<Stored<T>, BFloat16>;

template <class T>
concept GemmElement = KernelScalar<T> || SixteenBit<T> || std::same_as<T, std::int8_t>;

template <class T>
using Accumulator =
    std::conditional_t<SixteenBit<T>, float,
                       std::conditional_t<std::same_as<T, std::int8_t>, std::int32_t, T>>;

}  // namespace impl
}  // namespace kobalt
