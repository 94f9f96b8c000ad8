// What the launchers ask of a GPU's runtime: its errors, and the limits of a device and a kernel.
#pragma once

#include <atomic>
#include <stdexcept>
#include <string>
#include <string_view>

#include "kobalt/worker/lane_group.hpp"
#include "src/gpu/vendor.hpp"

namespace kobalt::impl::inline KOBALT_ABI::gpu {

/// Throws for what one of our own calls returned. The runtime also keeps that as the thread's last
/// error, where the application would take it for its own. One that the application left there is
/// never read, though CUDA's `FuncSetAttribute` clears it.
inline void check(const char* label, KOBALT_GPU(Error_t) error) {
  if (error == KOBALT_GPU(Success)) return;
  static_cast<void>(KOBALT_GPU(GetLastError)());
  throw std::runtime_error(std::string(label) + ": " + KOBALT_GPU(GetErrorString)(error));
}

inline int multiprocessors(const Space& space) { return properties(space).multiProcessorCount; }

/// The shared memory that the compiler and the device's library gave a kernel, before any that its
/// launch asks for. On HIP, a reduction across the block brings 256 bytes.
template <class Kernel>
std::size_t static_shared(const char* label, const Space& space) {
  static std::atomic<std::int64_t> known = -1;  // Kokkos runs on one kind of GPU.
  if (known < 0) {
    KOBALT_GPU(FuncAttributes) attributes{};
    check(label, KOBALT_GPU(SetDevice)(device_of(space)));
    check(label, KOBALT_GPU(FuncGetAttributes)(&attributes, entry_of<Kernel>()));
    known = static_cast<std::int64_t>(attributes.sharedSizeBytes);
  }
  return static_cast<std::size_t>(known);
}

/// The most shared memory that a launch of the kernel may ask for.
template <class Kernel>
std::size_t shared_available(const char* label, const Space& space) {
  return shared_limit(space) - static_shared<Kernel>(label, space);
}

/// The H20 and the H800 are of the H100's architecture, with most of its double precision off. They
/// go by name, since the runtime may state the architecture's ratio.
inline bool has_fast_double(const char* label, const Space& space) {
  int ratio = 0;
  check(label, get_precision_ratio(&ratio, device_of(space)));
  const std::string_view name = properties(space).name;
  const auto has = [&](std::string_view part) { return name.find(part) != name.npos; };
  return ratio <= 2 && !has("H800") && (!has("H20") || has("H200"));
}

}  // namespace kobalt::impl::inline KOBALT_ABI::gpu
