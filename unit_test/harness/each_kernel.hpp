// Testing each of the batch level's kernels directly, and not only where it is chosen.
#pragma once

#include <functional>
#include <kobalt/call/kernel.hpp>

namespace test {

/// Runs `checks` once for each kernel of the routines that they call, with that kernel forced. It
/// fails if one of those never ran, unless that is `out_of_reach` of the test's kind of operand.
void with_each_kernel(const std::function<void()>& checks,
                      kobalt::impl::Kernel out_of_reach = kobalt::impl::Kernel::any);

}  // namespace test
