// The little of CUDA and HIP that the launchers need, under one set of names. A test puts a model
// of a GPU in this file's place.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "kobalt/core/config.hpp"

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
inline cudaError_t get_capture(cudaStream_t stream, cudaStreamCaptureStatus* status,
                               cudaGraph_t* graph) {
  return cudaStreamGetCaptureInfo(stream, status, nullptr, graph);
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
inline hipError_t get_capture(hipStream_t stream, hipStreamCaptureStatus* status,
                              hipGraph_t* graph) {
  return hipStreamGetCaptureInfo_v2(stream, status, nullptr, graph);
}
#endif

inline std::uint32_t tools_id(const Space& space) {
  return Kokkos::Tools::Experimental::device_id(space);
}

/// How many times as fast float is as double. Only CUDA's matrix instructions make that matter.
inline KOBALT_GPU(Error_t) get_precision_ratio(int* ratio, [[maybe_unused]] int device) {
#if defined(KOKKOS_ENABLE_CUDA)
  return cudaDeviceGetAttribute(ratio, cudaDevAttrSingleToDoublePrecisionPerfRatio, device);
#else
  *ratio = 1;
  return hipSuccess;
#endif
}

/// A kernel has `max_threads` and `min_blocks` for its launch bounds, and is called as
/// `kernel(task, shared_memory)`. HIP would read the second bound as wavefronts a SIMD unit.
template <class Kernel>
__global__ void __launch_bounds__(Kernel::max_threads, on_hip ? 1 : Kernel::min_blocks)
    run_tasks(const Kernel kernel, std::int64_t first) {
  extern __shared__ double2 shared_memory[];
  kernel(first + blockIdx.x, static_cast<void*>(shared_memory));
}

/// The runtime's name for that.
template <class Kernel>
const void* entry_of() {
  return reinterpret_cast<const void*>(&run_tasks<Kernel>);
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
