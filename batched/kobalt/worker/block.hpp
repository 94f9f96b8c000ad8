// A GPU block as a worker.
#pragma once

#include "kobalt/worker/lane_group.hpp"
#include "kobalt/worker/lanes.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// The lanes of a warp, as an inner worker.
struct WarpLanes {
  __device__ __forceinline__ int lanes() const { return warp_size; }
  __device__ __forceinline__ void sync() const { LaneGroup<warp_size>{}.sync(); }
  template <class F>
  __device__ __forceinline__ void for_each(int n, const F& f) const {
    for (int i = LaneGroup<warp_size>{}.lane(); i < n; i += warp_size) f(i);
  }
  template <class T, class F>
  __device__ __forceinline__ T sum(int n, const F& add) const {
    return sum_across<1, warp_size>(LaneGroup<warp_size>{}, partial<T>(n, add));
  }
  template <class T, class F>
  __device__ __forceinline__ T largest(int n, const F& raise) const {
    return largest_across<1, warp_size>(LaneGroup<warp_size>{}, partial<T>(n, raise));
  }

 private:
  template <class T, class F>
  __device__ __forceinline__ T partial(int n, const F& add) const {
    T total(0);
    for_each(n, [&](int i) { add(i, total); });
    return total;
  }
};

/// A block of whole warps, as a worker.
struct Block {
  template <class F>
  __device__ __forceinline__ void for_each(int n, const F& f) const {
    for (int i = static_cast<int>(threadIdx.x); i < n; i += static_cast<int>(blockDim.x)) f(i);
  }
  template <class F>
  __device__ __forceinline__ void split(int n, const F& f) const {
    const int warps = static_cast<int>(blockDim.x) / warp_size;
    for (int i = static_cast<int>(threadIdx.x) / warp_size; i < n; i += warps) f(i);
  }
  __device__ __forceinline__ WarpLanes inner() const { return {}; }
  template <class F>
  __device__ __forceinline__ void once(const F& f) const {
    if (threadIdx.x == 0) f();
  }
  __device__ __forceinline__ void sync() const { __syncthreads(); }

  __device__ __forceinline__ int largest_field(int own) const {
    return largest_field_in_block(own);
  }
};

}  // namespace kobalt::impl::inline KOBALT_ABI
