// Groups of neighbouring lanes of a warp, and the only shuffles in the library.
#pragma once

#include "kobalt/core/scalar.hpp"
#include "kobalt/gpu/runtime.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// `Width` lanes, a power of two, that work on one matrix. Blocks are one-dimensional.
template <int Width>
class LaneGroup {
  static_assert(Width <= warp_size && (Width & (Width - 1)) == 0);

 public:
  static constexpr int width = Width;

  __device__ int lane() const { return static_cast<int>(threadIdx.x) % Width; }

  /// The value that lane `source` of this group passes.
  template <class T>
  __device__ T from(int source, const T& value) const {
    if constexpr (Width == 1) {
      return value;
    } else if constexpr (ComplexNumber<T>) {
      return T(from(source, value.real()), from(source, value.imag()));
    } else {
#ifdef KOKKOS_ENABLE_CUDA
      return __shfl_sync(together(), value, source, Width);
#else
      return __shfl(value, source, Width);
#endif
    }
  }

  /// A bit for each lane of this group for which `condition` holds.
  __device__ auto where(bool condition) const {
    using Bits = std::conditional_t<(warp_size > 32), std::uint64_t, unsigned>;
    const int first = static_cast<int>(threadIdx.x) % warp_size - lane();
    return static_cast<Bits>(ballot(condition)) >> first & ~Bits{0} >> (warp_size - Width);
  }
  __device__ bool any(bool condition) const { return where(condition) != 0; }

  /// Over all groups that go on together.
  __device__ bool any_in_warp(bool condition) const { return ballot(condition) != 0; }

  /// Returns `condition`, which is the same across the group. The groups for which it holds go on
  /// together, so every branch on which groups may differ must pass through here.
  __device__ bool stay(bool condition) {
    if constexpr (Width < warp_size) together_ = static_cast<unsigned>(ballot(condition));
    return condition;
  }

  /// Orders the group's accesses to shared memory.
  __device__ void sync() const {
#ifdef KOKKOS_ENABLE_CUDA
    __syncwarp(together());
#else
    __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront");
    __builtin_amdgcn_wave_barrier();
#endif
  }

 private:
  __device__ unsigned together() const { return Width == warp_size ? ~0U : together_; }

  __device__ auto ballot(bool condition) const {
#ifdef KOKKOS_ENABLE_CUDA
    return __ballot_sync(together(), condition);
#else
    return __ballot(condition);
#endif
  }

  unsigned together_ = ~0U;  // A wavefront runs in lock step, so HIP never reads it.
};

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
