// The batch level's way from a routine's `choose` to the launch of a kernel.
#pragma once

#include <utility>

#include "kobalt/call/choose.hpp"
#include "src/kernel_probe.hpp"

namespace kobalt::impl::inline KOBALT_ABI {

/// Calls `launch(Candidate<P, I>{})` for the candidate that the plan chooses. That returns false if
/// the device lacks the shared memory for it, and the choice then goes on from the next. The last
/// resort needs none.
template <class P, class Launch>
void launch_chosen([[maybe_unused]] const Task& task, [[maybe_unused]] const Launch& launch) {
  if constexpr (constexpr int count = candidate_count<P>; count > 0) {
    const auto launch_at = [&]<int... I>(int chosen, std::integer_sequence<int, I...> /*all*/) {
      return ((chosen == I && launch(Candidate<P, I>{})) || ...);
    };
    KernelProbe::observe([&](Kernel forced) {
      int chosen = P::run(task, forced).chosen();
      while (!launch_at(chosen, std::make_integer_sequence<int, count>{}))
        chosen = P::run(task, forced, chosen + 1).chosen();
      return Launched{{&candidates_of<P>.at[0], count}, chosen};
    });
  }
}

}  // namespace kobalt::impl::inline KOBALT_ABI
