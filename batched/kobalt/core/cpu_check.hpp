// The check that comes before the library's CPU kernels, in code that was not compiled as they
// were.
#pragma once

namespace kobalt::impl {

/// Throws std::runtime_error if this CPU lacks an instruction that they may use. It asks only once.
void require_cpu();

}  // namespace kobalt::impl
