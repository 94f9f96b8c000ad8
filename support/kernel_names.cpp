#include "support/kernel_names.hpp"

#include <array>

namespace support {

std::span<const KernelName> kernel_names() {
  using kobalt::impl::Kernel;
  static constexpr std::array all{
#include "kernel_names.inc"
  };
  return all;
}

std::string name_of(kobalt::impl::Kernel kernel) {
  return kernel_names()[static_cast<std::size_t>(kernel)].name;
}

}  // namespace support
