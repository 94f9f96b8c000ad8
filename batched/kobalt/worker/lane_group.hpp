// Groups of neighbouring lanes of a warp, and the only shuffles in the library.
#pragma once

#include <Kokkos_Core.hpp>

#include "kobalt/core/number.hpp"
#include "kobalt/core/types.hpp"

// What differs between the two kinds of GPU. A host compiles these functions, but never runs them.
#if defined(__CUDA_ARCH__)
#define KOBALT_ON_GPU(cuda, hip, host) cuda
#elif defined(__HIP_DEVICE_COMPILE__)
#define KOBALT_ON_GPU(cuda, hip, host) hip
#else
#define KOBALT_ON_GPU(cuda, hip, host) host
#endif

namespace kobalt::impl::inline KOBALT_ABI {

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
inline constexpr bool has_lane_groups = true;
#else
inline constexpr bool has_lane_groups = false;
#endif

#if defined(KOBALT_MODEL_WARP_SIZE)  // for the test of the launchers on a host
inline constexpr int warp_size = KOBALT_MODEL_WARP_SIZE;
#elif defined(KOKKOS_ENABLE_HIP)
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

/// The largest of the exponent fields that a block's threads have, found bit by bit without any
/// shared memory. It is a barrier too.
KOBALT_INLINE int largest_field_in_block([[maybe_unused]] int own) {
  int top = 0;
  for (int bit = 1024; bit > 0; bit /= 2)
    top |= KOBALT_ON_GPU(__syncthreads_or(own >= (top | bit)), __syncthreads_or(own >= (top | bit)),
                         0) != 0
               ? bit
               : 0;
  return top;
}

/// `Width` lanes that work on one matrix. A group starts alone, and waits for no other lane. It may
/// go on together with other groups of its warp, which makes shuffles cheaper; all of those must
/// then reach the same shuffles and barriers. Only the batch level has widths that are not powers
/// of two, where the last lanes of each warp are in no group.
template <int Width>
class LaneGroup {
  static_assert(Width <= warp_size);
  static constexpr bool fills_warp = warp_size % Width == 0;
  using Bits = std::conditional_t<(warp_size > 32), std::uint64_t, unsigned>;
  static constexpr Bits ones = ~Bits{0} >> (8 * sizeof(Bits) - Width);

 public:
  static constexpr int width = Width;

  /// `rank` is the calling lane's place in its block.
  KOBALT_INLINE explicit LaneGroup(int rank) : rank_(rank), together_(own()) {}
  /// In a one-dimensional block.
  KOBALT_INLINE LaneGroup() : LaneGroup(vector_lane()) {}

  KOBALT_INLINE int lane() const { return static_cast<unsigned>(rank_) % warp_size % Width; }

  /// The value that lane `source` of this group passes.
  template <class T>
  KOBALT_INLINE T from([[maybe_unused]] int source, const T& value) const {
    if constexpr (Width == 1) {
      return value;
    } else if constexpr (ComplexNumber<T>) {
      return T(from(source, value.real()), from(source, value.imag()));
    } else if constexpr (!fills_warp) {  // NOLINT(bugprone-branch-clone): alike only on a host
      return KOBALT_ON_GPU(__shfl_sync(mask(), value, first() + source),
                           __shfl(value, first() + source), T(value));
    } else {
      return KOBALT_ON_GPU(__shfl_sync(mask(), value, source, Width), __shfl(value, source, Width),
                           T(value));
    }
  }

  KOBALT_INLINE bool any(bool condition) const { return (ballot(condition) & own()) != 0; }
  /// Over all groups that go on together.
  KOBALT_INLINE bool any_together(bool condition) const { return ballot(condition) != 0; }

  /// The largest of the lanes' values.
  KOBALT_INLINE unsigned largest(unsigned value) const
    requires fills_warp
  {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    return __reduce_max_sync(mask(), value);
#else
    for (int bit = 1; bit < Width; bit *= 2) value = larger(value, from(lane() ^ bit, value));
    return value;
#endif
  }

  /// Returns `condition`, which is the same across the group. The groups for which it holds go on
  /// together, so every branch on which they may differ must pass through here.
  KOBALT_INLINE bool stay(bool condition) {
    if constexpr (Width < warp_size) together_ = ballot(condition);
    return condition;
  }

  /// This group, together with all of its warp. Every lane of that must call this.
  KOBALT_INLINE LaneGroup with_warp() const { return with(~Bits{0}); }

  /// This group, together with those that happen to be at this very instruction, if all are whole
  /// and give the same `extents`. For code whose branches depend on nothing else.
  KOBALT_INLINE LaneGroup in_step([[maybe_unused]] Shape extents) const {
#ifdef __CUDA_ARCH__
    if constexpr (Width < warp_size) {
      const unsigned here = __activemask();
      const int leader = __ffs(here) - 1;
      const Shape theirs{__shfl_sync(here, extents.rows, leader),
                         __shfl_sync(here, extents.cols, leader)};
      return with(__all_sync(here, (here & own()) == own() && theirs == extents) ? here : own());
    }
#endif
    return *this;
  }

  /// The first lane for which `condition` holds. There must be one.
  KOBALT_INLINE int first_with(bool condition) const {
    [[maybe_unused]] const Bits votes = ballot(condition) >> first();
    return KOBALT_ON_GPU(__ffs(votes) - 1, __builtin_ctzll(votes), 0);
  }

  /// What the group's lanes wrote before this, all of them can read after it.
  KOBALT_INLINE void sync() const {
    KOBALT_ON_GPU(
        __syncwarp(mask()),
        (__builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront"), __builtin_amdgcn_wave_barrier()), );
  }

 private:
  KOBALT_INLINE int first() const {
    return static_cast<unsigned>(rank_) % warp_size / Width * Width;
  }
  KOBALT_INLINE Bits own() const { return ones << first(); }
  KOBALT_INLINE Bits mask() const { return Width == warp_size ? ones : together_; }
  KOBALT_INLINE LaneGroup with(Bits lanes) const {
    LaneGroup group = *this;
    group.together_ = lanes;
    return group;
  }
  KOBALT_INLINE Bits ballot(bool condition) const {
    return KOBALT_ON_GPU(__ballot_sync(mask(), condition), __ballot(condition), condition);
  }

  int rank_;
  Bits together_;  // A wavefront runs in lock step, so HIP has no use for it.
};

}  // namespace kobalt::impl::inline KOBALT_ABI
