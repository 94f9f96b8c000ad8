// The tensor cores: the only matrix instructions in the library.
//
// Each adds a 16 x 8 product to four sums a lane. Lane 4 g + t holds rows g and g + 8 of A, column
// g of B, the t-th run of `run<In>` values of k in each, and C's columns 2 t and 2 t + 1.
#pragma once

#include "kobalt/core/narrow.hpp"

namespace kobalt::impl::inline KOBALT_ABI::mma {

/// float has only TF32 there, so it never goes as it is.
template <class In>
inline constexpr bool takes =
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    !std::same_as<In, float> && !std::same_as<In, Kokkos::complex<float>>;
#else
    false;
#endif

/// What `In` is best multiplied in, where double is fast. The H100's tensor cores are then as fast
/// as its other units are in float, and need far fewer instructions.
template <class In>
using Factor =
#ifdef KOKKOS_ARCH_HOPPER90
    std::conditional_t<
        std::same_as<In, float>, double,
        std::conditional_t<std::same_as<In, Kokkos::complex<float>>, Kokkos::complex<double>, In>>;
#else
    In;
#endif

template <class In>
inline constexpr int run = sizeof(In) < 4 ? 4 / static_cast<int>(sizeof(In)) : 1;

/// One lane's run of entries, packed into a register.
template <class In>
using Fragment = std::conditional_t<(run<In> > 1), std::uint32_t, In>;

template <class In>
KOBALT_INLINE void add_product([[maybe_unused]] Accumulator<In> (&c)[4],
                               [[maybe_unused]] Fragment<In> upper,
                               [[maybe_unused]] Fragment<In> lower,
                               [[maybe_unused]] Fragment<In> b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define KOBALT_MMA(kind, sum, input)                                                  \
  asm("mma.sync.aligned." kind " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};" \
      : sum(c[0]), sum(c[1]), sum(c[2]), sum(c[3])                                    \
      : input(upper), input(lower), input(b))
  if constexpr (std::same_as<In, Half>) {
    KOBALT_MMA("m16n8k8.row.col.f32.f16.f16.f32", "+f", "r");
  } else if constexpr (std::same_as<In, BFloat16>) {
    KOBALT_MMA("m16n8k8.row.col.f32.bf16.bf16.f32", "+f", "r");
  } else if constexpr (std::same_as<In, std::int8_t>) {
    KOBALT_MMA("m16n8k16.row.col.s32.s8.s8.s32", "+r", "r");
  } else if constexpr (std::same_as<In, double>) {
#if __CUDA_ARCH__ >= 900
    KOBALT_MMA("m16n8k4.row.col.f64.f64.f64.f64", "+d", "d");
#else
    for (int half = 0; half < 2; ++half) {
      asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
          : "+d"(c[2 * half]), "+d"(c[2 * half + 1])
          : "d"(half == 0 ? upper : lower), "d"(b));
    }
#endif
  } else {
    double real[4] = {c[0].real(), c[1].real(), c[2].real(), c[3].real()};
    double imag[4] = {c[0].imag(), c[1].imag(), c[2].imag(), c[3].imag()};
    add_product<double>(real, upper.real(), lower.real(), b.real());
    add_product<double>(imag, upper.real(), lower.real(), b.imag());
    add_product<double>(real, upper.imag(), lower.imag(), -b.imag());
    add_product<double>(imag, upper.imag(), lower.imag(), b.real());
    for (int i = 0; i < 4; ++i) c[i] = In(real[i], imag[i]);
  }
#undef KOBALT_MMA
#endif
}

}  // namespace kobalt::impl::inline KOBALT_ABI::mma
