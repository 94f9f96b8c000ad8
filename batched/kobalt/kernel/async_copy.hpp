// Copies from device memory into shared memory that pass through no register.
#pragma once

#include <Kokkos_Core.hpp>

#include "kobalt/core/config.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Starts a copy of `Bytes` aligned bytes. `finish_copies` and a barrier complete it.
template <int Bytes>
__device__ __forceinline__ void start_copy(void* shared, const void* global) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto to = static_cast<unsigned>(__cvta_generic_to_shared(shared));
  if constexpr (Bytes == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(global));
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(to), "l"(global), "n"(Bytes));
  }
#else
  struct alignas(Bytes) Word {
    char bytes[Bytes];
  };
  *static_cast<Word*>(shared) = *static_cast<const Word*>(global);
#endif
}

/// One number. Kokkos can be built so that a complex one is aligned only as its parts are.
template <class T>
__device__ __forceinline__ void start_copy_of(T* shared, const T* global) {
  for (unsigned at = 0; at < sizeof(T); at += alignof(T))
    start_copy<alignof(T)>(reinterpret_cast<char*>(shared) + at,
                           reinterpret_cast<const char*>(global) + at);
}

/// Makes a set of the copies that were started since the last call, and completes all but the
/// latest `Pending` sets.
template <int Pending>
__device__ __forceinline__ void finish_earlier_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group; cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

__device__ __forceinline__ void finish_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

}  // namespace kobalt::impl::inline KOBALT_ABI
