// A worker that counts the barriers it meets.
#pragma once

#include "harness/launch.hpp"

namespace test {

/// One thread of a Team form.
struct CountsBarriers : Shuffled {
  static constexpr bool shares_barriers = true;
  int* count;

  KOKKOS_FUNCTION void sync() const { ++*count; }
  KOKKOS_FUNCTION static kobalt::impl::Thread inner() { return {}; }
};

}  // namespace test
