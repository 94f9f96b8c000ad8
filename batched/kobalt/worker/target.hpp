// What the steps and algorithms must know of the processor, so that they need not ask which it is.
#pragma once

#include "kobalt/core/matrix.hpp"
#include "kobalt/core/number.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
inline constexpr bool on_device = true;
#else
inline constexpr bool on_device = false;
#endif

/// The size of a matrix that one thread can keep in its registers.
inline constexpr std::size_t register_bytes = on_device ? 512 : 288;

/// A thread's block of sums is this much wider than high: a CPU has vectors along its rows.
inline constexpr int block_aspect = on_device ? 1 : 2;

/// Columns that one thread updates together: their factors must fit in its registers.
template <Number T>
inline constexpr int strip_columns =
    WithDerivatives<T> ? 1
                       : (!on_device && std::is_arithmetic_v<T> ? 8 : (sizeof(T) <= 64 ? 4 : 2));

/// The side of a square of sums that the registers hold, with a row and a column of packs beside
/// it.
template <Packed P>
inline constexpr int pack_tile =
    P::held_at_once >= 24 ? 4 : (P::held_at_once >= 16 ? 3 : (P::held_at_once >= 8 ? 2 : 1));

/// Whether a thread keeps the nearest entries of a narrow band in its registers.
template <class T>
inline constexpr bool holds_bands = on_device ? Scalar<T> : std::floating_point<T>;

/// The steps, of so many loads each, whose loads a GPU's thread issues before it waits for one.
template <class T>
KOBALT_INLINE constexpr int steps_at_once(int loads) {
  return on_device && Scalar<T> ? larger((sizeof(T) > 8 ? 12 : 24) / loads, 1) : 1;
}

/// The widest band of a triangle that it then holds.
template <class T>
inline constexpr int widest_held_triangle = on_device && sizeof(T) <= 8 ? 16 : 4;

/// The most pairs in a stage of Jacobi's method. A CPU overlaps the roots and divisions of that
/// many rotations.
inline constexpr int stage_width = on_device ? 1 : 3;

/// Whether a branch that seldom turns keeps its condition out of a chain of dependent operations.
inline constexpr bool branches_are_predicted = !on_device;

/// Whether a thread gains by a second copy of a loop, for the sums that are short.
inline constexpr bool splits_sums_by_length = !on_device;

}  // namespace kobalt::impl::inline KOBALT_ABI
