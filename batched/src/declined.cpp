// What follows a closed form on a host, compiled once for all of a program's calls.

// This file is built for any CPU, and the kernels for KOBALT_CPU_ARCH, which passes vectors in
// other registers. A namespace of its own keeps the linker from mixing their copies of a function.
#undef KOBALT_ABI
#define KOBALT_ABI declined

#include "host_only.hpp"
#ifdef KOBALT_HOST_PASS
#include "kobalt/call/dispatch.hpp"
#include "kobalt/routine/determinant.hpp"
#include "kobalt/routine/inverse.hpp"
#include "kobalt/routine/polar.hpp"
#include "src/job.hpp"

namespace kobalt::impl {

template <class R>
Info run_declined_in_library(const R& routine, const typename R::template Operands<Batch>& x) {
  return make_info(run_declined(routine, problem_at(Job<R>{routine, x}, 0)));
}

#define KOBALT_INSTANTIATE(R)                                                               \
  template Info run_declined_in_library(const R<float>&, const R<float>::Operands<Batch>&); \
  template Info run_declined_in_library(const R<double>&, const R<double>::Operands<Batch>&);
KOBALT_INSTANTIATE(Determinant)
KOBALT_INSTANTIATE(Inverse)
KOBALT_INSTANTIATE(Polar)
KOBALT_INSTANTIATE(Solve)

}  // namespace kobalt::impl
#endif
