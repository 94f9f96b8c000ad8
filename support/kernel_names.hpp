// The kernels by name, as batched/kobalt/call/kernel.hpp has them.
#pragma once

#include <kobalt/call/kernel.hpp>
#include <span>
#include <string>

namespace support {

struct KernelName {
  kobalt::impl::Kernel kernel;
  const char* name;
  const char* meaning;
};

/// In the order of the enumerators, so `any` is the first.
std::span<const KernelName> kernel_names();
std::string name_of(kobalt::impl::Kernel kernel);

}  // namespace support
