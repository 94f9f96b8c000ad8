// Work on each matrix by a thread of any execution space: `task(worker, b)`.
#pragma once

#include "kobalt/worker/worker.hpp"
#include "src/generic/memory.hpp"

namespace kobalt::impl::inline KOBALT_ABI {
namespace generic {

template <class Task>
struct EachKernel {
  Task task;

  KOKKOS_FUNCTION void operator()(std::int64_t b) const { task(Thread{}, b); }
};

}  // namespace generic

template <ExecutionSpace Space, class Task>
void launch_each(const char* label, const Space& space, std::int64_t count, const Task& task) {
  using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>;
  Kokkos::parallel_for(label, Policy(space, 0, count), generic::EachKernel<Task>{task});
}

using generic::affordable;
using generic::Temporary;

}  // namespace kobalt::impl::inline KOBALT_ABI
