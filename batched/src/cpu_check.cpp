// Whether this CPU can run the library's kernels. Nothing here calls an inline function: the linker
// could take the kernels' copy of it.
#include "kobalt/core/cpu_check.hpp"

#include <cstdio>
#include <cstring>
#include <stdexcept>

#include "src/cpu/features.hpp"

namespace kobalt::impl {
namespace {

/// The names of the features that are needed but not there, each after a space.
struct Lacking {
  char names[256] = "";

  Lacking() {
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__) && !defined(__SYCL_DEVICE_ONLY__)
    [[maybe_unused]] int place = 0;
#define KOBALT_NOTE(macro, name, present)                      \
  if ((needed_cpu_features >> place++ & 1) != 0 && !(present)) \
    std::strncat(&names[0], " " name, sizeof names - std::strlen(&names[0]) - 1);
    KOBALT_CPU_FEATURES(KOBALT_NOTE)
#endif
  }
};

}  // namespace

void require_cpu() {
  static const Lacking lacking;
  if (lacking.names[0] == '\0') return;
  char message[512];
  std::snprintf(
      &message[0], sizeof message,
      "kobalt: the library was built with KOBALT_CPU_ARCH=%s, and this CPU lacks:%s. Build it "
      "with a KOBALT_CPU_ARCH that every node has, such as x86-64-v3 or armv8-a",
      cpu_arch, &lacking.names[0]);
  throw std::runtime_error(&message[0]);
}

}  // namespace kobalt::impl
