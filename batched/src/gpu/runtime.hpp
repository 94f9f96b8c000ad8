// The little of CUDA and HIP that the kernels' launches need, under one set of names.
#pragma once

#include <Kokkos_Core.hpp>
#include <stdexcept>
#include <string>

#include "kobalt/worker/lane_group.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

#if defined(KOKKOS_ENABLE_CUDA)
#define KOBALT_GPU(name) cuda##name
using Space = Kokkos::Cuda;
inline constexpr bool on_hip = false;
inline cudaStream_t stream_of(const Space& space) { return space.cuda_stream(); }
inline int device_of(const Space& space) { return space.cuda_device(); }
inline const cudaDeviceProp& properties(const Space& space) { return space.cuda_device_prop(); }
inline std::size_t shared_limit(const Space& space) {
  return space.cuda_device_prop().sharedMemPerBlockOptin;
}
#else
#define KOBALT_GPU(name) hip##name
using Space = Kokkos::HIP;
inline constexpr bool on_hip = true;
inline hipStream_t stream_of(const Space& space) { return space.hip_stream(); }
inline int device_of(const Space& space) { return space.hip_device(); }
inline const hipDeviceProp_t& properties(const Space& space) { return space.hip_device_prop(); }
inline std::size_t shared_limit(const Space& space) {
  return space.hip_device_prop().sharedMemPerBlock;
}
#endif

inline int multiprocessors(const Space& space) { return properties(space).multiProcessorCount; }

inline void check(const char* label, KOBALT_GPU(Error_t) error) {
  if (error != KOBALT_GPU(Success)) {
    throw std::runtime_error(std::string(label) + ": " + KOBALT_GPU(GetErrorString)(error));
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
