// What the CPU kernels need. This is compiled with their flags, and so holds data and no code.
#include "src/cpu/features.hpp"

namespace kobalt::impl {

#define KOBALT_TEXT(x) #x
// A macro that is not defined keeps its name.
#define KOBALT_BIT(macro, ...) bits |= unsigned{KOBALT_TEXT_OF(macro)[0] != '_'} << place++;
#define KOBALT_TEXT_OF(x) KOBALT_TEXT(x)

constinit const unsigned needed_cpu_features = [] {
  unsigned bits = 0;
  [[maybe_unused]] int place = 0;
  KOBALT_CPU_FEATURES(KOBALT_BIT)
  return bits;
}();
constinit const char* const cpu_arch = KOBALT_TEXT_OF(KOBALT_CPU_ARCH);

}  // namespace kobalt::impl
