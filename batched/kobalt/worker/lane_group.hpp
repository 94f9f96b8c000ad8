// Groups of neighbouring lanes of a warp, and the only shuffles in the library.
#pragma once

#include <Kokkos_Core.hpp>

#include "kobalt/core/number.hpp"

// What differs between the two kinds of GPU. A host compiles these functions, but never runs them.
#if defined(__CUDA_ARCH__)
#define KOBALT_ON_GPU(cuda, hip, host) cuda
#elif defined(__HIP_DEVICE_COMPILE__)
#define KOBALT_ON_GPU(cuda, hip, host) hip
#else
#define KOBALT_ON_GPU(cuda, hip, host) host
#endif

namespace kobalt::impl::inline KOBALT_ABI {

#ifdef KOKKOS_ENABLE_HIP
inline constexpr int warp_size = Kokkos::Impl::HIPTraits::WarpSize;
#else
inline constexpr int warp_size = 32;
#endif

// In a Kokkos team, x counts a thread's vector lanes and y the threads.
KOBALT_INLINE int vector_length() { return KOBALT_ON_GPU(blockDim.x, blockDim.x, 1); }
KOBALT_INLINE int vector_lane() { return KOBALT_ON_GPU(threadIdx.x, threadIdx.x, 0); }
KOBALT_INLINE int thread_rank() { return KOBALT_ON_GPU(threadIdx.y, threadIdx.y, 0); }
KOBALT_INLINE int block_size() {
  return vector_length() * KOBALT_ON_GPU(blockDim.y, blockDim.y, 1);
}
KOBALT_INLINE int rank_in_block() { return thread_rank() * vector_length() + vector_lane(); }

/// `Width` lanes, a power of two, that work on one matrix. No member waits for a lane outside the
/// group, so the groups of a warp may go their own ways.
template <int Width>
class LaneGroup {
  static_assert(Width <= warp_size && (Width & (Width - 1)) == 0);
  using Bits = std::conditional_t<(warp_size > 32), std::uint64_t, unsigned>;
  static constexpr Bits ones = ~Bits{0} >> (8 * sizeof(Bits) - Width);

 public:
  static constexpr int width = Width;

  /// `rank` is the calling lane's place in its block.
  KOBALT_INLINE explicit LaneGroup(int rank) : rank_(rank) {}
  /// In a one-dimensional block.
  KOBALT_INLINE LaneGroup() : LaneGroup(vector_lane()) {}

  KOBALT_INLINE int lane() const { return rank_ & (Width - 1); }

  /// The value that lane `source` of this group passes.
  template <class T>
  KOBALT_INLINE T from([[maybe_unused]] int source, const T& value) const {
    if constexpr (Width == 1) {
      return value;
    } else if constexpr (ComplexNumber<T>) {
      return T(from(source, value.real()), from(source, value.imag()));
    } else {
      return KOBALT_ON_GPU(__shfl_sync(mask(), value, source, Width), __shfl(value, source, Width),
                           value);
    }
  }

  KOBALT_INLINE bool any(bool condition) const { return (ballot(condition) & mask()) != 0; }

  /// The first lane for which `condition` holds. There must be one.
  KOBALT_INLINE int first_with(bool condition) const {
    [[maybe_unused]] const Bits own = ballot(condition) >> first();
    return KOBALT_ON_GPU(__ffs(own) - 1, __builtin_ctzll(own), 0);
  }

  /// What the group's lanes wrote before this, all of them can read after it.
  KOBALT_INLINE void sync() const {
    KOBALT_ON_GPU(
        __syncwarp(mask()),
        (__builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront"), __builtin_amdgcn_wave_barrier()), );
  }

 private:
  KOBALT_INLINE int first() const { return rank_ & (warp_size - Width); }
  KOBALT_INLINE Bits mask() const { return ones << first(); }
  KOBALT_INLINE Bits ballot(bool condition) const {
    return KOBALT_ON_GPU(__ballot_sync(mask(), condition), __ballot(condition), condition);
  }

  int rank_;
};

}  // namespace kobalt::impl::inline KOBALT_ABI
